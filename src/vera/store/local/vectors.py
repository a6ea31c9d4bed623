"""Which rows of a model's vector file belong to a revision's files: scoring them, and adding those that are missing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import xxhash
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.cosines import cosines, highest, quantised
from vera.store.local.database import storage_errors
from vera.store.local.file_table import FileTable
from vera.store.local.revision import Revision
from vera.store.local.vector_file import VectorFile, append_rows, replace_rows, row_type
from vera.store.protocols import Near

MIN_DEAD_ROWS_TO_COMPACT = 500
MAX_SCANNED_CHUNKS = 50_000  # with more, only the chunks of the nearest files are scanned
NEAREST_FILES = 300


class Vectors:
    """For each file: the row of its own vector, which its chunks' follow, and how many of those rows exist."""

    def __init__(self, revision: Revision, file: VectorFile) -> None:
        self.file = file
        self.ids = np.fromiter(revision.chunk_counts, np.intp)
        self.sizes = np.fromiter(revision.chunk_counts.values(), np.intp)
        self.first_rows = file.rows_before(self.ids)
        self.row_counts = file.rows_before(self.ids + 1 + self.sizes) - self.first_rows
        self.is_whole = self.row_counts == 1 + self.sizes

    def nearest(self, query: Near, limit: int, refused: Sequence[int]) -> list[tuple[int, int, float]]:
        """Each is a file's id, a chunk's id and its cosine."""
        wanted, vectors = self.is_whole.copy(), self.file.rows["vector"]
        wanted[self.ids.searchsorted(refused)] = False
        files = np.flatnonzero(wanted)
        if not query.is_exhaustive and self.sizes[files].sum() > MAX_SCANNED_CHUNKS:
            own = self.file.scan(self.first_rows[self.is_whole], partial(cosines, query.vector))
            files = files[highest(own[wanted[self.is_whole]], NEAREST_FILES)]
        owners, rows = files.repeat(self.sizes[files]), _ranges(self.first_rows[files] + 1, self.sizes[files])
        is_most = 2 * len(rows) > len(vectors)  # then a copy would cost more than scoring the others too
        scores = cosines(query.vector, vectors)[rows] if is_most else cosines(query.vector, vectors[rows])
        best = highest(scores, limit)
        found = self.ids[owners[best]].tolist(), self.file.rows["id"][rows[best]].tolist(), scores[best].tolist()
        return list(zip(*found, strict=True))

    def cosines(self, query: Near, places: Sequence[tuple[FileEntry, int]]) -> list[float]:
        files = self.ids.searchsorted([file.id for file, _ in places])
        rows = self.first_rows[files] + 1 + np.array([chunk for _, chunk in places], np.intp)
        scores, is_known = np.full(len(places), np.nan), self.is_whole[files]
        scores[is_known] = cosines(query.vector, self.file.rows["vector"][rows[is_known]])
        return list(scores.tolist())


def open_vectors(revision: Revision, model_key: str) -> Vectors:
    """Those made so far, which may lag behind the revision."""
    path = _path(revision, model_key)
    file = revision.vector_files.get(path)
    if file is None or not file.is_current(path):
        file = revision.vector_files[path] = VectorFile(path, file)
    vectors: Vectors | None = revision.cache.get(path)
    if vectors is None or vectors.file is not file:
        vectors = revision.cache[path] = Vectors(revision, file)
    return vectors


class VectorWriter:
    """Needs the vector lock. A vector's place is its file and a number: 0 for the file's own, then its chunks'."""

    def __init__(self, revision: Revision, model_key: str) -> None:
        self._path, vectors = _path(revision, model_key), open_vectors(revision, model_key)
        self._last_id = vectors.file.last_id
        lacking = vectors.ids + vectors.sizes > self._last_id
        self._lacking_ids = vectors.ids[lacking].tolist()
        self.missing_count = int((1 + vectors.sizes - vectors.row_counts)[lacking].sum())
        live_rows = int(vectors.row_counts.sum())
        if len(vectors.file.rows) > 2 * live_rows + MIN_DEAD_ROWS_TO_COMPACT:
            with suppress(OSError):  # Windows refuses while the file is mapped; the dead rows do no harm
                replace_rows(self._path, vectors.file.rows[_ranges(vectors.first_rows, vectors.row_counts)])

    def missing(self, table: FileTable) -> Iterator[tuple[FileEntry, int]]:
        """The files that lack vectors, each with how many it has. They must be appended in this order."""
        last_id = self._last_id
        return ((file, max(0, last_id + 1 - file.id)) for file in table.entries(self._lacking_ids).values())

    @storage_errors()
    def append(self, places: Sequence[tuple[FileEntry, int]], vectors: NDArray[np.float32]) -> None:
        rows = np.empty(len(places), dtype=row_type(vectors.shape[1]))
        rows["id"], rows["vector"] = [file.id + number for file, number in places], quantised(vectors)
        (append_rows if self._last_id else replace_rows)(self._path, rows)
        self._last_id = int(rows["id"][-1])


def _ranges(starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.intp]:
    """Each start and the numbers after it, `sizes` in all, joined."""
    joined: NDArray[np.intp] = (starts - sizes.cumsum() + sizes).repeat(sizes) + np.arange(sizes.sum())
    return joined


def _path(revision: Revision, model_key: str) -> Path:
    return revision.epoch / f"vectors-{xxhash.xxh3_64_hexdigest(model_key.encode())}"
