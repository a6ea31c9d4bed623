"""What the snapshots of one revision share, and what a revision inherits from the one before it."""

import sqlite3
from collections.abc import Hashable
from pathlib import Path
from typing import Any, NamedTuple

from vera.store.database import State, read_filed_end
from vera.store.file_table import FileTable
from vera.store.filed import FiledDocuments
from vera.store.recent import RecentDocument, RecentFiles, read_recent
from vera.store.text import TextReader

# Unpacked, records take some forty times this.
MAX_CACHED_PACKED_BYTES = 5_000_000


class Version(NamedTuple):
    epoch: Path
    revision: int


class Records(dict[tuple[str, int], Any]):
    """Unpacked outlines and names, by table and file. An id never changes its meaning, so they outlive a revision."""

    packed_bytes = 0

    def keep(self, key: tuple[str, int], record: object, packed_bytes: int) -> None:
        if self.packed_bytes > MAX_CACHED_PACKED_BYTES:
            self.clear()
            self.packed_bytes = 0
        self[key] = record
        self.packed_bytes += packed_bytes


class Revision:
    def __init__(self, epoch: Path, state: State, connection: sqlite3.Connection, earlier: "Revision | None") -> None:
        self.epoch = epoch
        self.state = state
        self.records: Records = earlier.records if earlier else Records()
        self.derived: dict[Hashable, Any] = {}
        self._dead = [id for (id,) in connection.execute("SELECT id FROM dead")]
        self._filed_end = read_filed_end(connection)
        self._recent: RecentFiles = read_recent(connection, earlier._recent if earlier else {})
        recent_files = [documents[0] for documents in self._recent.values()]
        recent_chunks = [chunk for documents in self._recent.values() for chunk in documents[1:]]
        self.file_text: TextReader = self._text("files", recent_files, earlier.file_text if earlier else None)
        self.chunk_text: TextReader = self._text("chunks", recent_chunks, earlier.chunk_text if earlier else None)
        self.files: FileTable = FileTable(earlier.files if earlier else None)

    def _text(self, name: str, recent: list[RecentDocument], earlier: TextReader | None) -> TextReader:
        filed = FiledDocuments(self.epoch / name, self._filed_end, self._dead, earlier.filed if earlier else None)
        return TextReader(filed, recent)
