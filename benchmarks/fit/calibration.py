"""Fit the numbers that turn scores into chances, by maximum likelihood."""

import json
from collections.abc import Callable, Collection, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from benchmarks.answers.questions import with_foreign_questions
from benchmarks.opening import opened
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.labels import Query
from benchmarks.quality.metrics import Hit, shows_function
from vera import Vera
from vera.search import confidence, search


class Observation(NamedTuple):
    stage: str
    hit_evidence: list[dict[str, float]]
    is_right: np.ndarray
    miss_evidence: dict[str, float]
    is_foreign: bool  # a question about another repository, which stands for one without an answer


def calibrate(checkouts: Checkouts, model: str, indexes: Path) -> None:
    """Store them in the package. The applications stay out of it, so that they test it."""
    observations = []
    for corpus, each in product(with_foreign_questions("functions"), ("none", model)):
        with opened(checkouts.check_out(corpus), each, indexes) as vera:
            observations += (seen for query in corpus.queries for seen in observe(vera, query))
    confidence.CALIBRATION_FILE.write_text(json.dumps(fit(observations), indent=2) + "\n", encoding="utf-8")
    confidence.calibration.cache_clear()


def observe(vera: Vera, query: Query) -> list[Observation]:
    """A query without labels is a foreign one."""
    seen, shortlist = [], search.shortlist

    def record(hits, queries, best, arguments):
        if best and queries[0].kind == "question":
            is_right = [shows_function(Hit(each.file.path, each.start, each.end), query.labels) for each in best]
            evidence = list(map(confidence.hit_evidence, best)), np.array(is_right), confidence.miss_evidence(best)
            seen.append(Observation(confidence.stage_of(best), *evidence, is_foreign=not query.labels))
        return shortlist(hits, queries, best, arguments)

    with patch.object(search, "shortlist", record):
        vera.search_code(query.text)
    return seen


def fit(observations: Sequence[Observation]) -> confidence.Calibration:
    stages = sorted({each.stage for each in observations})
    by_stage = {stage: [each for each in observations if each.stage == stage] for stage in stages}
    return {stage: {"hit": _hit_weights(own), "miss": _miss_weights(own)} for stage, own in by_stage.items()}


def _hit_weights(observations: Sequence[Observation]) -> dict[str, float]:
    """Tell the right hits from the others."""
    found = [(_matrix(each.hit_evidence), each.is_right) for each in observations if each.is_right.any()]

    def loss(weights: np.ndarray) -> float:
        return sum(logsumexp(rows @ weights) - logsumexp(rows[is_right] @ weights) for rows, is_right in found)

    return _best(loss, observations[0].hit_evidence[0])


def _miss_weights(observations: Sequence[Observation]) -> dict[str, float]:
    """Tell foreign questions from those whose answer is among the first hits."""
    used = [
        each for each in observations if each.is_foreign or each.is_right[: confidence.HITS_JUDGED_FOR_A_MISS].any()
    ]
    rows, is_foreign = _matrix([each.miss_evidence for each in used]), np.array([each.is_foreign for each in used])

    def loss(weights: np.ndarray) -> float:
        return float(np.sum(np.logaddexp(0, rows @ weights) - is_foreign * (rows @ weights)))

    return _best(loss, used[0].miss_evidence)


def _matrix(evidence: Sequence[dict[str, float]]) -> np.ndarray:
    return np.array([list(each.values()) for each in evidence])


def _best(loss: Callable[[np.ndarray], float], names: Collection[str]) -> dict[str, float]:
    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(2).tolist(), strict=True))
