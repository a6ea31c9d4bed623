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
        self.corpus = corpus
        self._scores: dict[tuple[File, str, int, int], dict[int, tuple[float, bool]]] = {}

    def hit(self, ranked: Ranked, explain: bool = False, regions: Sequence[Ranked] | None = ()) -> SearchHit:
        """`regions` are the parts of it that were ranked, if it is more than those. None spares finding key lines."""
        ranked = self._without_blank_edges(ranked)
        by_size = sorted(ranked.signals.items(), key=lambda item: -abs(item[1]))
        signals = {name: round(share, 3) for name, share in by_size if share} if explain else None
        matching = () if regions is None else self.matching_lines(ranked, regions)
        key_lines = list(dict.fromkeys([*_signature_lines(ranked), *matching]))
        file = ranked.file
        fields = {"score": round(ranked.score, 3), "signals": signals, "key_lines": key_lines}
        return SearchHit.of(file.view.name, file.entry, file.lines, ranked.start, ranked.end, ranked.symbol, **fields)

    def passage(self, ranked: Ranked, explain: bool = False, regions: Sequence[Ranked] | None = ()) -> Passage:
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
        """Best first."""
        if (key := (ranked.file, ranked.query.text, ranked.start, ranked.end)) not in self._scores:
            self._scores[key] = self._line_scores(ranked)
        scores, best_of_code = {}, 0.0
        for number, (score, is_remark) in self._scores[key].items():
            is_ranked = not regions or any(each.start <= number <= each.end for each in regions)
            scores[number] = round(
                score * (1 if is_ranked else UNRANKED_WEIGHT) * (REMARK_WEIGHT if is_remark else 1), 6
            )
            best_of_code = best_of_code if is_remark else max(best_of_code, scores[number])
        best = (number for number in scores if scores[number] >= MIN_SHARE_OF_BEST_LINE * best_of_code)
        return [*_pointed_at(ranked), *sorted(best, key=lambda number: -scores[number])]

    def _line_scores(self, ranked: Ranked) -> dict[int, tuple[float, bool]]:
        """Of those that match, each with whether it is a remark. A term that is in many says little about each."""
        query = ranked.query
        related = {other: weight for others in query.related.values() for other, weight in others.items()}
        weights = {**related, **query.terms}
        lines = enumerate(ranked.file.lines[ranked.start - 1 : ranked.end], ranked.start)
        held = {number: terms for number, line in lines if (terms := weights.keys() & term_text(line).split())}
        remarks = {number for number in held if _is_remark(ranked.file, number)}
        counts = Counter(term for number, terms in held.items() if number not in remarks for term in terms)
        rarity = self.corpus.rarities("text", set().union(*held.values()))
        worth = {term: weights[term] * rarity[term] / (counts[term] or 1) ** 0.5 for term in rarity}
        return {number: (sum(map(worth.__getitem__, terms)), number in remarks) for number, terms in held.items()}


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
