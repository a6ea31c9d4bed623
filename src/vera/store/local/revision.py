"""What the snapshots of one revision share, and what a revision inherits from the one before it."""

import sqlite3
from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vera.records import FileEntry
from vera.store.local.database import State, read_rows
from vera.store.local.segments import Segment, read_segments

if TYPE_CHECKING:
    from vera.store.local.vector_file import VectorFile

# Unpacked, records take some forty times this.
MAX_CACHED_PACKED_BYTES = 5_000_000


class Version(NamedTuple):
    epoch: Path
    revision: int


class Records(dict[tuple[str, int], Any]):
    """Unpacked outlines and names, by table and file id."""

    packed_bytes = 0

    def keep(self, key: tuple[str, int], record: object, packed_bytes: int) -> None:
        if self.packed_bytes > MAX_CACHED_PACKED_BYTES:
            self.clear()
            self.packed_bytes = 0
        self[key] = record
        self.packed_bytes += packed_bytes


@dataclass
class Revision:
    epoch: Path
    state: State
    segments: list[Segment]
    deleted: set[int]  # the ids of files that are gone, but still in a segment
    entries: dict[int, FileEntry] = field(default_factory=dict)  # those read so far: a search needs a few hundred
    records: Records = field(default_factory=Records)
    vector_files: "dict[Path, VectorFile]" = field(default_factory=dict)
    cache: dict[Hashable, Any] = field(default_factory=dict)
    readers: int = 0  # open snapshots

    @classmethod
    def read(cls, epoch: Path, state: State, connection: sqlite3.Connection, earlier: "Revision | None") -> "Revision":
        segments = read_segments(connection, earlier.segments if earlier else [])
        revision = cls(epoch, state, segments, {id for (id,) in read_rows(connection, "SELECT id FROM deleted")})
        if earlier:
            revision._inherit(earlier)
        return revision

    def _inherit(self, earlier: "Revision") -> None:
        """An id never changes its meaning, so all that was read holds, except of the files that are gone."""
        self.entries, self.records, self.vector_files = earlier.entries.copy(), earlier.records, earlier.vector_files
        merged_away = _ids_only_in(earlier.segments, self.segments) - _ids_only_in(self.segments, earlier.segments)
        for id in merged_away | (self.deleted - earlier.deleted):
            self.entries.pop(id, None)
            self.records.pop(("outlines", id), None)
            self.records.pop(("names", id), None)


def _ids_only_in(segments: list[Segment], others: list[Segment]) -> set[int]:
    return {id for segment in segments if segment not in others for id in segment.file_ids}
