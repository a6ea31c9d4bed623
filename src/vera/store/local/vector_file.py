"""One append-only, memory-mapped file of 8-bit vectors for each model.

A row is an id and its vector. Only committed ids are appended, in order, so the last row says how far the file has
got and it needs no commit of its own. Compaction replaces the file; a mapped file is never truncated.
"""

import mmap
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vera.store.local.database import storage_errors

MAX_UNCOPIED_ROWS = 2000
_MAGIC = b"VERA"
_HEADER_BYTES = 8


class VectorFile:
    """The rows that the file held when it was opened. A missing or garbled file has none."""

    def __init__(self, path: Path, earlier: "VectorFile | None") -> None:
        """What an `earlier` opening of the same file has copied is kept, so an edit costs only its own rows."""
        self.rows: NDArray[Any] = np.zeros(0, dtype=row_type(1))
        self.inode = self.size = 0
        with storage_errors(), suppress(FileNotFoundError), path.open("rb") as file:
            header, status = file.read(_HEADER_BYTES), os.fstat(file.fileno())
            self.inode, self.size = status.st_ino, status.st_size
            width = int.from_bytes(header[len(_MAGIC) :], "little")
            count = (self.size - _HEADER_BYTES) // (4 + width)
            if header.startswith(_MAGIC) and count > 0:
                self._mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
                self.rows = np.frombuffer(self._mapping, row_type(width), count, _HEADER_BYTES)
        starts = _run_starts(self.rows["id"])
        if not len(starts):
            self.rows = self.rows[:0]
        # The first row and id of each run of consecutive ids, after an empty run for the ids below them all.
        self._run_rows = np.concatenate([[0], starts, [len(self.rows)]])
        self._run_ids = np.concatenate([[0], self.rows["id"][starts]])
        self.last_id = int(self.rows["id"][-1]) if len(self.rows) else 0
        self._copy: tuple[NDArray[np.intp], NDArray[np.int8]] = np.array([-1]), np.zeros((1, 0), np.int8)
        if earlier and earlier.inode == self.inode and 0 < len(earlier.rows) <= len(self.rows):
            self._copy = earlier._copy

    def rows_before(self, ids: NDArray[np.intp]) -> NDArray[np.intp]:
        """For each id, how many rows have a lower one."""
        runs = self._run_ids.searchsorted(ids, "right") - 1
        return np.asarray(np.minimum(self._run_rows[runs] + ids - self._run_ids[runs], self._run_rows[runs + 1]))

    def is_current(self, path: Path) -> bool:
        try:
            status = path.stat()
        except OSError:
            return not self.size
        return (status.st_ino, status.st_size) == (self.inode, self.size)

    def scan(
        self, rows: NDArray[np.intp], score: Callable[[NDArray[np.int8]], NDArray[np.float32]]
    ) -> NDArray[np.float32]:
        """Score rows that lie all over the file. They are copied together once, or a scan would touch every page."""
        copied_rows, vectors = self._copy
        places = copied_rows.searchsorted(rows).clip(max=len(copied_rows) - 1)
        uncopied = np.flatnonzero(copied_rows[places] != rows)
        if len(uncopied) > MAX_UNCOPIED_ROWS:
            self._copy = rows, (vectors := self._copied(rows))
            return score(vectors)
        scores: NDArray[np.float32] = score(vectors)[places]
        scores[uncopied] = score(self.rows["vector"][rows[uncopied]])
        return scores

    def _copied(self, rows: NDArray[np.intp]) -> NDArray[np.int8]:
        """The pages are given back along the way, or the whole file would count as this process's memory."""
        parts = []
        for start in range(0, len(rows), MAX_UNCOPIED_ROWS):
            parts.append(self.rows["vector"][rows[start : start + MAX_UNCOPIED_ROWS]])
            if hasattr(mmap, "MADV_DONTNEED"):
                self._mapping.madvise(mmap.MADV_DONTNEED)
        return np.concatenate(parts)


def _run_starts(ids: NDArray[np.uint32]) -> NDArray[np.intp]:
    """The rows at which a run of consecutive ids starts; none if the ids are seen to fall. Bisection reads few rows."""
    found = [np.arange(min(1, len(ids)))]
    low, high = found[0], found[0] + len(ids) - 1
    while len(low):
        skipped = ids[high].astype(np.intp) - ids[low] - (high - low)
        if skipped.min() < 0:
            return low[:0]
        found.append(high[(skipped > 0) & (high - low == 1)])
        is_open = (skipped > 0) & (high - low > 1)
        middle = (low + high)[is_open] // 2
        low, high = np.concatenate([low[is_open], middle]), np.concatenate([middle, high[is_open]])
    return np.sort(np.concatenate(found))


def append_rows(path: Path, rows: NDArray[Any]) -> None:
    """Overwrites the torn row that a killed writer may have left."""
    with path.open("r+b") as file:
        whole_rows = (file.seek(0, os.SEEK_END) - _HEADER_BYTES) // rows.itemsize
        file.seek(_HEADER_BYTES + whole_rows * rows.itemsize)
        file.write(rows.tobytes())


def replace_rows(path: Path, rows: NDArray[Any]) -> None:
    staged = path.with_suffix(".new")
    with staged.open("wb") as file:
        file.write(_MAGIC + rows["vector"].shape[1].to_bytes(4, "little"))
        rows.tofile(file)
    staged.replace(path)


def row_type(width: int) -> np.dtype[Any]:
    return np.dtype([("id", "<u4"), ("vector", "i1", (width,))])
