"""An index with some of its files replaced by other versions, or taken away."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from vera.impact.versions import Version
from vera.records import FileEntry, Names, Outline, Site
from vera.store.fact_cache import FactCache
from vera.store.filters import FileFilter
from vera.store.protocols import Scored, Snapshot, Terms, idf

T = TypeVar("T")
SATURATION, LENGTH_WEIGHT = 1.2, 0.75  # BM25's k1 and b, as in the index


class Layer(NamedTuple):
    versions: Mapping[str, Version] = {}
    unindexed: Mapping[str, bool] = {}  # whether each of these other paths exists


def overlaid(snapshot: Snapshot, layer: Layer, side: str) -> Snapshot:
    """What is worked out on one `side` is kept for the next call, apart from what holds on disk."""
    return cast(Snapshot, _Overlay(snapshot, layer, side)) if any(layer) else snapshot


class _Overlay:
    def __init__(self, snapshot: Snapshot, layer: Layer, side: str) -> None:
        self._below, (self._versions, self._unindexed) = snapshot, layer
        self._hidden = {*self._versions, *self._unindexed}
        self._cache: dict[Hashable, Any] = {}
        self.facts = _Facts(snapshot.facts, frozenset(self._versions), side)
        self.engine = _Engine(snapshot, self._versions, self._hidden)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._below, name)

    def files(self) -> list[FileEntry]:
        return self._files

    def fallback_files(self) -> list[FileEntry]:
        return self._merged(self._below.fallback_files(), lambda each: each.entry.problem == "fallback")

    def file_at(self, path: str) -> FileEntry | None:
        if path in self._hidden:
            return self._versions[path].entry if path in self._versions else None
        return self._below.file_at(path)

    def exists(self, path: str) -> bool:
        return self._unindexed.get(path, True) if path in self._hidden else self._below.exists(path)

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        wanted = set(terms)
        below = self._below.files_with(field, terms)
        return self._merged(below, lambda each: bool(wanted) and wanted <= each.terms(field)[0].keys())

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> list[FileEntry]:
        def holds(version: Version) -> bool:
            return all(any(each.lower() in version.lower_case for each in clause) for clause in clauses)

        return self._merged(self._below.files_that_may_hold(clauses), holds)

    def files_that_may_define(self, fragment: bytes) -> list[FileEntry]:
        below = self._below.files_that_may_define(fragment)
        return self._merged(below, lambda each: fragment.lower() in each.lower_case)

    def text(self, file: FileEntry) -> bytes:
        return self._versions[file.path].text if file.path in self._versions else self._below.text(file)

    def outline(self, file: FileEntry) -> Outline:
        return self._versions[file.path].outline if file.path in self._versions else self._below.outline(file)

    def names(self, file: FileEntry) -> Names:
        return self._versions[file.path].names if file.path in self._versions else self._below.names(file)

    def imported_words(self, file: FileEntry) -> set[str]:
        version = self._versions.get(file.path)
        return set(version.contents.imported_words.split()) if version else self._below.imported_words(file)

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        found = [(file, site) for file, site in self._below.sites(kind) if file.path not in self._hidden]
        found += [
            (each.entry, site) for each in self._versions.values() for site in each.contents.sites if site.kind == kind
        ]
        return sorted(found, key=lambda pair: pair[0].path)

    def cached(self, compute: Callable[..., Any], *keys: Hashable) -> Any:
        if (compute, keys) not in self._cache:
            self._cache[compute, keys] = compute(self, *keys)
        return self._cache[compute, keys]

    @cached_property
    def _files(self) -> list[FileEntry]:
        return self._merged(self._below.files(), bool)

    def _merged(self, below: Iterable[FileEntry], is_wanted: Callable[[Version], bool]) -> list[FileEntry]:
        own = (each.entry for each in self._versions.values() if is_wanted(each))
        return sorted([*(file for file in below if file.path not in self._hidden), *own], key=attrgetter("path"))


class _Engine:
    """Terms are as rare as they are below, and a text is as long as its bytes say."""

    def __init__(self, below: Snapshot, versions: Mapping[str, Version], hidden: Collection[str]) -> None:
        self._below, self._engine, self._versions, self._hidden = below, below.engine, versions, hidden

    def __getattr__(self, name: str) -> Any:
        return getattr(self._engine, name)

    def frequencies(self, field: str, terms: Sequence[str]) -> list[int]:
        below = zip(terms, self._engine.frequencies(field, terms), strict=True)
        versions = self._versions.values()
        return [count or sum(term in held for each in versions for held in each.terms(field)) for term, count in below]

    def best(self, query: Terms, limit: int, among: Mapping[Path, FileFilter]) -> list[Scored]:
        root, count = self._below.root, self._engine.count(query.field)
        found = self._engine.best(query, limit + len(self._hidden), among)
        found = [each for each in found if each.file.path not in self._hidden]
        frequencies = zip(query.weights.items(), self.frequencies(query.field, list(query.weights)), strict=True)
        weights = {term: weight * idf(frequency, count) for (term, weight), frequency in frequencies}
        usual_size = max(1, sum(file.size for file in self._below.files())) / max(1, count)
        for version in (each for each in self._versions.values() if among[root].admits(each.entry)):
            documents = version.terms(query.field)
            length = 1 if query.field == "path" else version.entry.size / max(1, len(documents)) / usual_size
            half = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * length)
            for chunk, held in enumerate(documents):
                if score := sum(weight * held[term] / (held[term] + half) for term, weight in weights.items()):
                    found.append(Scored(root, version.entry, chunk, (SATURATION + 1) * score))
        return sorted(found, key=lambda each: -each.score)[:limit]


class _BySide(dict[Hashable, Any]):
    pass


class _Facts(FactCache):
    """Those of the files that were not replaced are shared."""

    def __init__(self, below: FactCache, replaced: Collection[str], side: str) -> None:
        self._below, self._replaced, self._side = below, replaced, side

    def lasting(self, make: Callable[[], T]) -> T:
        kept = self._below.lasting(_BySide)
        value: T = kept[self._side, make] if (self._side, make) in kept else kept.setdefault((self._side, make), make())
        return value

    def of(self, path: str, digest: bytes, key: str, compute: Callable[[], Any]) -> Any:
        return self._below.of(f"{path}\0{self._side}" if path in self._replaced else path, digest, key, compute)
