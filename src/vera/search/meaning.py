"""How near a query's vector is to those of files and chunks.

Scores count standard deviations above the query's mean cosine, so that weights carry over between models.
"""

import numpy as np
from numpy.typing import NDArray

from vera.search.corpus import Corpus

# Cosines of a handful of rows say little about their spread.
MIN_SPREAD = 0.05


class Meaning:
    def __init__(self, corpus: Corpus, model_key: str, vector: NDArray[np.float32], exhaustive: bool) -> None:
        self._corpus = corpus
        self._cosines = [view.snapshot.cosines(model_key, vector, exhaustive=exhaustive) for view in corpus.views]
        sample = np.concatenate([each.sample for each in self._cosines])
        self.is_usable = bool(sample.any())
        self._mean = float(sample.mean()) if self.is_usable else 0.0
        self._spread = max(float(sample.std()), MIN_SPREAD) if self.is_usable else 1.0

    def nearest_files(self, count: int) -> list[int]:
        """The files of the nearest rows that pass the filters."""
        found = [
            (-score, file.path, number, file)
            for number, (view, cosines) in enumerate(zip(self._corpus.views, self._cosines, strict=True))
            for file, _, score in (*cosines.files.best(count, view.filter), *cosines.chunks.best(count, view.filter))
        ]
        return list(dict.fromkeys(self._corpus.key(number, file) for *_, number, file in sorted(found)[:count]))

    def of_file(self, key: int) -> list[float]:
        """The file's own score, then one for each chunk. Zeros, until all its vectors are made."""
        cosines, files = self._cosines[self._corpus.number(key)], [self._corpus.file(key)]
        found = cosines.files.of(files)[0] + cosines.chunks.of(files)[0]
        return [(each - self._mean) / self._spread if each == each else 0.0 for each in found]
