"""The default answer, which is as long as the doubt: the likely hits with their bodies, and the next ones as rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, zip_longest
from typing import NamedTuple

from vera.arguments import SearchArguments
from vera.records import Passage
from vera.search import clutter
from vera.search.confidence import chances, lacking_words, miss_chance
from vera.search.corpus import Corpus, File
from vera.search.hits import HitMaker, whole
from vera.search.query import Query
from vera.search.ranking import Ranked

WEIGHED_HITS = 24
BODIES_OF_SEVERAL = 2
ROWS_OF_SEVERAL = 3
MISS_CHANCE = 0.85
# A question that is this much in words that the code lacks is told so, even if something matches.
MAX_LACKING_SHARE = 0.5
# A getter or a style rule that is this likely is what the question was about.
SURE_CHANCE = 0.8
# From this chance on, a row shows its best line too.
EVIDENCE_CHANCE = 0.02
DOUBTFUL_CHANCE = 0.7
ROW_CHARS = 100
LONG_BODY_CHARS = 1200


class Size(NamedTuple):
    bodies: int
    body_chance: float  # from which a hit after the first has a body, if that is long
    min_rows: int
    max_rows: int
    row_chance: float  # from which a hit has a row, past the first few
    sure_chars: int  # of a body, past which it becomes an excerpt
    doubtful_chars: int


SIZES = {
    "function": Size(3, 0.13, 1, 6, 0.004, sure_chars=900, doubtful_chars=400),
    "name": Size(3, 0.1, 3, 6, 0.005, sure_chars=4000, doubtful_chars=1200),
    "topic": Size(3, 0.05, 4, 8, 0.001, sure_chars=1200, doubtful_chars=900),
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
    next_position: int | None  # of the first hit that was neither taken nor passed over


@dataclass(eq=False)
class _Entry:
    """One function, with all that was ranked of it."""

    place: Ranked
    positions: list[int] = field(default_factory=list)
    regions: list[Ranked] = field(default_factory=list)
    chance: float = 0.0
    copies: list["_Entry"] = field(default_factory=list)

    @property
    def key(self) -> tuple[File, int, int]:
        return self.place.file, self.place.start, self.place.end

    @property
    def cost(self) -> float:
        """Of its body, as a share of a long one's. A short function is worth showing on a smaller chance."""
        return min(1.0, (len(self.place.file.text(self.place.start, self.place.end)) + ROW_CHARS) / LONG_BODY_CHARS)

    @cached_property
    def wording(self) -> set[tuple[str, str]]:
        return clutter.wording(self.place)


def shortlist(
    corpus: Corpus, queries: Sequence[Query], best: Sequence[Ranked], arguments: SearchArguments
) -> Shortlist:
    """`best` are the first hits of all queries in turns, and one more if more follow. Each query is weighed alone."""
    hits = HitMaker(corpus)
    by_query: dict[str, dict[int, Ranked]] = {}
    for position, ranked in enumerate(best):
        by_query.setdefault(ranked.query.text, {})[position] = ranked
    judged = [] if arguments.offset or arguments.method == "dense" else queries
    misses = [miss for query in judged if (miss := _miss(query, list(by_query.get(query.text, {}).values()), corpus))]
    unmatched = {miss.query for miss in misses if miss.has_no_match}
    bodies, rows, left = [], [], []
    for text, own in by_query.items():
        size = SIZES["miss" if text in unmatched else _need(next(iter(own.values())), arguments)]
        if len(by_query) > 1:
            size = size._replace(bodies=min(size.bodies, BODIES_OF_SEVERAL), max_rows=ROWS_OF_SEVERAL)
        entries = _worth_showing(_entries(own, is_even=arguments.deep), hits)
        likely = [each for each in entries if each is entries[0] or each.chance >= size.body_chance * each.cost][
            : size.bodies
        ]
        others = [each for each in entries if each not in likely]
        listed = [each for at, each in enumerate(others) if at < size.min_rows or each.chance >= size.row_chance]
        bodies.append([_item(each, size, hits, arguments) for each in likely])
        rows.append([_item(each, size, hits, arguments) for each in listed[: size.max_rows]])
        left += [each.positions[0] for each in others if each not in listed[: size.max_rows]]
    shown: set[tuple[object, ...]] = set()
    has_more = len(best) > WEIGHED_HITS * max(1, len(queries))
    following = min(left, default=len(best) if has_more else None)
    return Shortlist(_in_turns(bodies, shown), _in_turns(rows, shown), misses, following)


def _need(first: Ranked, arguments: SearchArguments) -> str:
    if arguments.deep or first.query.kind == "report":
        return "report"
    return "name" if first.query.kind == "name" else "topic" if first.is_topical else "function"


def _miss(query: Query, best: Sequence[Ranked], corpus: Corpus) -> Miss | None:
    if query.kind == "name":
        return None
    lacking, share = lacking_words(query, corpus)
    has_no_match = not best or (query.kind == "question" and miss_chance(best) >= MISS_CHANCE)
    return Miss(query.text, lacking, has_no_match) if has_no_match or share > MAX_LACKING_SHARE else None


def _entries(best: dict[int, Ranked], is_even: bool) -> list[_Entry]:
    """What `deep` adds has scores of another scale, so all its hits count as equally likely."""
    entries: dict[tuple[File, int, int], _Entry] = {}
    for (position, ranked), chance in zip(best.items(), chances(list(best.values())), strict=True):
        entry = _Entry(whole(ranked))
        entry = entries.setdefault(entry.key, entry)
        entry.positions.append(position)
        entry.regions.append(ranked)
        entry.chance += 1 / len(best) if is_even else chance
    return sorted(entries.values(), key=lambda entry: -round(entry.chance, 6))


def _worth_showing(entries: Sequence[_Entry], hits: HitMaker) -> list[_Entry]:
    """Without clutter, with near-copies under the best of them, and with chances that add up to 1 again."""
    implemented = {
        each.place.symbol.name for each in entries if each.place.symbol and not clutter.is_declaration(each.place)
    }
    kept: list[_Entry] = []
    for entry in entries:
        place = clutter.without_imports(entry.place, hits)
        if place and not clutter.is_clutter(place, implemented):
            entry.place = place
        elif entry.chance < SURE_CHANCE:
            continue
        originals = (each for each in kept if clutter.are_near_copies(each.wording, entry.wording))
        if entry.place.query.kind != "like" and (original := next(originals, None)):
            original.copies.append(entry)
            original.chance += entry.chance
        else:
            kept.append(entry)
    kept = kept or list(entries)
    total = sum(each.chance for each in kept) or 1
    for entry in kept:
        entry.chance /= total
    return kept


def _item(entry: _Entry, size: Size, hits: HitMaker, arguments: SearchArguments) -> Item:
    def passage(each: _Entry) -> Passage:
        return (
            hits.signature_passage(each.place) if arguments.compact else hits.passage(each.place, False, each.regions)
        )

    room = size.sure_chars if entry.chance >= DOUBTFUL_CHANCE else size.doubtful_chars
    copies = list(map(passage, entry.copies))
    return Item(passage(entry)._replace(max_chars=room), entry.positions[0], entry.chance >= EVIDENCE_CHANCE, copies)


def _in_turns(lists: Sequence[Sequence[Item]], shown: set[tuple[object, ...]]) -> list[Item]:
    """The first of each query, then the second of each. What is `shown` already is not shown again."""
    taken = []
    for item in filter(None, chain.from_iterable(zip_longest(*lists))):
        hit = item.passage.hit
        if (key := (hit.repo, hit.file_path, item.passage.start, item.passage.end)) not in shown:
            shown.add(key)
            taken.append(item)
    return taken
