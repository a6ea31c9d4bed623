"""Turn labelled queries into examples to fit on: each query's candidates, with their signals and their lines."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from benchmarks.fit.softmax import Choice
from benchmarks.quality import labels
from benchmarks.quality.metrics import Hit, shows_change, shows_function
from vera.models.embedder import Embedder
from vera.search.candidates import Candidates
from vera.search.corpus import Corpus
from vera.search.query import read_query
from vera.search.ranking import is_sentence, uses_vectors
from vera.search.signals import SIGNALS
from vera.store.protocols import Near
from vera.store.view import View

# How much a query counts in the fit of each group of weights, by its suite or, for a topic, by its style.
IMPORTANCE = {
    "chunk": {"functions": 2, "apps": 1, "written": 1, "mined": 0.3, "reports": 1},
    "file": {"functions": 0.01, "apps": 0.01, "written": 0.01, "reports": 1, "component": 1, "topics": 0.1},
    # A topic that is taken for a function loses far more than a function that is taken for a topic.
    "file_odds": {"functions": 1, "apps": 1, "written": 1, "component": 10, "topics": 5},
}
OTHER_WORDING = 0.2  # of keywords in the fit for sentences, and the reverse


@dataclass(frozen=True)
class Example:
    suite: str
    repo: str
    kind: str  # of the query, as Vera reads it
    is_sentence: bool
    query: labels.Query
    hits: list[Hit]
    signals: dict[str, NDArray[np.float32]]

    def choices(self, group: str) -> Iterator[Choice]:
        """In the group for files, a label is met by its file's best chunk."""
        importance, answers = IMPORTANCE[group.removesuffix("_of_sentence")], self.query.labels
        if not (weight := importance.get(self.query.kind, importance.get(self.suite))):
            return
        if group == "file_odds":  # a choice between a file and a function
            signals = {name: np.array([column[0], 0], np.float32) for name, column in self.signals.items()}
            yield Choice(self.repo, signals, np.array([self.suite == "topics", self.suite != "topics"]), weight)
        elif group == "file":
            paths, files = np.unique([hit.path for hit in self.hits], return_inverse=True)
            for label in answers:
                share = label.grade**2 / sum(each.grade**2 for each in answers)
                yield Choice(self.repo, self.signals, (paths == label.path)[files], weight * share, files)
        else:
            shows = shows_change if self.suite == "mined" else shows_function
            weight *= 1 if self.is_sentence == (group == "chunk_of_sentence") else OTHER_WORDING
            yield Choice(self.repo, self.signals, np.array([shows(hit, answers) for hit in self.hits]), weight)


def examples_of(views: Sequence[View], asked: labels.Corpus, embedder: Embedder) -> Iterator[Example]:
    for query in asked.queries:
        corpus = Corpus(views)
        read, near = read_query(query.text, "", corpus), None
        if uses_vectors(read.kind):
            near = Near(embedder.key, embedder.embed_queries([read.text], math.inf)[0])
        candidates = Candidates(corpus, read, near)
        if candidates.places:
            paths = (place.file.path for place in candidates.places)
            hits = [Hit(path, start, end) for path, (start, end, _) in zip(paths, candidates.extents, strict=True)]
            signals = {name: signal(candidates).astype(np.float32) for name, signal in SIGNALS.items()}
            yield Example(asked.suite, asked.repo, read.kind, is_sentence(read), query, hits, signals)
