"""The one keyword scorer. Its statistics count live documents only, so an updated index scores as a fresh one does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vera.store.local.documents import Documents, ranges
from vera.store.local.scores import ArrayScores
from vera.store.local.snapshot import LocalSnapshot
from vera.store.protocols import FileFilter, idf

MAX_REMEMBERED_FREQUENCIES = 20_000


class LocalTextIndex:
    def __init__(self, snapshot: LocalSnapshot, unit: int) -> None:
        self._snapshot = snapshot
        self._documents = snapshot.cached(Documents, unit)
        self._frequencies = snapshot.cached(_frequencies, unit)
        self.count = self._documents.count

    def frequency(self, field: str, term: str) -> int:
        if (known := self._frequencies.get((field, term))) is None:
            if len(self._frequencies) > MAX_REMEMBERED_FREQUENCIES:
                self._frequencies.clear()
            known = self._frequencies[field, term] = len(self._documents.postings(self._snapshot, field, term)[0])
        return known

    def search(self, field: str, weights: Mapping[str, float], k1: float = 1.2, b: float = 0.75) -> "_Bm25Scores":
        scores = np.zeros(self._documents.total, np.float32)
        lists = [self._documents.postings(self._snapshot, field, term) for term in weights]
        sizes = [len(documents) for documents, _ in lists]
        if any(sizes):  # all terms in one pass: on a small index, numpy's calls cost more than their work
            documents = np.concatenate([documents for documents, _ in lists])
            parts = np.concatenate([counts for _, counts in lists], dtype=np.float32)
            parts /= parts + self._damping(field, documents, k1, b)
            weighted = zip(weights.values(), sizes, strict=True)
            factors = [weight * idf(size, self.count) * (k1 + 1) for weight, size in weighted]
            parts *= np.array(factors, np.float32).repeat(sizes)
            np.add.at(scores, documents, parts)
        return _Bm25Scores(self._snapshot, self._documents, scores)

    def _damping(self, field: str, documents: NDArray[np.intp], k1: float, b: float) -> NDArray[np.float32] | float:
        """For each document, the count at which a term earns half of what it can."""
        if not k1 * b:
            return k1
        lengths, mean_length = self._snapshot.cached(_lengths, self._documents, field)
        return lengths[documents] * np.float32(k1 * b / mean_length) + np.float32(k1 * (1 - b))


@dataclass
class _Bm25Scores(ArrayScores):
    scores: NDArray[np.float32]

    def of_all(self, among: FileFilter) -> NDArray[np.float32]:
        return self.scores

    def of_some(self, places: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.float32]:
        return np.asarray(self.scores[self.documents.starts[places] + offsets])


def _frequencies(snapshot: LocalSnapshot, unit: int) -> dict[tuple[str, str], int]:
    return {}


def _lengths(snapshot: LocalSnapshot, documents: Documents, field: str) -> tuple[NDArray[np.float32], float]:
    """Each document's, and the mean of the live ones."""
    lengths, is_gone = documents.lengths(snapshot, field), ~documents.live_files
    gone = lengths[ranges(documents.starts[:-1][is_gone], documents.sizes[is_gone])]
    return lengths, max(1, float(lengths.sum(dtype=np.float64) - gone.sum(dtype=np.float64))) / documents.count
