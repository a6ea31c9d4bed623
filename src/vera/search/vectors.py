"""How near a query's vector is to those of files and chunks."""

import numpy as np
from numpy.typing import NDArray

from vera.search.corpus import Column, Corpus, Matches

# Cosines of a handful of rows say little about their spread.
MIN_SPREAD = 0.05


class Similarity:
    def __init__(self, corpus: Corpus, model_key: str, vector: NDArray[np.float32], exhaustive: bool) -> None:
        cosines = [view.snapshot.cosines(model_key, vector, exhaustive=exhaustive) for view in corpus.views]
        self.files = Matches(corpus, [each.files for each in cosines])
        self.chunks = Matches(corpus, [each.chunks for each in cosines])
        sample = np.concatenate([each.sample for each in cosines])
        self.is_usable = bool(sample.any())
        self._mean = float(sample.mean()) if self.is_usable else 0.0
        self._spread = max(float(sample.std()), MIN_SPREAD) if self.is_usable else 1.0

    def standardised(self, cosines: Column) -> Column:
        """In standard deviations above the query's mean, so that weights carry over between models.

        A file that still lacks its vectors is at the mean.
        """
        return np.nan_to_num((cosines - self._mean) / self._spread)
