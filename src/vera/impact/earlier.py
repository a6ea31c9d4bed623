"""The index with the files that lost a symbol put back as they were, so that its remaining uses resolve to it."""

from collections.abc import Callable, Collection, Hashable, Sequence
from operator import attrgetter
from typing import Any, cast

from vera.files.roles import scope_of
from vera.impact.records import ChangedFile
from vera.records import FileEntry, Names, Outline, Parsed, Site
from vera.store.protocols import FileFilter, Snapshot
from vera.store.view import View
from vera.terms import name_keys


def earlier_view(snapshot: Snapshot, files: Sequence[ChangedFile]) -> View:
    return View(None, cast(Snapshot, _Earlier(snapshot, files)), FileFilter())


class _Earlier:
    """Those files are there to be found and resolved to, and not to be searched for uses."""

    def __init__(self, snapshot: Snapshot, files: Sequence[ChangedFile]) -> None:
        self._now = snapshot
        self._texts = {each.old_path: each.old_text for each in files}
        self._parsed: dict[str, Parsed] = {
            each.old_path: each.comparison.before for each in files if each.comparison.before
        }
        self._entries = {each.old_path: _entry(each) for each in files}
        self._defined = {
            path: name_keys(" ".join(symbol.name for symbol in parsed.symbols).encode())
            for path, parsed in self._parsed.items()
        }
        self._cache: dict[Hashable, Any] = {}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._now, name)

    def files(self) -> list[FileEntry]:
        return self._merged(self._now.files(), self._entries)

    def file_at(self, path: str) -> FileEntry | None:
        return self._entries.get(path) or self._now.file_at(path)

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        defining = [path for path, keys in self._defined.items() if field == "defines" and keys.issuperset(terms)]
        return self._merged(self._now.files_with(field, terms), defining)

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> list[FileEntry]:
        return self._merged(self._now.files_that_may_hold(clauses), ())

    def text(self, file: FileEntry) -> bytes:
        return self._texts[file.path] if file.path in self._texts else self._now.text(file)

    def outline(self, file: FileEntry) -> Outline:
        return Outline(self._parsed[file.path].symbols, []) if file.path in self._parsed else self._now.outline(file)

    def names(self, file: FileEntry) -> Names:
        return self._parsed[file.path].names if file.path in self._parsed else self._now.names(file)

    def imported_words(self, file: FileEntry) -> set[str]:
        return set() if file.path in self._parsed else self._now.imported_words(file)

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        found = [(file, site) for file, site in self._now.sites(kind) if file.path not in self._parsed]
        for path, parsed in self._parsed.items():
            found += [(self._entries[path], site) for site in parsed.sites if site.kind == kind]
        return sorted(found, key=lambda pair: pair[0].path)

    def cached(self, compute: Callable[..., Any], *keys: Hashable) -> Any:
        if (compute, keys) not in self._cache:
            self._cache[compute, keys] = compute(self, *keys)
        return self._cache[compute, keys]

    def _merged(self, files: Sequence[FileEntry], earlier: Collection[str]) -> list[FileEntry]:
        kept = [file for file in files if file.path not in self._entries]
        return sorted([*kept, *(self._entries[path] for path in earlier)], key=attrgetter("path"))


def _entry(file: ChangedFile) -> FileEntry:
    path, text = file.old_path, file.old_text
    return FileEntry(-1, path, file.language, scope_of(path, "code"), False, len(text), text.count(b"\n"), 0, "", "")
