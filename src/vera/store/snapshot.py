"""What a query reads: the index at one revision. A reader takes no lock."""

import os
import sqlite3
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from vera.files.source import read_source
from vera.records import FileEntry, Names, Outline, Site, Symbol
from vera.store.damage import IndexDamaged, engine_errors
from vera.store.database import unpack_names, unpack_outline
from vera.store.revision import Revision, Version
from vera.terms import name_keys

if TYPE_CHECKING:
    from vera.store.trigrams import TrigramFilters
    from vera.store.vectors import Vectors

T = TypeVar("T")


class Snapshot:
    def __init__(self, root: Path, revision: Revision, connection: sqlite3.Connection) -> None:
        self.root = root
        self.epoch = revision.epoch
        self.state = revision.state
        self.version = Version(revision.epoch, revision.state.revision)
        self.chunk_text = revision.chunk_text
        self.file_text = revision.file_text
        self._revision = revision
        self._connection = connection

    @cached_property
    def files(self) -> dict[int, FileEntry]:
        """All of them, by rising id."""
        with engine_errors():
            return self._revision.files.whole(self._connection)

    @cached_property
    def file_ids(self) -> list[int]:
        with engine_errors():
            return self._revision.files.ids(self._connection)

    def file(self, id: int) -> FileEntry:
        if known := self._revision.files.known.get(id):
            return known
        with engine_errors():
            return self._revision.files.one(self._connection, id)

    def document_count(self) -> int:
        """Of files and chunks together."""
        return int(self._rows("FROM files", columns="total(1 + chunk_count)")[0][0])

    def typical_file(self) -> FileEntry | None:
        """The smallest file of the language that has the most source."""
        clauses = "FROM files WHERE scope = 'source' GROUP BY language ORDER BY total(size) DESC LIMIT 1"
        return next((self.file(id) for id, _ in self._rows(clauses, columns="id, min(size)")), None)

    def generated_ids(self) -> set[int]:
        return {id for (id,) in self._rows("FROM files WHERE generated", columns="id")}

    def derived(self, key: Hashable, compute: Callable[[], T]) -> T:
        """A value that depends only on the revision, computed once."""
        known = self._revision.derived
        if key not in known:
            known[key] = compute()
        value: T = known[key]
        return value

    def file_at(self, path: str) -> FileEntry | None:
        return self.derived("paths", lambda: {file.path: file for file in self.files.values()}).get(path)

    def file_of(self, id: int) -> FileEntry | None:
        """The file that a file's or a chunk's id belongs to, if it is alive."""
        ids = self.file_ids
        position = bisect_right(ids, id)
        file = self.file(ids[position - 1]) if position else None
        return file if file and id <= file.id + file.chunk_count else None

    def source(self, file: FileEntry) -> bytes:
        """The index holds no text: it comes from the working tree."""
        return read_source(self.root, file.path, file.encoding)

    def outline(self, file: FileEntry) -> Outline:
        return self._record("outlines", file, unpack_outline)

    def names(self, file: FileEntry) -> Names:
        return self._record("names", file, unpack_names)

    def imported_words(self, file: FileEntry) -> set[str]:
        """The words of its imports, in lower case."""
        return set(self._rows("FROM names WHERE id = ?", file.id, columns="imported_words")[0][0].split())

    def definitions(self, name: str) -> Iterator[tuple[FileEntry, Symbol]]:
        """Symbols with this name, or with a dotted name that ends in it, in any letter case."""
        wanted = name.lower()
        for file in self._files_having("defines", name):
            for symbol in self.outline(file).symbols:
                if (found := symbol.name.lower()) == wanted or found.endswith(f".{wanted}"):
                    yield file, symbol

    def files_using(self, name: str) -> list[FileEntry]:
        """Files whose code may refer to a name, in any letter case. Comments, strings and definitions don't count."""
        return self._files_having("uses", name)

    def sites(self, kind: str) -> list[tuple[FileEntry, Site]]:
        return [(self.file(row[0]), Site._make(row[1:])) for row in self._rows("FROM sites WHERE kind = ?", kind)]

    def stamps(self, paths: Collection[str] | None = None) -> dict[str, int]:
        """Of these files, or of all."""
        among = "" if paths is None else f"WHERE path IN ({', '.join('?' * len(paths))})"
        return dict(self._rows(f"FROM seen {among}", *paths or (), columns="path, stamp"))

    def has_stamps(self, stamps: Collection[int]) -> bool:
        """Whether these are all its stamps, judged by their number and sum. SQLite adds halves, not to overflow."""
        columns = "count(*), ifnull(sum(stamp >> 32), 0), ifnull(sum(stamp & 0xFFFFFFFF), 0)"
        ((count, high, low),) = self._rows("FROM seen", columns=columns)
        return (count, (high << 32) + low) == (len(stamps), sum(stamps))

    def digest(self, path: str) -> int | None:
        return next((row[0] for row in self._rows("FROM seen WHERE path = ?", path, columns="digest")), None)

    def skipped(self) -> Counter[str]:
        """How many files their content ruled out, by reason."""
        return Counter(reason for (reason,) in self._rows("FROM seen WHERE skipped != ''", columns="skipped"))

    def trigrams(self) -> "TrigramFilters":
        from vera.store.trigrams import TrigramFilters

        with engine_errors():
            return self.derived("trigrams", lambda: TrigramFilters(self._connection.execute("SELECT * FROM trigrams")))

    def vectors(self, model_key: str) -> "Vectors":
        """The vectors made so far. They may lag behind the revision, and hold ids that it lacks."""
        from vera.store.vectors import Vectors, vector_path

        path = vector_path(self.epoch, model_key)
        size = os.path.getsize(path) if os.path.exists(path) else 0
        mapped: tuple[int, Vectors] | None = self._revision.derived.get(path)
        if mapped is None or mapped[0] != size:
            mapped = self._revision.derived[path] = (size, Vectors(path))
        return mapped[1]

    def vectors_to_write(self, model_key: str) -> "Vectors":
        """Needs the vector lock. Drops the readers' map: it will be outdated, and two double the resident size."""
        from vera.store.vectors import Vectors, vector_path

        path = vector_path(self.epoch, model_key)
        self._revision.derived.pop(path, None)
        return Vectors(path)

    def _files_having(self, field: str, name: str) -> list[FileEntry]:
        return [self.file(id) for id in self.file_text.having(field, name_keys(name.encode(errors="replace")))]

    def _record(self, table: str, file: FileEntry, unpack: Callable[[bytes], T]) -> T:
        records = self._revision.records
        record: T | None = records.get((table, file.id))
        if record is None:
            if not (rows := self._rows(f"FROM {table} WHERE id = ?", file.id, columns="packed")):
                raise IndexDamaged(f"{table} has no row for {file.path}")
            with engine_errors():
                record = unpack(rows[0][0])
            records.keep((table, file.id), record, len(rows[0][0]))
        return record

    def _rows(self, clauses: str, *parameters: object, columns: str = "*") -> list[Any]:
        with engine_errors():
            return self._connection.execute(f"SELECT {columns} {clauses}", parameters).fetchall()
