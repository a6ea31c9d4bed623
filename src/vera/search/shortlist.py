"""The default answer, which is as long as the doubt: the likely hits with their bodies, and the next ones as rows."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from vera.arguments import SearchArguments
from vera.lookup.order import in_turns
from vera.records import Passage
from vera.search.confidence import is_a_miss, lacking_words
from vera.search.corpus import Corpus
from vera.search.entries import Entry, entries_of, sifted
from vera.search.hits import HitMaker
from vera.search.query import Query
from vera.search.ranking import Ranked
from vera.search.vocabulary import ASKS_FOR_A_FLOW

WEIGHED_HITS = 24  # of each query
BODIES_OF_SEVERAL = 2  # for each of several queries
ROWS_OF_SEVERAL = 3
# A question that is this much in words that the code lacks is told so, even if something matches.
MAX_LACKING_SHARE = 0.5
LIKELY_CHANCE = 0.02
SURE_CHANCE = 0.7
HEADING_CHARS = 100
LONG_BODY_CHARS = 1600


class Size(NamedTuple):
    bodies: int
    body_chance: float  # from which a long hit after the first has a body; a shorter one needs less
    min_rows: int
    max_rows: int
    row_chance: float  # from which a hit has a row, past the first few
    sure_chars: int  # of a body, past which it becomes an excerpt
    doubtful_chars: int


SIZES = {
    "function": Size(3, 0.13, 1, 6, 0.005, sure_chars=800, doubtful_chars=400),
    "name": Size(3, 0.1, 3, 6, 0.005, sure_chars=4000, doubtful_chars=1200),
    "topic": Size(3, 0.1, 4, 8, 0.001, sure_chars=1200, doubtful_chars=800),
    "report": Size(3, 0.03, 6, 10, 0.001, sure_chars=2000, doubtful_chars=1400),
    "miss": Size(0, 1, 3, 3, 1, sure_chars=0, doubtful_chars=0),
}


class Item(NamedTuple):
    passage: Passage
    position: int  # in the ranking, from the page's offset
    is_likely: bool
    copies: Sequence[Passage]


class Miss(NamedTuple):
    query: str
    lacking: Sequence[str]  # its words that the code does not have
    has_no_match: bool


class Shortlist(NamedTuple):
    bodies: Sequence[Item]
    rows: Sequence[Item]
    misses: Sequence[Miss]
    left: Sequence[int]  # the positions of the hits that a next page would have
    reads_like_a_flow: bool


def shortlist(
    hits: HitMaker, queries: Sequence[Query], best: Sequence[Ranked], arguments: SearchArguments
) -> Shortlist:
    """`best` are the first hits of all queries in turns, and one more if more follow. Each query is weighed alone."""
    by_query: dict[str, dict[int, Ranked]] = {}
    for position, ranked in enumerate(best):
        by_query.setdefault(ranked.query.text, {})[position] = ranked
    judged = [] if arguments.offset or arguments.method == "dense" else queries
    misses = [
        miss for query in judged if (miss := _miss(query, list(by_query.get(query.text, {}).values()), hits.corpus))
    ]
    unmatched = {miss.query for miss in misses if miss.has_no_match}
    bodies, rows = [], []
    left = [len(best)] if len(best) > WEIGHED_HITS * max(1, len(queries)) else []
    for text, own in by_query.items():
        size = SIZES["miss" if text in unmatched else _need(next(iter(own.values())), arguments)]
        if len(by_query) > 1:
            size = size._replace(bodies=min(size.bodies, BODIES_OF_SEVERAL), max_rows=ROWS_OF_SEVERAL)
        count = size.bodies + size.min_rows
        entries, rest = sifted(entries_of(own, is_even=arguments.deep), hits, count, size.row_chance / 2)
        shown, named = _chosen(entries, size)
        bodies.append([_item(entry, size, hits, arguments.compact) for entry in shown])
        rows.append([_item(entry, size, hits, arguments.compact, is_row=True) for entry in named])
        left += [entry.position for entry in (*entries, *rest) if entry not in (*shown, *named)]
    with_bodies = _each_once(in_turns(bodies))
    others = [item for place, item in _each_once(in_turns(rows)).items() if place not in with_bodies]
    is_a_flow = any(query.kind == "question" and ASKS_FOR_A_FLOW.search(query.text) for query in judged)
    return Shortlist(list(with_bodies.values()), others, misses, left, is_a_flow)


def _need(first: Ranked, arguments: SearchArguments) -> str:
    if arguments.deep or first.query.kind == "report":
        return "report"
    return "name" if first.query.kind == "name" else "topic" if first.is_topical else "function"


def _miss(query: Query, best: Sequence[Ranked], corpus: Corpus) -> Miss | None:
    if query.kind == "name":
        return None
    lacking, share = lacking_words(query, corpus)
    has_no_match = not best or (query.kind == "question" and is_a_miss(best))
    return Miss(query.text, lacking, has_no_match) if has_no_match or share > MAX_LACKING_SHARE else None


def _chosen(entries: Sequence[Entry], size: Size) -> tuple[list[Entry], list[Entry]]:
    """Those that get a body, and those that get a row. The ranking's first hit gets one or the other."""

    def is_worth_a_body(entry: Entry) -> bool:
        place = entry.place
        cost = min(1.0, (HEADING_CHARS + len(place.file.text(place.start, place.end))) / LONG_BODY_CHARS)
        return entry is entries[0] or entry.chance >= size.body_chance * cost

    shown = list(filter(is_worth_a_body, entries))[: size.bodies]
    others = [entry for entry in entries if entry not in shown]
    named = [entry for at, entry in enumerate(others) if at < size.min_rows or entry.chance >= size.row_chance]
    first, named = min(entries, key=lambda entry: entry.position), named[: size.max_rows]
    return shown, named if first in (*shown, *named) else [*named[: size.max_rows - 1], first]


def _item(entry: Entry, size: Size, hits: HitMaker, is_compact: bool, is_row: bool = False) -> Item:
    def passage(each: Entry, shows_lines: bool = False) -> Passage:
        regions = each.regions if shows_lines else None
        return hits.signature_passage(each.place) if is_compact else hits.passage(each.place, regions=regions)

    room = size.sure_chars if entry.chance >= SURE_CHANCE else size.doubtful_chars
    is_likely = size.bodies > 0 and entry.chance >= LIKELY_CHANCE
    own = passage(entry, shows_lines=not is_row or is_likely or not entry.place.symbol)
    return Item(own._replace(max_chars=room), entry.position, is_likely, list(map(passage, entry.copies)))


def _each_once(items: Iterable[Item]) -> dict[tuple[object, ...], Item]:
    """By place. A function that several queries find keeps the lines that each of them matches."""
    by_place: dict[tuple[object, ...], Item] = {}
    for item in items:
        hit, _, _, start, end, *_ = item.passage
        if (first := by_place.setdefault(place := (hit.repo, hit.file_path, start, end), item)) is not item:
            keys = list(dict.fromkeys(in_turns([first.passage.hit.key_lines, hit.key_lines])))
            by_place[place] = first._replace(
                passage=first.passage._replace(hit=replace(first.passage.hit, key_lines=keys))
            )
    return by_place
