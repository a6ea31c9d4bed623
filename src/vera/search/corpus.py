"""Several repositories as one collection, with one measure of how rare a term is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, count
from operator import add
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vera.files.source import split_lines
from vera.records import CALLABLE_KINDS, FileEntry, Names, Outline, Symbol
from vera.search.paths import is_code, path_facts
from vera.store.filters import FileFilter
from vera.store.protocols import Engine, Near, Terms, idf
from vera.store.view import View
from vera.terms import name_keys, terms

Column = NDArray[np.float64]
Weights = Mapping[str, float]


class File:
    """A file as one call sees it. A corpus makes one object for each, so they compare by identity."""

    def __init__(self, repository: int, view: View, entry: FileEntry) -> None:
        self.repository, self.view, self.entry = repository, view, entry
        self.path, self.engine = entry.path, view.snapshot.engine
        self.facts = path_facts(entry.path, entry.scope, entry.language)
        self.is_code = is_code(entry.language)

    @property
    def is_admitted(self) -> bool:
        return self.view.admits(self.entry)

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
        return list(map(add, accumulate(map(len, self.lines), initial=0), count()))  # a line break for each line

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
        self.filters = {view.snapshot.root: view.filter._replace(kinds=tuple(kinds)) for view in views}
        self._engines = list(dict.fromkeys(view.snapshot.engine for view in views))
        self._numbers = {view.snapshot.root: number for number, view in enumerate(views)}
        self._files: dict[tuple[int, str], File] = {}
        self._frequencies: dict[str, dict[str, int]] = defaultdict(dict)

    def file(self, repository: int, entry: FileEntry) -> File:
        if (known := self._files.get((repository, entry.path))) is None:
            known = self._files[repository, entry.path] = File(repository, self.views[repository], entry)
        return known

    def count(self, field: str) -> int:
        return sum(engine.count(field) for engine in self._engines)

    def frequencies(self, field: str, terms: Iterable[str]) -> Mapping[str, int]:
        """Of these terms, and of all that were asked about before. Ask for many at once: it may take a request."""
        known = self._frequencies[field]
        if new := list(set(terms).difference(known)):
            by_engine = (engine.frequencies(field, new) for engine in self._engines)
            known.update(zip(new, map(sum, zip(*by_engine, strict=True)), strict=True))
        return known

    def rarities(self, field: str, terms: Collection[str]) -> dict[str, float]:
        frequencies, count = self.frequencies(field, terms), self.count(field)
        return {term: idf(frequencies[term], count) for term in terms}

    def best(
        self, query: Terms | Near, limit: int, among: Mapping[Path, FileFilter] | None = None
    ) -> dict[Place, float]:
        """Best first, of those that pass the call's filters, or the given ones."""
        found = [
            each
            for engine in self._engines
            for each in engine.best(self._for(engine, query), limit, among or self.filters)
        ]
        found.sort(key=lambda each: (-round(each.score, 4), each.file.path, each.root, each.chunk))
        return {
            Place(self.file(self._numbers[root], entry), chunk): score for root, entry, chunk, score in found[:limit]
        }

    def best_in(self, files: Collection[File], query: Terms, limit: int) -> dict[Place, float]:
        among = {
            root: FileFilter(paths=paths, kinds=tuple(self.kinds))
            for root, number in self._numbers.items()
            if (paths := frozenset(file.path for file in files if file.repository == number))
        }
        return self.best(query, limit, among) if among else {}

    def scores(self, query: Terms | Near, places: Sequence[Place]) -> Column:
        found = np.zeros(len(places))
        for engine in self._engines:
            rows = [row for row, place in enumerate(places) if place.file.engine is engine]
            own = [(places[row].file.entry, places[row].chunk) for row in rows]
            found[rows] = engine.scores(self._for(engine, query), own)
        return found

    def expect(self, files: Collection[File], *, texts: bool = False) -> None:
        for engine in self._engines:
            engine.expect([file.entry for file in files if file.engine is engine], texts=texts)

    def files_with(self, field: str, terms: Collection[str]) -> list[File]:
        """Those that hold every term, whatever the filters."""
        found = (each for engine in self._engines for each in engine.files_with(field, terms))
        return [self.file(self._numbers[each.root], each.file) for each in found]

    def definers(self, name: str) -> list[File]:
        """The files that define a name, in any letter case."""
        return [
            file for file in self.files_with("defines", name_keys(name.encode(errors="replace"))) if file.is_admitted
        ]

    def files_named(self, name: str) -> list[File]:
        """The files whose path holds every word of a name."""
        return [file for file in self.files_with("path", terms(name)) if file.is_admitted]

    def _for(self, engine: Engine, query: Terms | Near) -> Terms | Near:
        """With weights that put the IDF of all engines in place of this one's."""
        if len(self._engines) == 1 or isinstance(query, Near) or query.is_flat:
            return query
        shared, count = self.rarities(query.field, query.weights), engine.count(query.field)
        own = zip(query.weights.items(), engine.frequencies(query.field, list(query.weights)), strict=True)
        return query._replace(weights={term: weight * shared[term] / idf(held, count) for (term, weight), held in own})


def shares_of_best(values: Sequence[float] | Column) -> Column:
    column = np.asarray(values, np.float64)
    best = column.max(initial=0.0)
    return column / best if best > 0 else column
