"""Turn labelled queries into examples to fit on: each query's candidates, with their signals and their lines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from benchmarks.fit.softmax import Choice
from benchmarks.quality import labels
from benchmarks.quality.metrics import Hit, is_relevant, shows_change, shows_function
from vera.models.embedder import Embedder
from vera.search.candidates import Candidates
from vera.search.corpus import Corpus
from vera.search.query import read_query
from vera.search.ranking import uses_vectors
from vera.search.signals import SIGNALS
from vera.search.vectors import Similarity
from vera.store.view import View

# How much a query of each suite counts in the fit of each group of weights.
IMPORTANCE = {
    "chunk": {"functions": 4, "written": 1.5, "fixes": 1, "mined": 0.1, "root": 0.02, "whole": 0.02, "issues": 2},
    "file": {"functions": 0.2, "written": 0.05, "fixes": 0.05, "mined": 0.01, "root": 1, "whole": 1, "issues": 2},
    "file_odds": {"functions": 1, "written": 0.5, "fixes": 0.5, "mined": 0, "root": 1, "whole": 1, "issues": 0},
}
_SHOWS_ANSWER = {"functions": shows_function, "written": shows_function, "fixes": shows_change, "mined": shows_change}


@dataclass(frozen=True)
class Example:
    suite: str
    repo: str
    kind: str  # of the query, as Vera reads it
    query: labels.Query
    hits: list[Hit]
    signals: dict[str, NDArray[np.float32]]

    def choices(self, group: str) -> Iterator[Choice]:
        """A label that names only a file is met by the file's best chunk."""
        weight, answers = IMPORTANCE[group][self.suite], self.query.labels
        wants_file = self.suite in ("root", "whole")
        if group == "file_odds":  # a choice between a file and a function
            signals = {name: np.array([column[0], 0], np.float32) for name, column in self.signals.items()}
            yield Choice(self.repo, signals, np.array([wants_file, not wants_file]), weight)
            return
        if group == "chunk" and not wants_file:
            shows = _SHOWS_ANSWER.get(self.suite, is_relevant)
            yield Choice(self.repo, self.signals, np.array([shows(hit, answers) for hit in self.hits]), weight)
            return
        paths, files = np.unique([hit.path for hit in self.hits], return_inverse=True)
        for label in answers:
            share = label.grade**2 / sum(each.grade**2 for each in answers)
            yield Choice(self.repo, self.signals, (paths == label.path)[files], weight * share, files)


def examples_of(views: Sequence[View], asked: labels.Corpus, embedder: Embedder | None) -> Iterator[Example]:
    for query in asked.queries:
        corpus = Corpus(views)
        read, similarity = read_query(query.text, "", corpus), None
        if embedder and uses_vectors(read.kind):
            (vector,) = embedder.embed_queries([read.text], math.inf)
            similarity = Similarity(corpus, embedder.key, vector, exhaustive=False)
        candidates = Candidates(corpus, read, similarity)
        if candidates.places:
            paths = (str(PurePosixPath(asked.folder, place.file.path)) for place in candidates.places)
            hits = [Hit(path, start, end) for path, (start, end, _) in zip(paths, candidates.extents, strict=True)]
            signals = {name: signal(candidates).astype(np.float32) for name, signal in SIGNALS.items()}
            yield Example(asked.suite, asked.repo, read.kind, query, hits, signals)
