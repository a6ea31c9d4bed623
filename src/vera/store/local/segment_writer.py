"""Writing and merging segments, in the format that `segments.py` reads.

Each commit adds a segment, so an edit writes little. Merges keep the segments few, and drop deleted files.
"""

import logging
import sqlite3
import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.errors import IndexDamaged
from vera.store.local.database import read_rows
from vera.store.local.segments import BLOCKS_PER_SEGMENT, OFFSET_BITS, OFFSET_MASK, Segment, read_segments, to_numbers
from vera.store.term_counts import KEY_BITS, TermCounts

log = logging.getLogger(__name__)

BLOCK_BYTES = 8900  # two of SQLite's overflow pages and a small rest, which leaves little of a page empty
MAX_DOCUMENTS = MAX_COUNT = sys.maxunicode  # of a segment, and of a term: the largest number that the code holds
MERGE_RATIO = 4  # a segment is merged with the later ones once they are a quarter of its size
MIN_SEGMENT_BYTES = 40_000
MERGE_STEP_BYTES = 1_000_000  # bounds a merge's memory


def add_segment(connection: sqlite3.Connection, files: Sequence[tuple[FileEntry, TermCounts]]) -> None:
    table = np.array([(file.id, file.chunk_count, file.digest & 0xFFFFFFFF) for file, _ in files], np.uint32)
    keys, documents, counts = _joined(terms for _, terms in files)
    owners = np.arange(len(files), dtype=np.uint32).repeat([len(terms.counts) for _, terms in files])
    first_chunks = table[:, 1].cumsum(dtype=np.uint32) - table[:, 1]
    documents += np.where(_is_of_chunks(keys), first_chunks[owners], owners)
    _write(connection, table, [TermCounts(keys, documents, counts)])


def merge_segments(connection: sqlite3.Connection) -> None:
    """Merge the runs of segments that are due. A run starts with one that is small or half deleted."""
    deleted = np.array(read_rows(connection, "SELECT id FROM deleted"), np.uint32)
    segments = read_segments(connection, [])
    alive = [~np.isin(segment.file_ids, deleted) for segment in segments]
    documents = [1 + file_table(segment)[:, 1].astype(np.int64) for segment in segments]
    live_counts = np.array([each[kept].sum() for each, kept in zip(documents, alive, strict=True)])
    live_shares = live_counts / np.array([each.sum() for each in documents])
    sizes = live_shares * [segment.size for segment in segments]
    start = 0
    while start < len(segments):
        end = start + max(1, int(live_counts[start:].cumsum().searchsorted(MAX_DOCUMENTS)))
        is_small = end > start + 1 and sizes[start] <= max(
            MIN_SEGMENT_BYTES, MERGE_RATIO * sizes[start + 1 : end].sum()
        )
        if is_small or live_shares[start] < 0.5:
            _merge(connection, segments[start:end], alive[start:end])
            start = end
        else:
            start += 1


def _merge(connection: sqlite3.Connection, segments: list[Segment], alive: list[NDArray[np.bool_]]) -> None:
    size = sum(segment.size for segment in segments)
    log.debug("Merging %d segments of %d bytes", len(segments), size)
    table = np.concatenate([file_table(segment) for segment in segments])
    is_alive = np.concatenate(alive)
    # The new number of each file, then of each chunk, or -1 if it is dropped.
    kept = (is_alive, is_alive.repeat(table[:, 1]))
    renumbered = np.concatenate([np.where(each, each.cumsum() - 1, -1) for each in kept])
    first_files = np.cumsum([0, *map(len, alive)])
    first_chunks = len(table) + np.append(0, table[:, 1].cumsum(dtype=np.int64))[first_files]

    def steps() -> Iterator[TermCounts]:
        """Keys are hashes, so equal ranges of them are about equal work."""
        for low, high in pairwise(np.linspace(0, 1 << KEY_BITS, size // MERGE_STEP_BYTES + 2, dtype=int).tolist()):
            parts = []
            for segment, first_file, first_chunk in zip(segments, first_files, first_chunks, strict=False):
                keys, documents, counts = _take(connection, segment, low, high)
                numbers = renumbered.take(
                    documents + np.where(_is_of_chunks(keys), first_chunk, first_file), mode="clip"
                )
                wanted = (numbers >= 0) & (keys >= low) & (keys < high)
                parts.append(TermCounts(keys[wanted], numbers[wanted].astype(np.uint32), counts[wanted]))
            yield _joined(parts)

    if is_alive.any():
        _write(connection, table[is_alive], steps())
    for segment in segments:
        connection.execute("DELETE FROM segments WHERE id = ?", (segment.id,))
        _delete_blocks(connection, segment, len(segment.last_keys))
    connection.execute("DELETE FROM deleted WHERE id BETWEEN ? AND ?", table[[0, -1], 0].tolist())


def _take(connection: sqlite3.Connection, segment: Segment, low: int, high: int) -> TermCounts:
    """The blocks that hold a range of keys. Those now used up are deleted, so that the merge reuses their pages."""
    first, last = bisect_left(segment.last_keys, low), bisect_left(segment.last_keys, high)
    base = segment.id * BLOCKS_PER_SEGMENT
    query = "SELECT dictionary, postings FROM blocks WHERE id BETWEEN ? AND ?"
    blocks = read_rows(connection, query, base + first, base + last)
    _delete_blocks(connection, segment, last)
    dictionary = np.frombuffer(b"".join(each for each, _ in blocks), np.uint64)
    pairs = to_pairs(to_numbers(b"".join(postings for _, postings in blocks)))
    block_starts = np.cumsum([0, *(len(postings) for _, postings in blocks)])[:-1]
    offsets = (dictionary & OFFSET_MASK).astype(np.int64) + block_starts.repeat([len(each) // 8 for each, _ in blocks])
    starts = _byte_offsets(pairs).searchsorted(offsets)
    sizes = np.diff(starts, append=len(pairs))
    if len(sizes) and (starts[0] or sizes.min() < 1):
        raise IndexDamaged("a block's dictionary doesn't fit its postings")
    documents = pairs[:, 0].cumsum(dtype=np.uint32)
    documents -= (documents[starts] - pairs[starts, 0]).repeat(sizes)
    return TermCounts((dictionary >> np.uint64(OFFSET_BITS)).repeat(sizes), documents, pairs[:, 1])


def _write(connection: sqlite3.Connection, table: NDArray[np.uint32], steps: Iterable[TermCounts]) -> None:
    """Each step has higher keys than the one before, and within it a key's documents come in rising order."""
    id = connection.execute("INSERT INTO segments DEFAULT VALUES").lastrowid or 0
    last_keys: list[int] = []
    size = 0
    for step in steps:
        for last_key, dictionary, postings in _blocks(step) if len(step.counts) else ():
            row = (id * BLOCKS_PER_SEGMENT + len(last_keys), dictionary, postings)
            connection.execute("INSERT INTO blocks VALUES (?, ?, ?)", row)
            last_keys.append(last_key)
            size += len(dictionary) + len(postings)
    header = (id, size, table.tobytes(), np.array(last_keys, np.uint64).tobytes())
    connection.execute("REPLACE INTO segments VALUES (?, ?, ?, ?)", header)


def _blocks(terms: TermCounts) -> Iterator[tuple[int, bytes, bytes]]:
    order = terms.term_keys.argsort(kind="stable")
    keys, documents = terms.term_keys[order], terms.documents[order]
    starts = _run_starts(keys)
    pairs = np.column_stack([np.diff(documents, prepend=documents[0]), terms.counts[order].clip(max=MAX_COUNT)])
    pairs[starts, 0] = documents[starts]
    postings = pairs.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass").encode("utf-8", "surrogatepass")
    keys, offsets = keys[starts], _byte_offsets(pairs)[np.append(starts, len(pairs))]
    cuts = _run_starts((offsets[:-1] + 8 * np.arange(len(keys))) // BLOCK_BYTES)
    for first, end in pairwise([*cuts.tolist(), len(keys)]):
        dictionary = keys[first:end] << OFFSET_BITS | (offsets[first:end] - offsets[first]).astype(np.uint64)
        yield int(keys[end - 1]), dictionary.tobytes(), postings[offsets[first] : offsets[end]]


def _delete_blocks(connection: sqlite3.Connection, segment: Segment, count: int) -> None:
    base = segment.id * BLOCKS_PER_SEGMENT
    connection.execute("DELETE FROM blocks WHERE id >= ? AND id < ?", (base, base + count))


def file_table(segment: Segment) -> NDArray[np.uint32]:
    return np.asarray(segment.files).reshape(-1, 3)


def to_pairs(numbers: str) -> NDArray[np.uint32]:
    if len(numbers) % 2:
        raise IndexDamaged("a posting list is cut short")
    return np.frombuffer(numbers.encode("utf-32-le", "surrogatepass"), "<u4").reshape(-1, 2)


def _byte_offsets(pairs: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Where each pair starts in UTF-8, and where the last one ends."""
    widths = (pairs > 0x7F).astype(np.uint8) + (pairs > 0x7FF) + (pairs > 0xFFFF) + 1
    return np.append(0, (widths[:, 0] + widths[:, 1]).cumsum(dtype=np.int64))


def _run_starts(values: NDArray[Any]) -> NDArray[np.intp]:
    return np.flatnonzero(np.append(True, values[1:] != values[:-1]))


def _is_of_chunks(keys: NDArray[np.uint64]) -> NDArray[np.bool_]:
    return (keys & 1).astype(np.bool_)


def _joined(parts: Iterable[TermCounts]) -> TermCounts:
    return TermCounts(*map(np.concatenate, zip(*parts, strict=True)))
