"""A `Snapshot` of the local index: one SQLite read transaction, which takes no lock."""

import os
import sqlite3
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from vera.files.source import read_indexed
from vera.manifests.project import project_names
from vera.records import FileEntry, Names, Outline, Site
from vera.store.errors import FileChanged
from vera.store.local.database import read_row, read_rows
from vera.store.local.engine import LocalEngine
from vera.store.local.file_table import FileTable
from vera.store.local.revision import Revision, Version
from vera.store.parsed_file import unpack_names, unpack_outline
from vera.store.protocols import Keys, T


class LocalSnapshot:
    def __init__(self, root: Path, revision: Revision, connection: sqlite3.Connection) -> None:
        self.root = root
        self.revision = revision
        self.connection = connection
        self.facts = revision.facts
        self.table = FileTable(revision, connection)
        self.engine = LocalEngine(root, revision, self.table)
        self.moved_paths: set[str] = set()  # of the files whose text had to come from the index
        self.version = Version(revision.epoch, revision.state.revision)
        self.updated = revision.state.updated  # when a commit last changed it
        self.file_count = len(revision.chunk_counts)

    def files(self) -> Sequence[FileEntry]:
        return self.cached(LocalSnapshot._all_files)

    @property
    def generated_count(self) -> int:
        return len(self.table.generated())

    def fallback_files(self) -> Sequence[FileEntry]:
        return self.cached(LocalSnapshot._fallback_files)

    def skipped(self) -> Mapping[str, str]:
        return dict(read_rows(self.connection, "SELECT path, skipped FROM seen WHERE skipped != ''"))

    def file_at(self, path: str) -> FileEntry | None:
        if (LocalSnapshot._all_files, ()) in self.revision.cache:
            return self.cached(LocalSnapshot._files_by_path).get(path)
        with suppress(UnicodeEncodeError):  # no such name is indexed
            return next(iter(self.table.selected("SELECT file FROM seen WHERE path = ? AND file", path)), None)
        return None

    def exists(self, path: str) -> bool:
        return os.path.lexists(self.root / path)

    def files_with(self, field: str, terms: Collection[str]) -> list[FileEntry]:
        return [each.file for each in self.engine.files_with(field, terms)]

    def files_that_may_hold(self, clauses: Sequence[Collection[bytes]]) -> Sequence[FileEntry]:
        if not clauses:
            return self.files()
        holding = partial(self.table.may_hold, "of_text")
        return self.table.by_path(set.intersection(*(set().union(*map(holding, clause)) for clause in clauses)))

    def files_that_may_define(self, fragment: bytes) -> list[FileEntry]:
        return self.table.by_path(self.table.may_hold("of_names", fragment))

    def text(self, file: FileEntry) -> bytes:
        """From the working tree. The index holds only the text of files that were read while the tree moved."""
        if (source := read_indexed(self.root, file)) is not None:
            return source
        if not (rows := read_rows(self.connection, "SELECT text FROM texts WHERE id = ?", file.id)):
            raise FileChanged(self.root, file.path)
        self.moved_paths.add(file.path)
        return bytes(rows[0][0])

    def outline(self, file: FileEntry) -> Outline:
        return self._record("outlines", file, unpack_outline)

    def names(self, file: FileEntry) -> Names:
        return self._record("names", file, unpack_names)

    def imported_words(self, file: FileEntry) -> set[str]:
        return set(read_row(self.connection, "SELECT imported_words FROM names WHERE id = ?", file.id)[0].split())

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        rows = read_rows(self.connection, "SELECT * FROM sites WHERE kind = ?", kind)
        files = self.table.entries({row[0] for row in rows})
        found = [(files[row[0]], Site._make(row[1:])) for row in rows if row[0] in files]
        return sorted(found, key=lambda pair: pair[0].path)

    def project_names(self) -> Collection[str]:
        return self.cached(LocalSnapshot._project_names)

    def cached(self, compute: Callable[["LocalSnapshot", *Keys], T], *keys: *Keys) -> T:
        cache = self.revision.cache
        key: Hashable = (compute, keys)
        value: T = cache[key] if key in cache else cache.setdefault(key, compute(self, *keys))
        return value

    # The rest is for keeping the index in step with its working tree, and for the local store itself.

    def without(self, paths: Collection[str]) -> "LocalSnapshot":
        """As if these files were deleted."""
        if not (ids := {file.id for file in map(self.file_at, paths) if file}):
            return self
        return LocalSnapshot(self.root, self.revision.without(ids), self.connection)

    def uncached_outline(self, file: FileEntry) -> Outline:
        """For a pass over all files, which would fill the cache with what no query has asked for."""
        return unpack_outline(self._packed("outlines", file))

    def stamps(self, paths: Collection[str] | None = None) -> dict[str, int]:
        """Of these files, or of all."""
        among = "" if paths is None else f"WHERE path IN ({', '.join('?' * len(paths))})"
        return dict(read_rows(self.connection, f"SELECT path, stamp FROM seen {among}", *paths or ()))

    def has_stamps(self, stamps: Collection[int]) -> bool:
        """Whether these are all its stamps, judged by their number and sum. SQLite adds halves, not to overflow."""
        query = "SELECT count(*), ifnull(sum(stamp >> 32), 0), ifnull(sum(stamp & 0xFFFFFFFF), 0) FROM seen"
        count, high, low = read_row(self.connection, query)
        return (count, (high << 32) + low) == (len(stamps), sum(stamps))

    def digest(self, path: str) -> int:
        return int(read_row(self.connection, "SELECT digest FROM seen WHERE path = ?", path)[0])

    def typical_file(self) -> FileEntry | None:
        """The smallest file of the language that has the most source."""
        query = "SELECT id, min(size) FROM files WHERE scope = 'source' GROUP BY language ORDER BY total(size) DESC"
        return next(iter(self.table.selected(f"{query} LIMIT 1")), None)

    def _all_files(self) -> list[FileEntry]:
        return self.table.by_path(self.revision.chunk_counts)

    def _files_by_path(self) -> dict[str, FileEntry]:
        return {file.path: file for file in self.files()}

    def _project_names(self) -> Collection[str]:
        return project_names(self.file_at, self.text)

    def _fallback_files(self) -> list[FileEntry]:
        return self.table.selected("SELECT id FROM files WHERE problem = 'fallback'")

    def _record(self, table: str, file: FileEntry, unpack: Callable[[bytes], T]) -> T:
        records = self.revision.records
        record: T | None = records.get((table, file.id))
        if record is None:
            packed = self._packed(table, file)
            records.keep((table, file.id), record := unpack(packed), len(packed))
        return record

    def _packed(self, table: str, file: FileEntry) -> bytes:
        return bytes(read_row(self.connection, f"SELECT packed FROM {table} WHERE id = ?", file.id)[0])
