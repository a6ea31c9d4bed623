"""Turn ranked chunks into hits: read their text, and note which lines matter most."""

from collections.abc import Iterable, Iterator

from vera.records import SearchHit
from vera.search.corpus import Corpus, File
from vera.search.ranking import Ranked
from vera.terms import term_text

MIN_TRIMMED_LINES = 5


class HitMaker:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def hit(self, ranked: Ranked, explain: bool) -> SearchHit:
        ranked = self._without_blank_edges(ranked)
        by_size = sorted(ranked.signals.items(), key=lambda item: -abs(item[1]))
        signals = {name: round(share, 3) for name, share in by_size if share} if explain else None
        key_lines = list(dict.fromkeys([*_signature_lines(ranked), *self._matching_lines(ranked)]))
        file = ranked.file
        fields = {"score": round(ranked.score, 3), "signals": signals, "key_lines": key_lines}
        return SearchHit.of(file.view.name, file.entry, file.lines, ranked.start, ranked.end, ranked.symbol, **fields)

    def signature(self, ranked: Ranked) -> Ranked:
        """Only the symbol's signature, or where there is no symbol, the best line."""
        if symbol := ranked.symbol:
            return ranked._replace(start=symbol.line, end=symbol.signature_end)
        line = next(iter(self._matching_lines(ranked)), ranked.start)
        return ranked._replace(start=line, end=line)

    def packed(self, ranking: Iterable[Ranked], budget: int) -> tuple[list[Ranked], bool]:
        """The first regions that fit, the last of them cut down to its best lines, and whether more follow."""
        taken: list[Ranked] = []
        for ranked in map(self._without_blank_edges, ranking):
            if ranked.end - ranked.start >= budget:
                if taken and budget < MIN_TRIMMED_LINES:
                    return taken, True
                best = next(iter(self._matching_lines(ranked)), ranked.start)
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

    def _matching_lines(self, ranked: Ranked) -> list[int]:
        """Best first. A line that a stack frame points at is the best of all."""
        weights = {
            term: weight * self._corpus.files.rarity("text", term) for term, weight in ranked.query.terms.items()
        }
        wanted = frozenset(weights)
        scores = {}
        for number, line in enumerate(ranked.file.lines[ranked.start - 1 : ranked.end], ranked.start):
            if found := wanted.intersection(term_text(line).split()):
                scores[number] = round(sum(map(weights.__getitem__, found)), 6)
        name = ranked.file.path.rpartition("/")[2]
        pointed = [
            f.line for f in ranked.query.frames if ranked.start <= f.line <= ranked.end and f.path.endswith(name)
        ]
        return [*pointed, *sorted(scores, key=lambda number: -scores[number])]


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
