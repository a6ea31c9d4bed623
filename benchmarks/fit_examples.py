"""Turn labelled queries into examples to fit on: for each query, its candidates' signals and their gains."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

import numpy as np
from numpy.typing import NDArray

from benchmarks.quality import labels
from benchmarks.quality.metrics import Hit, matches
from vera.models.embedder import Embedder
from vera.search.corpus import Corpus
from vera.search.evidence import Evidence
from vera.search.file_signals import FILE_SIGNALS
from vera.search.meaning import Meaning
from vera.search.query import read_query
from vera.search.ranking import REGIONS_IN_PACKED_FILE, uses_vectors
from vera.search.regions import REGION_SIGNALS, Batch, FileRegions
from vera.store.view import View


@dataclass(frozen=True)
class Example:
    """One choice among files, or among the regions of one labelled file."""

    suite: str
    repo: str
    kind: str  # of the query
    group: str  # of the weights that it fits: "files", "regions" or "vectors"
    signals: dict[str, NDArray[np.float32]]
    gains: NDArray[np.float32]
    grades: tuple[int, ...]  # of all labels, found or not


def examples_of(views: Sequence[View], asked: labels.Corpus, embedder: Embedder | None) -> Iterator[Example]:
    for query in asked.queries:
        corpus = Corpus(views)
        read = read_query(query.text, "", corpus)
        evidence = Evidence(corpus, read, None)
        yield _file_example(evidence, asked, query, "files")
        if embedder and uses_vectors(read.kind):
            (vector,) = embedder.embed_queries([read.text], time.monotonic() + 60)
            meaning = Meaning(corpus, embedder.key, vector, exhaustive=False)
            yield _file_example(Evidence(corpus, read, meaning), asked, query, "vectors")
        if asked.suite == "issues":
            yield from _region_examples(evidence, asked, query)
            # Questions are labelled by file, so issues' titles stand in for them where lines are needed.
            title = read_query(query.text.strip().partition("\n")[0], "", corpus)
            yield from _region_examples(Evidence(corpus, title, None), asked, query)


def _file_example(evidence: Evidence, asked: labels.Corpus, query: labels.Query, group: str) -> Example:
    grades = {label.path: label.grade for label in sorted(query.labels, key=lambda label: label.grade)}
    gains = [grades.get(str(PurePosixPath(asked.folder, file.path)), 0) for file in evidence.files]
    signals = {name: _array(signal(evidence)) for name, signal in FILE_SIGNALS.items()}
    all_grades = tuple(label.grade for label in query.labels)
    return Example(asked.suite, asked.repo, evidence.query.kind, group, signals, _array(gains), all_grades)


def _region_examples(evidence: Evidence, asked: labels.Corpus, query: labels.Query) -> Iterator[Example]:
    for label in query.labels:
        for key in (key for key, file in zip(evidence.keys, evidence.files, strict=True) if file.path == label.path):
            file = FileRegions(Batch(evidence, [key]), key, REGIONS_IN_PACKED_FILE)
            gains = [matches(Hit(label.path, region.start, region.end), label) for region in file.regions]
            signals = {name: _array(signal(file)) for name, signal in REGION_SIGNALS.items()}
            grades = (1,) * max(1, sum(gains))
            yield Example(asked.suite, asked.repo, evidence.query.kind, "regions", signals, _array(gains), grades)


def _array(values: Sequence[float]) -> NDArray[np.float32]:
    return np.array(values, dtype=np.float32)
