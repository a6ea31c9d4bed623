"""Several repositories as one collection, with one measure of how rare a term is."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vera.files.source import split_lines
from vera.records import CALLABLE_KINDS, FileEntry, Names, Outline, Symbol
from vera.search.paths import is_code, path_facts
from vera.store.protocols import Scores, TextIndex, idf
from vera.store.view import View
from vera.terms import name_keys, terms

Column = NDArray[np.float64]
Weights = Mapping[str, float]


class File:
    """A file as one call sees it. A corpus makes one object for each, so they compare by identity."""

    def __init__(self, repository: int, view: View, entry: FileEntry) -> None:
        self.repository, self.view, self.entry = repository, view, entry
        self.path = entry.path
        self.facts = path_facts(entry.path, entry.scope, entry.language)
        self.is_code = is_code(entry.language)

    @cached_property
    def outline(self) -> Outline:
        return self.view.snapshot.outline(self.entry)

    @cached_property
    def lines(self) -> list[bytes]:
        return split_lines(self.view.snapshot.text(self.entry))

    @cached_property
    def names(self) -> Names:
        return self.view.snapshot.names(self.entry)

    @cached_property
    def line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    def text(self, start: int, end: int) -> bytes:
        return b"\n".join(self.lines[start - 1 : end])


class Place(NamedTuple):
    file: File
    chunk: int  # an index into the outline's chunks

    @property
    def symbol(self) -> Symbol | None:
        index = self.file.outline.chunks[self.chunk].symbol
        return self.file.outline.symbols[index] if index >= 0 else None

    @property
    def is_function(self) -> bool:
        return self.symbol is not None and self.symbol.kind in CALLABLE_KINDS

    @property
    def text(self) -> bytes:
        start, end, _ = self.file.outline.chunks[self.chunk]
        return self.file.text(start, end)

    @property
    def order(self) -> tuple[str, int, int]:
        """What breaks a tie."""
        return self.file.path, self.file.repository, self.chunk


class Corpus:
    """Made for one call. With `kinds`, only chunks that hold a symbol of one of those kinds match."""

    def __init__(self, views: Sequence[View], kinds: Collection[str] = ()) -> None:
        self.views = views
        self.kinds = kinds
        self.files = Documents(self, [view.snapshot.file_text for view in views])
        self.chunks = Documents(self, [view.snapshot.chunk_text for view in views])
        self._known: dict[tuple[int, str], File] = {}

    def file(self, repository: int, entry: FileEntry) -> File:
        if (known := self._known.get((repository, entry.path))) is None:
            known = self._known[repository, entry.path] = File(repository, self.views[repository], entry)
        return known

    def definers(self, name: str) -> list[File]:
        """The files that define a name, in any letter case."""
        return self._having("defines", name_keys(name.encode(errors="replace")))

    def files_named(self, name: str) -> list[File]:
        """The files whose path holds every word of a name."""
        return self._having("path", terms(name))

    def _having(self, field: str, wanted: Collection[str]) -> list[File]:
        return [
            self.file(repository, entry)
            for repository, view in enumerate(self.views)
            for entry in view.snapshot.files_with(field, wanted)
            if view.admits(entry)
        ]


class Documents:
    """The files, or the chunks, of all repositories."""

    def __init__(self, corpus: Corpus, indexes: Sequence[TextIndex]) -> None:
        self._corpus, self._indexes = corpus, indexes
        self.count = sum(index.count for index in indexes)

    def frequency(self, field: str, term: str) -> int:
        return sum(index.frequency(field, term) for index in self._indexes)

    def rarity(self, field: str, term: str) -> float:
        return idf(self.frequency(field, term), self.count)

    def search(self, field: str, weights: Weights, k1: float = 1.2, b: float = 0.75) -> "Matches":
        scores = [index.search(field, self._shared(index, field, weights), k1, b) for index in self._indexes]
        return Matches(self._corpus, scores)

    def holding(self, field: str, weights: Weights) -> "Matches":
        """Each scores the sum of the weights of the terms that it holds, however rare and however often."""
        return self.search(field, {term: weight / self.rarity(field, term) for term, weight in weights.items()}, k1=0)

    def _shared(self, index: TextIndex, field: str, weights: Weights) -> Weights:
        """Weights that put the IDF of all repositories in place of one's own."""
        if len(self._indexes) == 1:
            return weights
        return {
            term: weight * self.rarity(field, term) / idf(index.frequency(field, term), index.count)
            for term, weight in weights.items()
        }


class Matches:
    """One query's scores in every repository."""

    def __init__(self, corpus: Corpus, scores: Sequence[Scores]) -> None:
        self._corpus, self._scores = corpus, scores

    def best(self, limit: int) -> dict[Place, float]:
        """Of those that pass the filters, best first."""
        corpus = self._corpus
        found = [
            (Place(corpus.file(repository, entry), chunk), score)
            for repository, (view, scores) in enumerate(zip(corpus.views, self._scores, strict=True))
            for entry, chunk, score in scores.best(limit, view.filter, corpus.kinds)
        ]
        return dict(sorted(found, key=lambda pair: -pair[1])[:limit])

    def hidden_files(self, limit: int) -> int:
        """How many of the files that hold the best chunks are left out only because they are generated."""
        return sum(
            len({entry for entry, *_ in scores.best(limit, view.with_generated) if view.hides_as_generated(entry)})
            for view, scores in zip(self._corpus.views, self._scores, strict=True)
        )

    def at(self, places: Sequence[Place]) -> Column:
        found = np.zeros(len(places))
        for repository, scores in enumerate(self._scores):
            rows = [row for row, place in enumerate(places) if place.file.repository == repository]
            found[rows] = scores.at([(places[row].file.entry, places[row].chunk) for row in rows])
        return found

    def within(self, files: Sequence[File]) -> dict[File, list[float]]:
        """The scores of each file's chunks."""
        found: dict[File, list[float]] = {}
        for repository, scores in enumerate(self._scores):
            own = [file for file in files if file.repository == repository]
            found.update(zip(own, scores.of([file.entry for file in own]), strict=True))
        return found


def shares_of_best(values: Sequence[float] | Column) -> Column:
    column = np.asarray(values, np.float64)
    best = column.max(initial=0.0)
    return column / best if best > 0 else column
