"""Which rows of a model's vector file belong to a revision's files, and adding those that are missing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.local.database import storage_errors
from vera.store.local.documents import Documents, ranges
from vera.store.local.snapshot import LocalSnapshot
from vera.store.local.vector_file import VectorFile, append_rows, replace_rows, row_type
from vera.store.term_counts import CHUNKS

MIN_DEAD_ROWS_TO_COMPACT = 500


class Vectors:
    """For each file: the row of its own vector, which its chunks' follow, and how many of those rows exist."""

    def __init__(self, snapshot: LocalSnapshot, file: VectorFile) -> None:
        self.file = file
        chunks = snapshot.cached(Documents, CHUNKS)
        self.first_rows = file.rows_before(chunks.file_ids)
        ends = file.rows_before(chunks.file_ids + 1 + chunks.sizes)
        self.row_counts = (ends - self.first_rows) * chunks.live_files
        self.is_whole = self.row_counts == 1 + chunks.sizes


def open_vectors(snapshot: LocalSnapshot, model_key: str) -> Vectors:
    """Those made so far, which may lag behind the revision."""
    path, files, placed = _path(snapshot, model_key), snapshot.revision.vector_files, snapshot.cached(_placed)
    file = files.get(path)
    if file is None or not file.is_current(path):
        file = files[path] = VectorFile(path, file)
    vectors = placed.get(path)
    if vectors is None or vectors.file is not file:
        vectors = placed[path] = Vectors(snapshot, file)
    return vectors


def lacks_vectors(snapshot: LocalSnapshot, model_key: str) -> bool:
    return int(open_vectors(snapshot, model_key).is_whole.sum()) < snapshot.file_count


def embedded_chunk_count(snapshot: LocalSnapshot, model_key: str) -> int:
    return int((open_vectors(snapshot, model_key).row_counts - 1).clip(min=0).sum())


class VectorWriter:
    """Needs the vector lock. A vector's place is its file and a number: 0 for the file's own, then its chunks'."""

    def __init__(self, snapshot: LocalSnapshot, model_key: str) -> None:
        self._snapshot, self._path = snapshot, _path(snapshot, model_key)
        vectors, chunks = open_vectors(snapshot, model_key), snapshot.cached(Documents, CHUNKS)
        self._last_id = vectors.file.last_id
        lacking = chunks.live_files & (chunks.file_ids + chunks.sizes > self._last_id)
        self._lacking_ids = chunks.file_ids[lacking].tolist()
        self.missing_count = int((1 + chunks.sizes - vectors.row_counts)[lacking].sum())
        live_rows = int(vectors.row_counts.sum())
        if len(vectors.file.rows) > 2 * live_rows + MIN_DEAD_ROWS_TO_COMPACT:
            with suppress(OSError):  # Windows refuses while the file is mapped; the dead rows do no harm
                replace_rows(self._path, vectors.file.rows[ranges(vectors.first_rows, vectors.row_counts)])

    def missing(self) -> Iterator[tuple[FileEntry, int]]:
        """The files that lack vectors, each with how many it has. They must be appended in this order."""
        last_id = self._last_id
        return ((file, max(0, last_id + 1 - file.id)) for file in self._snapshot.entries(self._lacking_ids).values())

    @storage_errors()
    def append(self, places: Sequence[tuple[FileEntry, int]], vectors: NDArray[np.float32]) -> None:
        rows = np.empty(len(places), dtype=row_type(vectors.shape[1]))
        rows["id"], rows["vector"] = [file.id + number for file, number in places], quantised(vectors)
        (append_rows if self._last_id else replace_rows)(self._path, rows)
        self._last_id = int(rows["id"][-1])


def quantised(vectors: NDArray[np.float32]) -> NDArray[np.int8]:
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-9)
    scaled: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return scaled


def _placed(snapshot: LocalSnapshot) -> dict[Path, Vectors]:
    return {}


def _path(snapshot: LocalSnapshot, model_key: str) -> Path:
    return snapshot.version.epoch / f"vectors-{xxhash.xxh3_64_hexdigest(model_key.encode())}"
