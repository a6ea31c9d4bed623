"""The one keyword scorer. Its statistics count live documents only, so an updated index scores as a fresh one does."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vera.store.local.documents import Documents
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
            parts /= parts + self._snapshot.cached(_damping, self._documents, field, k1, b)[documents]
            weighted = zip(weights.values(), sizes, strict=True)
            factors = [weight * idf(size, self.count) * (k1 + 1) for weight, size in weighted]
            parts *= np.array(factors, np.float32).repeat(sizes)
            np.add.at(scores, documents, parts)
        return _Bm25Scores(self._snapshot, self._documents, scores)


@dataclass
class _Bm25Scores(ArrayScores):
    scores: NDArray[np.float32]

    def of_all(self, among: FileFilter) -> NDArray[np.float32]:
        return self.scores

    def of_some(self, places: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.float32]:
        return np.asarray(self.scores[self.documents.starts[places] + offsets])


def _frequencies(snapshot: LocalSnapshot, unit: int) -> dict[tuple[str, str], int]:
    return {}


def _damping(snapshot: LocalSnapshot, documents: Documents, field: str, k1: float, b: float) -> NDArray[np.float32]:
    """For each document, the count at which a term earns half of what it can."""
    damping = documents.lengths(snapshot, field)
    mean_length = max(1, damping.sum(dtype=np.float64, where=documents.alive)) / documents.count
    damping *= np.float32(k1 * b / mean_length)
    damping += np.float32(k1 * (1 - b))
    return damping
