"""The documents of all segments, numbered in one row, so that a query's scores are one array."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.errors import IndexDamaged
from vera.store.local.segment_writer import file_table, to_pairs
from vera.store.local.snapshot import LocalSnapshot
from vera.store.protocols import FileFilter
from vera.store.term_counts import CHUNKS, LENGTH, term_key

# Posting lists grow with the index, and so must their cache, or it would never hold those that cost most to read.
MIN_CACHE_BYTES = 2_000_000
CACHE_BYTES_PER_DOCUMENT = 32
BYTES_PER_LIST = 500  # what Python adds to each

Postings = tuple[NDArray[np.intp], NDArray[np.uint32]]  # documents, and the term's count in each


class Documents:
    """The files, or the chunks, of one revision. Those of deleted files keep their numbers."""

    def __init__(self, snapshot: LocalSnapshot, unit: int) -> None:
        self.unit = unit
        tables = [file_table(segment) for segment in snapshot.revision.segments]
        table = np.concatenate([np.zeros((0, 3), np.uint32), *tables])
        self.file_ids, chunk_counts, self.file_digests = table.T.astype(np.intp, order="C")
        self.live_files = np.ones(len(table), np.bool_)
        self.live_files[self.file_ids.searchsorted(np.fromiter(snapshot.revision.deleted, np.intp))] = False
        self.sizes = chunk_counts if unit == CHUNKS else np.ones_like(chunk_counts)  # each file's number of documents
        self.starts = np.append(0, self.sizes.cumsum())
        self.total, self.count = int(self.starts[-1]), int(self.sizes[self.live_files].sum())
        bounds = self.starts[np.cumsum([0, *map(len, tables)])].tolist()
        self._segments = list(zip(snapshot.revision.segments, bounds, bounds[1:], strict=False))
        self._postings: dict[tuple[str, str], Postings] = {}
        self._cached_bytes, self._max_cached_bytes = 0, max(MIN_CACHE_BYTES, CACHE_BYTES_PER_DOCUMENT * self.total)

    @cached_property
    def alive(self) -> NDArray[np.bool_]:
        return self.live_files.repeat(self.sizes)

    def postings(self, snapshot: LocalSnapshot, field: str, term: str) -> Postings:
        """Of live documents only. A search asks for each list several times, so they are kept, and shared."""
        if (postings := self._postings.get((field, term))) is None:
            postings = self._read_postings(snapshot, field, term)
            size = BYTES_PER_LIST + postings[0].nbytes + 2 * postings[1].nbytes
            if size < self._max_cached_bytes / 4:
                if self._cached_bytes + size > self._max_cached_bytes:
                    self._postings, self._cached_bytes = {}, 0
                self._postings[field, term] = postings
                self._cached_bytes += size
        return postings

    def _read_postings(self, snapshot: LocalSnapshot, field: str, term: str) -> Postings:
        key, parts = term_key(self.unit, field, term), []
        for segment, start, end in self._segments:
            if numbers := segment.postings(snapshot.connection, key):
                parts.append(_decoded(numbers, start, end))
        if not parts:
            return _NO_POSTINGS
        documents, counts = parts[0] if len(parts) == 1 else map(np.concatenate, zip(*parts, strict=True))
        if self.count == self.total:
            return documents, counts
        alive = self.alive[documents]
        return documents[alive], counts[alive]

    def lengths(self, snapshot: LocalSnapshot, field: str) -> NDArray[np.float32]:
        """How many terms each document has in a field."""
        for segment, start, end in self._segments:
            if (self.unit, field) not in segment.lengths:
                lengths = np.zeros(end - start, np.float32)
                if numbers := segment.postings(snapshot.connection, term_key(self.unit, field, LENGTH)):
                    np.put(lengths, *_decoded(numbers, 0, end - start))
                segment.lengths[self.unit, field] = lengths
        return np.concatenate([segment.lengths[self.unit, field] for segment, _, _ in self._segments])

    def places(self, files: Iterable[FileEntry]) -> NDArray[np.intp]:
        """Their numbers among the files."""
        return np.searchsorted(self.file_ids, np.array([file.id for file in files], np.intp))

    def admitted_files(self, snapshot: LocalSnapshot, among: FileFilter) -> NDArray[np.bool_]:
        if among.paths is None:
            admitted = self.live_files.copy()
        else:
            admitted = np.zeros_like(self.live_files)
            admitted[self.places(filter(None, map(snapshot.file_at, among.paths)))] = True
        if not among.include_generated:
            admitted[snapshot.cached(_generated_places, self)] = False
        return admitted


_NO_POSTINGS: Postings = (np.zeros(0, np.intp), np.zeros(0, np.uint32))


def _decoded(numbers: str, start: int, end: int) -> Postings:
    """Of a segment whose documents have the numbers from `start` to `end`."""
    pairs = to_pairs(numbers)
    documents = np.add.accumulate(pairs[:, 0], dtype=np.intp)
    documents += start
    if documents[-1] >= end:
        raise IndexDamaged("a posting list leads out of its segment")
    return documents, pairs[:, 1]


def ranges(starts: NDArray[np.intp] | int, sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each start and the numbers after it, `sizes` in all, joined."""
    joined: NDArray[np.intp] = (starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum())
    return joined


def _generated_places(snapshot: LocalSnapshot, documents: Documents) -> NDArray[np.intp]:
    return documents.places(snapshot.generated_files())
