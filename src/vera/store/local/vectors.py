"""One append-only, memory-mapped file of 8-bit vectors for each model.

A row is an id and its vector. Only committed ids are appended, in order, so the last row says how far the file has
got and it needs no commit of its own. Compaction replaces the file; a mapped file is never truncated.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.local.database import storage_errors
from vera.store.local.documents import Documents, ranges
from vera.store.local.snapshot import LocalSnapshot
from vera.store.term_counts import CHUNKS

MIN_DEAD_ROWS_TO_COMPACT = 500
_MAGIC = b"VERA"
_HEADER_BYTES = 8


class Vectors:
    """The rows that the file held when it was opened. A missing or garbled file has none."""

    def __init__(self, snapshot: LocalSnapshot, path: Path) -> None:
        self.rows: NDArray[Any] = np.zeros(0, dtype=_row_type(1))
        with storage_errors(), suppress(FileNotFoundError), path.open("rb") as file:
            header = file.read(_HEADER_BYTES)
            width = int.from_bytes(header[len(_MAGIC) :], "little")
            count = (os.fstat(file.fileno()).st_size - _HEADER_BYTES) // (4 + width)
            if header.startswith(_MAGIC) and count > 0:
                self.rows = np.asarray(np.memmap(file, _row_type(width), "r", _HEADER_BYTES, (count,)))
        ids = self.rows["id"].astype(np.intp)
        if np.any(ids[1:] <= ids[:-1]):
            self.rows, ids = self.rows[:0], ids[:0]
        self.last_id = int(ids[-1]) if len(ids) else 0
        chunks = snapshot.cached(Documents, CHUNKS)
        # For each file: the row of its own vector, which its chunks' follow, and how many of those rows exist.
        self.first_rows = ids.searchsorted(chunks.file_ids)
        ends = ids.searchsorted(chunks.file_ids + chunks.sizes, "right")
        self.row_counts = (ends - self.first_rows) * chunks.live_files
        self.is_whole = self.row_counts == 1 + chunks.sizes

    @cached_property
    def of_whole_files(self) -> NDArray[np.int8]:
        """The files' own vectors, copied together: a scan of them would else touch every page."""
        copied: NDArray[np.int8] = self.rows["vector"][self.first_rows[self.is_whole]]
        return copied


def open_vectors(snapshot: LocalSnapshot, model_key: str) -> Vectors:
    """Those made so far, which may lag behind the revision."""
    path, mapped = _path(snapshot, model_key), snapshot.cached(_mapped)
    size = os.path.getsize(path) if os.path.exists(path) else 0
    known = mapped.get(path)
    if known is None or known[0] != size:
        known = mapped[path] = size, Vectors(snapshot, path)
    return known[1]


def lacks_vectors(snapshot: LocalSnapshot, model_key: str) -> bool:
    return int(open_vectors(snapshot, model_key).is_whole.sum()) < snapshot.file_count


def embedded_chunk_count(snapshot: LocalSnapshot, model_key: str) -> int:
    return int((open_vectors(snapshot, model_key).row_counts - 1).clip(min=0).sum())


class VectorWriter:
    """Needs the vector lock. A vector's place is its file and a number: 0 for the file's own, then its chunks'."""

    def __init__(self, snapshot: LocalSnapshot, model_key: str) -> None:
        self._snapshot, self._path = snapshot, _path(snapshot, model_key)
        snapshot.cached(_mapped).pop(self._path, None)  # it will be outdated, and two maps double the resident size
        vectors, chunks = Vectors(snapshot, self._path), snapshot.cached(Documents, CHUNKS)
        self._last_id = vectors.last_id
        lacking = chunks.live_files & (chunks.file_ids + chunks.sizes > self._last_id)
        self._lacking_ids = chunks.file_ids[lacking].tolist()
        self.missing_count = int((1 + chunks.sizes - vectors.row_counts)[lacking].sum())
        live_rows = int(vectors.row_counts.sum())
        if len(vectors.rows) > 2 * live_rows + MIN_DEAD_ROWS_TO_COMPACT:
            with suppress(OSError):  # Windows refuses while the file is mapped; the dead rows do no harm
                self._replace(vectors.rows[ranges(vectors.first_rows, vectors.row_counts)])

    def missing(self) -> Iterator[tuple[FileEntry, int]]:
        """The files that lack vectors, each with how many it has. They must be appended in this order."""
        last_id = self._last_id
        return ((file, max(0, last_id + 1 - file.id)) for file in self._snapshot.entries(self._lacking_ids).values())

    @storage_errors()
    def append(self, places: Sequence[tuple[FileEntry, int]], vectors: NDArray[np.float32]) -> None:
        """Overwrites the torn row that a killed writer may have left."""
        rows = np.empty(len(places), dtype=_row_type(vectors.shape[1]))
        rows["id"], rows["vector"] = [file.id + number for file, number in places], quantised(vectors)
        if not self._last_id:
            self._replace(rows)
        else:
            with self._path.open("r+b") as stored:
                whole_rows = (stored.seek(0, os.SEEK_END) - _HEADER_BYTES) // rows.itemsize
                stored.seek(_HEADER_BYTES + whole_rows * rows.itemsize)
                stored.write(rows.tobytes())
        self._last_id = int(rows["id"][-1])

    def _replace(self, rows: NDArray[Any]) -> None:
        staged = self._path.with_suffix(".new")
        with staged.open("wb") as file:
            file.write(_MAGIC + rows["vector"].shape[1].to_bytes(4, "little"))
            rows.tofile(file)
        staged.replace(self._path)


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    scaled: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return scaled


def _mapped(snapshot: LocalSnapshot) -> dict[Path, tuple[int, Vectors]]:
    """Each with the size that its file had."""
    return {}


def _path(snapshot: LocalSnapshot, model_key: str) -> Path:
    return snapshot.version.epoch / f"vectors-{xxhash.xxh3_64_hexdigest(model_key.encode())}"


def _row_type(width: int) -> np.dtype[Any]:
    return np.dtype([("id", "<u4"), ("vector", "i1", (width,))])
