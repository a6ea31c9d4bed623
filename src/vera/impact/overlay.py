"""The index with some files as they are not on disk: as they were before the change, or as they are staged."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, cast

from vera.files.roles import scope_of
from vera.impact.records import ChangedFile, Version
from vera.indexing.documents import imported_words
from vera.records import FileEntry, Names, Outline, Site
from vera.store.fact_cache import FactCache
from vera.store.filters import FileFilter
from vera.store.protocols import Snapshot
from vera.store.view import View
from vera.terms import name_keys


def earlier_view(snapshot: Snapshot, files: Sequence[ChangedFile]) -> View:
    """With the files that lost a symbol put back, to be resolved to and not to be searched for uses."""
    versions = {
        each.old_path: Version(_entry(each), each.old_text, each.comparison.before)
        for each in files
        if each.comparison.before
    }
    return View(None, cast(Snapshot, _Overlay(snapshot, versions, is_searched=False)), FileFilter())


def staged_view(view: View, staged: Mapping[str, Version | None]) -> View:
    return replace(view, snapshot=cast(Snapshot, _Overlay(view.snapshot, staged, is_searched=True))) if staged else view


class _Overlay:
    def __init__(self, snapshot: Snapshot, versions: Mapping[str, Version | None], *, is_searched: bool) -> None:
        self._now = snapshot
        self._hidden = versions.keys()
        self._texts = {path: each.text for path, each in versions.items() if each}
        self._parsed = {path: each.parsed for path, each in versions.items() if each}
        self._entries = {path: each.entry for path, each in versions.items() if each}
        self._searched = list(self._entries) if is_searched else []
        self._defined = {
            path: name_keys(" ".join(symbol.name for symbol in parsed.symbols).encode())
            for path, parsed in self._parsed.items()
        }
        self._cache: dict[Hashable, Any] = {}
        self.facts = FactCache()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._now, name)

    def files(self) -> list[FileEntry]:
        return self._merged(self._now.files(), self._entries)

    def file_at(self, path: str) -> FileEntry | None:
        return self._entries.get(path) if path in self._hidden else self._now.file_at(path)

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        defining = [path for path, keys in self._defined.items() if keys.issuperset(terms)]
        return self._merged(self._now.files_with(field, terms), defining if field == "defines" else self._searched)

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> list[FileEntry]:
        return self._merged(self._now.files_that_may_hold(clauses), self._searched)

    def text(self, file: FileEntry) -> bytes:
        return self._texts[file.path] if file.path in self._texts else self._now.text(file)

    def outline(self, file: FileEntry) -> Outline:
        return Outline(self._parsed[file.path].symbols, []) if file.path in self._parsed else self._now.outline(file)

    def names(self, file: FileEntry) -> Names:
        return self._parsed[file.path].names if file.path in self._parsed else self._now.names(file)

    def imported_words(self, file: FileEntry) -> set[str]:
        if file.path in self._searched:
            return set(imported_words(self.names(file)).split())
        return set() if file.path in self._parsed else self._now.imported_words(file)

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        found = [(file, site) for file, site in self._now.sites(kind) if file.path not in self._hidden]
        for path, parsed in self._parsed.items():
            found += [(self._entries[path], site) for site in parsed.sites if site.kind == kind]
        return sorted(found, key=lambda pair: pair[0].path)

    def cached(self, compute: Callable[..., Any], *keys: Hashable) -> Any:
        if (compute, keys) not in self._cache:
            self._cache[compute, keys] = compute(self, *keys)
        return self._cache[compute, keys]

    def _merged(self, files: Sequence[FileEntry], overlaid: Collection[str]) -> list[FileEntry]:
        kept = [file for file in files if file.path not in self._hidden]
        return sorted([*kept, *(self._entries[path] for path in overlaid)], key=attrgetter("path"))


def _entry(file: ChangedFile) -> FileEntry:
    path, text = file.old_path, file.old_text
    return FileEntry(-1, path, file.language, scope_of(path, "code"), False, len(text), text.count(b"\n"), 0, "", "")
