"""One append-only, memory-mapped file of 8-bit vectors for each model.

A row is an id and its vector. Only committed ids are appended, in order, so the last row says how far the file has
got and it needs no commit of its own. Compaction replaces the file; a mapped file is never truncated.
"""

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
        """What an `earlier` opening of the same file has read is not read again, so an edit costs only its own rows."""
        self.rows: NDArray[Any] = np.zeros(0, dtype=row_type(1))
        self.inode = self.size = 0
        with storage_errors(), suppress(FileNotFoundError), path.open("rb") as file:
            header, status = file.read(_HEADER_BYTES), os.fstat(file.fileno())
            self.inode, self.size = status.st_ino, status.st_size
            width = int.from_bytes(header[len(_MAGIC) :], "little")
            count = (self.size - _HEADER_BYTES) // (4 + width)
            if header.startswith(_MAGIC) and count > 0:
                self.rows = np.asarray(np.memmap(file, row_type(width), "r", _HEADER_BYTES, (count,)))
        self.ids: NDArray[np.uint32] = np.zeros(0, np.uint32)
        self._copy: tuple[NDArray[np.intp], NDArray[np.int8]] = np.array([-1]), np.zeros((1, 0), np.int8)
        if earlier and earlier.inode == self.inode and 0 < len(earlier.ids) <= len(self.rows):
            self.ids, self._copy = earlier.ids, earlier._copy
        known = len(self.ids)
        self.ids = np.concatenate([self.ids, self.rows["id"][known:]])
        if np.any((new := self.ids[max(0, known - 1) :])[1:] <= new[:-1]):
            self.rows, self.ids = self.rows[:0], self.ids[:0]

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
            self._copy = rows, (vectors := self.rows["vector"][rows])
            return score(vectors)
        scores: NDArray[np.float32] = score(vectors)[places]
        scores[uncopied] = score(self.rows["vector"][rows[uncopied]])
        return scores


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
