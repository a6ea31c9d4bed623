"""Nearest files and chunks of a published repository. The vectors are scanned here, so OpenSearch needs no plugin."""

from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from vera.store.local.cosines import NEAREST_FILES, SAMPLED_ROWS, _cosines
from vera.store.local.documents import Documents, ranges
from vera.store.local.scores import ArrayScores
from vera.store.local.vectors import quantised
from vera.store.protocols import Cosines, FileFilter
from vera.store.term_counts import CHUNKS, FILES

if TYPE_CHECKING:
    from vera.store.catalog.snapshot import CatalogSnapshot

MAX_SCANNED_CHUNKS = 100_000  # with more, only the chunks of the nearest files are fetched
SAMPLED_FILES = 60


def cosines(snapshot: "CatalogSnapshot", model_key: str, vector: NDArray[np.float32], exhaustive: bool) -> Cosines:
    query = quantised(vector[None]) if model_key == snapshot.manifest.model_key else None
    files = _CosineScores(snapshot, FILES, query)
    chunks = _CosineScores(snapshot, CHUNKS, query)
    places = np.flatnonzero(files.documents.live_files)
    if not exhaustive and chunks.documents.count > MAX_SCANNED_CHUNKS:
        chunks.narrowed_by = files
    files.score(places)
    if chunks.narrowed_by:
        places = places[files.documents.file_digests[places].argsort()[:SAMPLED_FILES]]
    # Every n-th vector of each file, its own first, from one that its content picks: the local store's sample.
    sizes = 1 + chunks.documents.sizes[places]
    step = max(1, int(sizes.sum()) // SAMPLED_ROWS)
    skipped = files.documents.file_digests[places] % step
    counts = (sizes - skipped + step - 1) // step
    places, rows = places.repeat(counts), skipped.repeat(counts) + step * ranges(0, counts)
    parts = files.of_some(places[rows == 0], rows[rows == 0]), chunks.of_some(places[rows > 0], rows[rows > 0] - 1)
    sample = np.concatenate(parts)
    return Cosines(files, chunks, np.sort(sample[~np.isnan(sample)]))


class _CosineScores(ArrayScores):
    """With no `query`, the repository has another model's vectors or none, and every score is NaN."""

    def __init__(self, snapshot: "CatalogSnapshot", unit: int, query: NDArray[np.int8] | None) -> None:
        super().__init__(cast(Any, snapshot), snapshot.cached(cast(Any, Documents), unit))
        self.narrowed_by: _CosineScores | None = None
        self._published, self._query = snapshot, query
        self._scores = np.full(self.documents.total, np.nan, np.float32)
        self._is_scored = ~self.documents.live_files

    def of_all(self, among: FileFilter) -> NDArray[np.float32]:
        documents = self.documents
        if not self.narrowed_by:
            self.score(np.arange(len(documents.sizes)))
            return self._scores
        places = documents.places(each.file for each in self.narrowed_by.best(NEAREST_FILES, among))
        places, offsets = self.expand(places)
        scores = np.zeros_like(self._scores)
        scores[documents.starts[places] + offsets] = self.of_some(places, offsets)
        return scores

    def of_some(self, places: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.float32]:
        self.score(places)
        return np.asarray(self._scores[self.documents.starts[places] + offsets])

    def score(self, places: NDArray[np.intp]) -> None:
        """Work out the scores in these files."""
        places = np.unique(places[~self._is_scored[places]])
        if self._query is None or not len(places):
            return
        column, first, vectors = "chunk_vectors" if self.documents.unit == CHUNKS else "file_vectors", 0, []
        for segment in self._published.revision.segments:
            own = places[(places >= first) & (places < first + len(segment.entries))]
            vectors += segment.read(self._published.connection, column, (own - first).tolist())
            first += len(segment.entries)
        rows = np.frombuffer(b"".join(vectors), np.int8).reshape(-1, self._query.shape[1])
        self._scores[ranges(self.documents.starts[places], self.documents.sizes[places])] = _cosines(self._query, rows)
        self._is_scored[places] = True
