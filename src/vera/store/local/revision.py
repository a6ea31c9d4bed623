"""What the snapshots of one revision share, and what a revision inherits from the one before it."""

import sqlite3
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vera.records import FileEntry
from vera.store.errors import IndexDamaged
from vera.store.fact_cache import FactCache
from vera.store.local.database import State, read_ids
from vera.store.local.text_index import Commit, TextReader

if TYPE_CHECKING:
    from vera.store.local.vector_file import VectorFile
    from vera.store.trigrams import TrigramFilters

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
    commits: Sequence[Commit]  # tantivy's, of files and of chunks
    chunk_counts: dict[int, int]  # of each file, by rising id
    deleted: set[int]  # the ids of files that are gone, but may still be in tantivy
    facts: FactCache
    entries: dict[int, FileEntry] = field(default_factory=dict)  # those read so far: a search needs a few hundred
    records: Records = field(default_factory=Records)
    trigrams: "dict[str, tuple[int, TrigramFilters]]" = field(default_factory=dict)  # of the files below that id
    vector_files: "dict[Path, VectorFile]" = field(default_factory=dict)
    cache: dict[Hashable, Any] = field(default_factory=dict)
    readers: int = 0  # open snapshots

    @classmethod
    def read(cls, epoch: Path, state: State, commits: Sequence[Commit], connection: sqlite3.Connection) -> "Revision":
        counts = dict(zip(read_ids(connection, "files"), read_ids(connection, "files", "chunk_count"), strict=True))
        revision = cls(epoch, state, commits, counts, set(read_ids(connection, "deleted")), FactCache(epoch))
        if [each.count for each in revision.texts] != [len(counts), sum(counts.values())]:  # as after a power cut
            raise IndexDamaged("tantivy and SQLite hold different files")
        return revision

    @cached_property
    def texts(self) -> list[TextReader]:
        return [TextReader(commit, self.deleted, self.state.next_id) for commit in self.commits]

    def inherit(self, earlier: "Revision") -> None:
        """An id never changes its meaning, so all that was read holds, except of the files that are gone."""
        self.entries, self.records, self.vector_files = earlier.entries.copy(), earlier.records, earlier.vector_files
        self.trigrams, self.facts = earlier.trigrams.copy(), earlier.facts
        for id in self.entries.keys() - self.chunk_counts.keys():
            del self.entries[id]
            self.records.pop(("outlines", id), None)
            self.records.pop(("names", id), None)

    def without(self, ids: Collection[int]) -> "Revision":
        counts = {id: count for id, count in self.chunk_counts.items() if id not in ids}
        return replace(self, chunk_counts=counts, deleted=self.deleted.union(ids), cache={})
