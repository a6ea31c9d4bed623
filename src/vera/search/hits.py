"""Turn ranked chunks into hits: read their text, and note which lines matter most."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from vera.records import CALLABLE_KINDS, Passage, SearchHit
from vera.search.corpus import Corpus, File
from vera.search.ranking import Ranked
from vera.syntax.log_calls import is_log_call
from vera.terms import term_text

MIN_TRIMMED_LINES = 5
# Of a long function, the lines outside the parts that were ranked count for less.
UNRANKED_WEIGHT = 0.5
# Comments and log messages repeat a question's words, and do nothing.
REMARK_WEIGHT = 0.4
MIN_SHARE_OF_BEST_LINE = 0.3
MAX_STRING_PREFIX = 1  # as in `f"`
QUOTED_WORDS = 5
MAX_QUOTED_LINES = 2
MAX_QUOTING_WORDS = 400
_ASKS_FOR_REMARKS = frozenset({"log", "logs", "logged", "logging", "logger", "comment", "comments", "docstring"})


class HitMaker:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def hit(self, ranked: Ranked, explain: bool = False, regions: Sequence[Ranked] = ()) -> SearchHit:
        """`regions` are the parts of it that were ranked, if it is more than those."""
        ranked = self._without_blank_edges(ranked)
        by_size = sorted(ranked.signals.items(), key=lambda item: -abs(item[1]))
        signals = {name: round(share, 3) for name, share in by_size if share} if explain else None
        key_lines = list(dict.fromkeys([*_signature_lines(ranked), *self.matching_lines(ranked, regions)]))
        file = ranked.file
        fields = {"score": round(ranked.score, 3), "signals": signals, "key_lines": key_lines}
        return SearchHit.of(file.view.name, file.entry, file.lines, ranked.start, ranked.end, ranked.symbol, **fields)

    def passage(self, ranked: Ranked, explain: bool = False, regions: Sequence[Ranked] = ()) -> Passage:
        """It offers the ranked lines, under the range and the name of the whole function."""
        place = self._without_blank_edges(whole(ranked))
        start, end = max(ranked.start, place.start), min(ranked.end, place.end)
        if start > end:  # only what follows the function, such as its class's closing brace
            start, end = place.start, place.end
        hit = self.hit(place._replace(start=start, end=end), explain, regions)
        signature = place.symbol.signature if place.symbol else range(0)
        return Passage(hit, place.file.entry, place.file.lines, place.start, place.end, signature, _quoted(place, hit))

    def signature_passage(self, ranked: Ranked, explain: bool = False) -> Passage:
        place = whole(ranked)
        start, end = (place.symbol.start, place.symbol.end) if place.symbol else (place.start, place.end)
        hit = self.hit(self.signature(place), explain)
        return Passage(hit, place.file.entry, place.file.lines, start, end, is_compact=True)

    def signature(self, ranked: Ranked) -> Ranked:
        """Only the symbol's signature, or where there is no symbol, the best line."""
        if symbol := ranked.symbol:
            return ranked._replace(start=symbol.line, end=symbol.signature_end)
        line = next(iter(self.matching_lines(ranked)), ranked.start)
        return ranked._replace(start=line, end=line)

    def packed(self, ranking: Iterable[Ranked], budget: int) -> tuple[list[Ranked], bool]:
        """The first regions that fit, the last of them cut down to its best lines, and whether more follow."""
        taken: list[Ranked] = []
        for ranked in map(self._without_blank_edges, ranking):
            if ranked.end - ranked.start >= budget:
                if taken and budget < MIN_TRIMMED_LINES:
                    return taken, True
                best = next(iter(self.matching_lines(ranked)), ranked.start)
                start = max(ranked.start, min(best - budget // 3, ranked.end - budget + 1))
                ranked = ranked._replace(start=start, end=start + budget - 1)
            taken.append(ranked)
            budget -= ranked.end - ranked.start + 1
        return taken, False

    def _without_blank_edges(self, ranked: Ranked) -> Ranked:
        lines, start = ranked.file.lines, ranked.start
        end = max(start, min(ranked.end, len(lines)))
        while start < end and not lines[end - 1].strip():
            end -= 1
        while start < end and not lines[start - 1].strip():
            start += 1
        return ranked._replace(start=start, end=end)

    def matching_lines(self, ranked: Ranked, regions: Sequence[Ranked] = ()) -> list[int]:
        """Best first. A term that is in many of the lines says little about each."""
        query, rarity = ranked.query, self._corpus.files.rarity
        related = {other: weight for others in query.related.values() for other, weight in others.items()}
        weights = {**related, **query.terms}
        lines = enumerate(ranked.file.lines[ranked.start - 1 : ranked.end], ranked.start)
        held = {number: weights.keys() & term_text(line).split() for number, line in lines}
        remarks = {number for number, terms in held.items() if terms and _is_remark(ranked.file, number)}
        counts = Counter(term for number, terms in held.items() if number not in remarks for term in terms)
        worth = {
            term: weights[term] * rarity("text", term) / (counts[term] or 1) ** 0.5
            for term in set().union(*held.values())
        }

        def score(number: int) -> float:
            is_ranked = not regions or any(each.start <= number <= each.end for each in regions)
            weight = (1 if is_ranked else UNRANKED_WEIGHT) * (REMARK_WEIGHT if number in remarks else 1)
            return round(weight * sum(map(worth.__getitem__, held[number])), 6)

        scores = {number: score(number) for number, terms in held.items() if terms}
        least = MIN_SHARE_OF_BEST_LINE * max((scores[each] for each in scores if each not in remarks), default=0)
        best = sorted((number for number in scores if scores[number] >= least), key=lambda number: -scores[number])
        return [*_pointed_at(ranked), *best]


def whole(ranked: Ranked) -> Ranked:
    """The function that it is a part of, with its other clauses. A callback is a part of what holds it."""
    if not (symbol := ranked.symbol) or symbol.kind not in CALLABLE_KINDS:
        return ranked
    outline = ranked.file.outline
    if symbol.role == "callback" and (holder := outline.symbol_at(symbol.line)):
        return ranked._replace(start=holder.start, end=holder.end, symbol=holder)
    inside = (each for each in outline.symbols if ranked.start <= each.line <= ranked.end)
    clauses = [symbol, *(each for each in inside if each.qualified_name == symbol.qualified_name)]
    return ranked._replace(start=min(each.start for each in clauses), end=max(each.end for each in clauses))


def without_overlap(ranking: Iterable[Ranked]) -> Iterator[Ranked]:
    """A region that starts inside an earlier one is dropped; one that runs into an earlier one stops short of it."""
    taken: dict[File, list[tuple[int, int]]] = {}
    for ranked in ranking:
        spans = taken.setdefault(ranked.file, [])
        if any(start <= ranked.start <= end for start, end in spans):
            continue
        ranked = ranked._replace(end=min([ranked.end, *(start - 1 for start, _ in spans if start > ranked.start)]))
        spans.append((ranked.start, ranked.end))
        yield ranked


def _signature_lines(ranked: Ranked) -> range:
    if not (symbol := ranked.symbol):
        return range(0)
    return range(max(symbol.line, ranked.start), min(symbol.signature_end, ranked.end) + 1)


def _is_remark(file: File, line: int) -> bool:
    """It logs, or is mostly a comment or a string. This goes by the index, which is quick; an excerpt asks the tree."""
    if not file.is_code:
        return False
    text, inert = file.lines[line - 1].strip(), file.names.inert
    start = file.line_starts[line] - 1 - len(file.lines[line - 1].lstrip())
    span = bisect_right(inert, start + MAX_STRING_PREFIX)
    return (span % 2 == 1 and inert[span] - start > len(text) / 2) or is_log_call(text.decode())


def _pointed_at(ranked: Ranked) -> list[int]:
    name = ranked.file.path.rpartition("/")[2]
    return [f.line for f in ranked.query.frames if ranked.start <= f.line <= ranked.end and f.path.endswith(name)]


def _quoted(ranked: Ranked, hit: SearchHit) -> list[int]:
    """The lines of a stack trace or of a message in the query, and the best ones if it asks about logs or comments."""
    words = [word.strip("\"'`.,:").encode(errors="replace") for word in ranked.query.text.lower().split()]
    starts = range(max(1, min(len(words), MAX_QUOTING_WORDS) - QUOTED_WORDS + 1)) if len(words) > 2 else ()
    runs = [b" ".join(words[start : start + QUOTED_WORDS]) for start in starts]
    asks = not _ASKS_FOR_REMARKS.isdisjoint(ranked.query.words)
    texts = ((line, ranked.file.lines[line - 1].lower()) for line in hit.key_lines)
    quoted = (
        line
        for line, text in texts
        if line not in _signature_lines(ranked) and (asks or any(run in text for run in runs))
    )
    return [*_pointed_at(ranked), *islice(quoted, MAX_QUOTED_LINES)]
