"""The files of one revision. A search needs a few hundred of them, so they are read singly until many are wanted."""

import json
import sqlite3
import threading

from vera.records import FileEntry

MAX_SINGLE_READS = 1000
# A file that is read alone costs about this many that are read together.
SINGLE_READ_COST = 5


class FileTable:
    """An id never changes its meaning, so after an edit only the new files are read."""

    def __init__(self, earlier: "FileTable | None") -> None:
        self.known: dict[int, FileEntry] = {}
        self._loading = threading.RLock()
        self._ids: list[int] | None = None
        self._last_whole: dict[int, FileEntry] = earlier._last_whole if earlier else {}

    def ids(self, connection: sqlite3.Connection) -> list[int]:
        """In rising order."""
        with self._loading:
            if self._ids is None:
                (joined,) = connection.execute("SELECT group_concat(id) FROM files").fetchone()
                self._ids = sorted(json.loads(f"[{joined or ''}]"))  # twice as quick as a row for each
            return self._ids

    def one(self, connection: sqlite3.Connection, id: int) -> FileEntry:
        with self._loading:
            worthwhile_reads = min(MAX_SINGLE_READS, len(self.ids(connection)) / SINGLE_READ_COST)
            if self._last_whole or len(self.known) > worthwhile_reads:
                return self.whole(connection)[id]
            rows = connection.execute("SELECT * FROM files WHERE id = ?", (id,))
            self.known.update((row[0], FileEntry._make(row)) for row in rows)
            return self.known[id]

    def whole(self, connection: sqlite3.Connection) -> dict[int, FileEntry]:
        """By rising id."""
        with self._loading:
            if self.known is not self._last_whole:
                earlier, newest = self._last_whole, next(reversed(self._last_whole), 0)
                files = {id: earlier[id] for id in self.ids(connection) if id <= newest}
                rows = connection.execute("SELECT * FROM files WHERE id > ? ORDER BY id", (newest,))
                files.update((row[0], FileEntry._make(row)) for row in rows)
                files.update(self.known)  # a file is always the same object
                self.known = self._last_whole = files
            return self.known
