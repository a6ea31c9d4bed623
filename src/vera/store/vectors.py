"""One append-only, memory-mapped file of 8-bit vectors for each model.

A row is an id and its vector. Only committed ids are appended, in order, so the last row says how far the file has
got and it needs no commit of its own. Compaction replaces the file; a mapped file is never truncated.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import Any

import numpy as np
import simsimd
import xxhash
from numpy.typing import NDArray

from vera.store.damage import engine_errors

_MAGIC = b"VERA"
_HEADER_BYTES = 8


def vector_path(epoch: Path, model_key: str) -> Path:
    return epoch / f"vectors-{xxhash.xxh3_64_hexdigest(model_key.encode())}"


class Vectors:
    """The rows that the file held when it was opened. A missing or garbled file has none."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._rows: NDArray[Any] = np.zeros(0, dtype=_row_type(1))
        with suppress(OSError, ValueError), path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
            row_type = _row_type(int.from_bytes(header[len(_MAGIC) :], "little"))
            count = (os.fstat(file.fileno()).st_size - _HEADER_BYTES) // row_type.itemsize
            if header.startswith(_MAGIC) and count > 0:
                self._rows = np.asarray(np.memmap(file, row_type, "r", _HEADER_BYTES, (count,)))
        self.ids: NDArray[np.int64] = self._rows["id"].astype(np.int64)
        if np.any(np.diff(self.ids) <= 0):
            self._rows, self.ids = self._rows[:0], self.ids[:0]
        self.last_id = int(self.ids[-1]) if len(self.ids) else 0

    def similarities(self, query: NDArray[np.float32], rows: slice) -> NDArray[np.float32]:
        """The cosine of the query with these rows."""
        vectors = self._rows["vector"][rows]
        if not len(vectors) or not query.any() or vectors.shape[1] != len(query):
            return np.zeros(len(vectors), dtype=np.float32)
        distances = simsimd.cdist(_quantised(query[None]), vectors, metric="cosine", out_dtype="float32")
        return np.asarray(1 - np.asarray(distances), dtype=np.float32).ravel()

    def subset(self, ids: NDArray[np.int64]) -> "Vectors":
        """A copy in memory, for reading only, of the rows that it has for these rising ids."""
        rows = self.ids.searchsorted(ids).clip(max=len(self.ids) - 1)
        rows = rows[self.ids[rows] == ids]
        part = copy(self)
        part._rows, part.ids = self._rows.take(rows), self.ids[rows]
        return part

    def append(self, ids: Sequence[int], vectors: NDArray[np.float32]) -> None:
        """Needs the vector lock. Overwrites the torn row that a killed writer may have left."""
        rows = np.empty(len(ids), dtype=_row_type(vectors.shape[1]))
        rows["id"], rows["vector"] = ids, _quantised(vectors)
        with engine_errors():
            if not self.last_id:
                self._replace(rows)
            else:
                with self.path.open("r+b") as file:
                    whole_rows = (file.seek(0, os.SEEK_END) - _HEADER_BYTES) // rows.itemsize
                    file.seek(_HEADER_BYTES + whole_rows * rows.itemsize)
                    file.write(rows.tobytes())
        self.last_id = ids[-1]

    def keep_only(self, rows: NDArray[np.bool_]) -> None:
        """Needs the vector lock."""
        with suppress(OSError):  # Windows refuses while the file is mapped; the dead rows do no harm
            self._replace(self._rows[rows])

    def _replace(self, rows: NDArray[Any]) -> None:
        staged = self.path.with_suffix(".new")
        with staged.open("wb") as file:
            file.write(_MAGIC + rows["vector"].shape[1].to_bytes(4, "little"))
            rows.tofile(file)
        staged.replace(self.path)


def _row_type(width: int) -> np.dtype[Any]:
    return np.dtype([("id", "<u4"), ("vector", "i1", (width,))])


def _quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    quantised: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return quantised
