"""Nearest files and chunks, by a plain scan of the vectors."""

from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from vera.store.local.documents import Documents, ranges
from vera.store.local.scores import ArrayScores
from vera.store.local.snapshot import LocalSnapshot
from vera.store.local.vectors import Vectors, open_vectors, quantised
from vera.store.protocols import Cosines, FileFilter
from vera.store.term_counts import CHUNKS, FILES

try:
    import simsimd
except ImportError:  # it has no wheel for some systems
    simsimd = None  # type: ignore[assignment]

MAX_SCANNED_CHUNKS = 200_000  # with more, only the chunks of the nearest files are scanned
NEAREST_FILES = 300
SAMPLED_ROWS = 2000
ROWS_PER_BLOCK = 1024


def cosines(snapshot: LocalSnapshot, model_key: str, vector: NDArray[np.float32], exhaustive: bool) -> Cosines:
    vectors, query = open_vectors(snapshot, model_key), quantised(vector[None])
    files, chunks = snapshot.cached(Documents, FILES), snapshot.cached(Documents, CHUNKS)
    is_full = exhaustive or chunks.count <= MAX_SCANNED_CHUNKS
    aside = ThreadPoolExecutor(1, "vera-scan")  # on another core, while the keywords are looked up
    if is_full:
        scan = aside.submit(_cosines, query, vectors.file.rows["vector"])
    else:
        scan = aside.submit(vectors.file.scan, vectors.first_rows[vectors.is_whole], partial(_cosines, query))
    aside.shutdown(wait=False)
    return Cosines(
        _CosineScores(snapshot, files, vectors, query, scan, is_full),
        _CosineScores(snapshot, chunks, vectors, query, scan, is_full),
        np.sort(_cosines(query, vectors.file.rows["vector"][_sampled_rows(vectors, chunks)])),
    )


@dataclass
class _CosineScores(ArrayScores):
    vectors: Vectors
    query: NDArray[np.int8]
    scan: Future[NDArray[np.float32]]
    is_full: bool  # whether the scan is of all rows, or of the files' own

    def of_all(self, among: FileFilter) -> NDArray[np.float32]:
        documents = self.documents
        scores = np.zeros(documents.total, np.float32)
        if self.is_full:
            places = np.arange(len(documents.sizes))
        elif documents.unit == FILES:
            scores[self.vectors.is_whole] = self.scan.result()
            return scores
        else:
            files = replace(self, documents=self.snapshot.cached(Documents, FILES))
            places = documents.places(each.file for each in files.best(NEAREST_FILES, among))
        places, offsets = self.expand(places)
        scores[documents.starts[places] + offsets] = self.of_some(places, offsets)
        return scores

    def of_some(self, places: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.float32]:
        vectors, scores = self.vectors, np.full(len(places), np.nan, np.float32)
        is_whole = vectors.is_whole[places]
        rows = (vectors.first_rows[places] + offsets + (self.documents.unit == CHUNKS))[is_whole]
        scores[is_whole] = (
            self.scan.result()[rows] if self.is_full else _cosines(self.query, vectors.file.rows["vector"][rows])
        )
        return scores


def _sampled_rows(vectors: Vectors, chunks: Documents) -> NDArray[np.intp]:
    """Every n-th row of each file, from one that its content picks, so that its place in the index doesn't matter."""
    step = max(1, int(vectors.row_counts.sum()) // SAMPLED_ROWS)
    skipped = chunks.file_digests % step
    counts = (vectors.row_counts - skipped + step - 1) // step
    rows: NDArray[np.intp] = (vectors.first_rows + skipped).repeat(counts) + step * ranges(0, counts)
    return rows


def _cosines(query: NDArray[np.int8], vectors: NDArray[np.int8]) -> NDArray[np.float32]:
    if not len(vectors) or not query.any() or vectors.shape[1] != query.shape[1]:
        return np.zeros(len(vectors), dtype=np.float32)
    if simsimd is None:
        length = np.linalg.norm(query[0].astype(np.float32))
        blocks = (vectors[at : at + ROWS_PER_BLOCK].astype(np.float32) for at in range(0, len(vectors), ROWS_PER_BLOCK))
        # The products are of whole numbers, so their sums are exact, and a row's place cannot change its score.
        parts = [block @ query[0] / np.sqrt(np.einsum("ij,ij->i", block, block)).clip(min=1) for block in blocks]
        return np.asarray(np.concatenate(parts) / length, dtype=np.float32)
    distances = simsimd.cdist(query, vectors, metric="cosine", out_dtype="float32")
    return np.asarray(1 - np.asarray(distances), dtype=np.float32).ravel()
