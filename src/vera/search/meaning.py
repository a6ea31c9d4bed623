"""How near a query's vector is to those of files and chunks.

Scores count standard deviations above the query's mean cosine, so that weights carry over between models.
"""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from vera.search.corpus import Corpus
from vera.store.vectors import Vectors
from vera.store.view import View

MAX_SCANNED_ROWS = 200_000
SAMPLED_ROWS = 2000
# Cosines of a handful of rows say little about their spread.
MIN_SPREAD = 0.05


class Meaning:
    """Past `MAX_SCANNED_ROWS`, only files are scanned unless `exhaustive`, and chunks are scored on demand."""

    def __init__(self, corpus: Corpus, model_key: str, vector: NDArray[np.float32], exhaustive: bool) -> None:
        self._corpus = corpus
        self._vector = vector
        self._vectors = {id(view): view.snapshot.vectors(model_key) for view in corpus.views}
        self._scans = {}
        samples = []
        for view in corpus.views:
            vectors = self._vectors[id(view)]
            scanned = vectors if exhaustive or len(vectors.ids) <= MAX_SCANNED_ROWS else _file_rows(view, vectors)
            self._scans[id(view)] = _Scan(scanned, vector)
            count = len(vectors.ids)
            samples.append(vectors.similarities(vector, slice(0, count, max(1, count // SAMPLED_ROWS))))
        sample = np.concatenate(samples)
        self.is_usable = bool(sample.any())
        self._mean = float(sample.mean()) if self.is_usable else 0.0
        self._spread = max(float(sample.std()), MIN_SPREAD) if self.is_usable else 1.0

    def nearest_files(self, count: int) -> list[int]:
        """The files of the nearest rows that pass the filters."""
        found: list[tuple[float, int]] = []
        for base, view in zip(self._corpus.bases, self._corpus.views, strict=True):
            scan = self._scans[id(view)]
            ids, cosines = scan.ids, scan.cosines
            if len(view.hidden) * 8 > len(view.ids):
                allowed = _rows_of(view.ids, view, ids)
                ids, cosines = ids[allowed], cosines[allowed]
            rows = np.argpartition(-cosines, 2 * count)[: 2 * count] if len(ids) > 2 * count else slice(None)
            found += zip((-cosines[rows]).tolist(), (ids[rows] + base).tolist(), strict=True)
        owners = [self._corpus.file_key(key) for distance, key in sorted(found) if distance < 0]
        return list(dict.fromkeys([key for key in owners if key][:count]))

    def of_file(self, key: int) -> list[float]:
        """The file's own score, then one for each chunk. Zeros, until all its vectors are made."""
        view, file = self._corpus.view(key), self._corpus.file(key)
        vectors, scan = self._vectors[id(view)], self._scans[id(view)]
        first = int(vectors.ids.searchsorted(file.id))
        rows = slice(first, first + file.chunk_count + 1)
        if rows.stop > len(vectors.ids) or vectors.ids[first] != file.id:
            return [0.0] * (file.chunk_count + 1)
        found = scan.cosines[rows] if scan.ids is vectors.ids else vectors.similarities(self._vector, rows)
        scores: list[float] = ((found - self._mean) / self._spread).tolist()
        return scores


class _Scan:
    """The query's cosine with every row, worked out on another core while the keywords are looked up."""

    def __init__(self, vectors: Vectors, query: NDArray[np.float32]) -> None:
        self.ids = vectors.ids
        aside = ThreadPoolExecutor(1, "vera-scan")
        self._job = aside.submit(vectors.similarities, query, slice(None))
        aside.shutdown(wait=False)

    @cached_property
    def cosines(self) -> NDArray[np.float32]:
        return self._job.result()


def _file_rows(view: View, vectors: Vectors) -> Vectors:
    """The vectors of the files themselves, without their chunks'."""
    key = ("file rows", vectors.path, len(vectors.ids))
    return view.snapshot.derived(key, lambda: vectors.subset(_file_ids(view)))


def _rows_of(files: Collection[int], view: View, ids: NDArray[np.int64]) -> NDArray[np.bool_]:
    starts = _file_ids(view)
    allowed: NDArray[np.bool_] = np.isin(starts, list(files))[starts.searchsorted(ids, "right") - 1]
    return allowed


def _file_ids(view: View) -> NDArray[np.int64]:
    """After a 0, so that every id has one before it."""
    return view.snapshot.derived("file ids", lambda: np.array([0, *view.snapshot.file_ids]))
