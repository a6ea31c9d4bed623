"""A revision's files, read from SQLite as they are needed."""

import json
import sqlite3
from collections.abc import Iterable, Mapping
from operator import attrgetter

from vera.records import FileEntry
from vera.store.errors import IndexDamaged
from vera.store.local.database import read_rows, storage_errors
from vera.store.local.revision import Revision

MAX_NEWER_IDS = 20_000  # past those whose trigrams are kept


class FileTable:
    def __init__(self, revision: Revision, connection: sqlite3.Connection) -> None:
        self._revision, self._connection = revision, connection

    def entries(self, ids: Iterable[int]) -> Mapping[int, FileEntry]:
        """Of those that are not deleted."""
        known, live = self._revision.entries, self._revision.chunk_counts
        ids = [id for id in ids if id in live]
        if unread := [id for id in ids if id not in known]:
            query = "SELECT files.* FROM json_each(?) JOIN files ON files.id = value"
            rows = read_rows(self._connection, query, json.dumps(unread))
            if len(rows) < len(unread):
                raise IndexDamaged("a file's row cannot be found")
            known.update((row[0], FileEntry._make(row)) for row in rows)
        return {id: known[id] for id in ids}

    def by_path(self, ids: Iterable[int]) -> list[FileEntry]:
        return sorted(self.entries(ids).values(), key=attrgetter("path"))

    def selected(self, query: str, *parameters: object) -> list[FileEntry]:
        return self.by_path(row[0] for row in read_rows(self._connection, query, *parameters))

    def generated(self) -> list[FileEntry]:
        cache = self._revision.cache
        if "generated" not in cache:
            cache["generated"] = self.selected("SELECT id FROM files WHERE generated")
        return list(cache["generated"])

    def may_hold(self, column: str, literal: bytes) -> set[int]:
        """The trigrams that an earlier revision read are kept, so an edit costs only those of the newer files."""
        from vera.store.trigrams import TrigramFilters

        def read(start: int) -> TrigramFilters:
            with storage_errors():
                query = f"SELECT id, {column} FROM trigrams WHERE id >= ?"
                return TrigramFilters(self._connection.execute(query, (start,)))

        revision, next_id = self._revision, self._revision.state.next_id
        if column not in revision.trigrams or next_id - revision.trigrams[column][0] > MAX_NEWER_IDS:
            revision.trigrams[column] = next_id, read(0)
        end, older = revision.trigrams[column]
        if (column, end) not in revision.cache:
            revision.cache[column, end] = read(end)
        newer: TrigramFilters = revision.cache[column, end]
        return older.files_that_may_hold(literal) | newer.files_that_may_hold(literal)
