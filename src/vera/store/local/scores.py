"""`Scores` for keywords and vectors alike: filtering, choosing the best, and breaking ties."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vera.records import FileEntry
from vera.store.local.documents import Documents, ranges
from vera.store.local.snapshot import LocalSnapshot
from vera.store.protocols import FileFilter, Scored
from vera.store.term_counts import CHUNKS


@dataclass
class ArrayScores(ABC):
    snapshot: LocalSnapshot
    documents: Documents

    @abstractmethod
    def of_all(self, among: FileFilter) -> NDArray[np.float32]:
        """A score for every document. Those that cannot be among the best may be zero."""

    @abstractmethod
    def of_some(self, places: NDArray[np.intp], offsets: NDArray[np.intp]) -> NDArray[np.float32]:
        """Of the documents at these offsets in these files."""

    def best(self, limit: int, among: FileFilter, kinds: Collection[str] = ()) -> list[Scored]:
        documents, scores = self.documents, self.of_all(among)
        found = np.flatnonzero(self._admitted(scores > 0, among, kinds))
        if len(found) > limit > 0:  # all that tie with the last are kept, for their paths to decide
            values = scores[found]
            found = found[values >= np.partition(values, -limit)[-limit]]
        places = documents.starts.searchsorted(found, "right") - 1
        distinct, numbers = np.unique(places, return_inverse=True)
        files = list(self.snapshot.entries(documents.file_ids[distinct].tolist()).values())
        # Python sorts only the files: a common word can tie in a hundred thousand chunks.
        path_ranks = np.argsort(sorted(range(len(files)), key=lambda number: files[number].path))
        chunks, values = found - documents.starts[places], scores[found]
        kept = np.lexsort((chunks, path_ranks[numbers], -values))[:limit]
        best_files = map(files.__getitem__, numbers[kept].tolist())
        return list(map(Scored, best_files, chunks[kept].tolist(), values[kept].tolist()))

    def of(self, files: Sequence[FileEntry]) -> list[list[float]]:
        places = self.documents.places(files)
        scores = self.of_some(*self.expand(places)).tolist()
        return [scores[start:end] for start, end in pairwise([0, *self.documents.sizes[places].cumsum().tolist()])]

    def at(self, places: Sequence[tuple[FileEntry, int]]) -> list[float]:
        offsets = np.array([chunk for _, chunk in places], np.intp) * (self.documents.unit == CHUNKS)
        scores: list[float] = self.of_some(self.documents.places(file for file, _ in places), offsets).tolist()
        return scores

    def expand(self, places: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The places and offsets of all these files' documents."""
        sizes = self.documents.sizes[places]
        return places.repeat(sizes), ranges(0, sizes)

    def _admitted(self, wanted: NDArray[np.bool_], among: FileFilter, kinds: Collection[str]) -> NDArray[np.bool_]:
        documents = self.documents
        if not (files := documents.admitted_files(self.snapshot, among)).all():
            wanted &= files.repeat(documents.sizes)
        if kinds and documents.unit == CHUNKS:
            has_kind = np.zeros_like(wanted)
            for kind in kinds:
                has_kind[documents.postings(self.snapshot, "kinds", kind)[0]] = True
            wanted &= has_kind
        return wanted
