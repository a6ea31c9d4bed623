"""Fit the weights on stored measures, and score each repository under weights that were fitted without it."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.fit.softmax import Choice, Fit, Weights
from vera.impact.ranking import Question, signal

PULL = 3.0
BASELINES = {
    "File names only": {"same_name": 1.0, "shared_path": 1.0},
    "Changed together before": {"together_this_era": 1.0},
}


class Case(NamedTuple):
    repo: str
    is_labelled: bool  # rather than mined
    signals: Mapping[str, NDArray[np.float32]]
    is_right: NDArray[np.bool_]
    right_count: int  # with those that are no candidates


def load_cases(work: Path, question: Question, names: Iterable[str]) -> list[Case]:
    """A mined commit that is labelled too counts once."""
    names = {*names, *(name for weights in BASELINES.values() for name in weights)}
    cases, seen = [], set()
    for file in (file for kind in ("labelled", "mined") for file in sorted(work.glob(f"{kind}/*/{question}-*.json"))):
        row = json.loads(file.read_bytes())
        if not row["right"] or row["commit"] in seen:
            continue
        seen.add(row["commit"])
        found = dict(sorted(row["candidates"].items()))
        signals = {name: np.array([signal(name, each) for each in found.values()], "f") for name in names}
        is_right = np.array([path in row["right"] for path in found], bool)
        kind, repo = file.parts[-3:-1]
        cases.append(Case(repo, kind == "labelled", signals, is_right, len(row["right"])))
    return cases


def fit_of(cases: Sequence[Case], start: Weights) -> Fit:
    return Fit([choice for case in cases for choice in _choices(case)], start, pull=PULL)


def held_out(fit: Fit, cases: Sequence[Case], left_out: Sequence[str] = ()) -> list[tuple[float, float, float]]:
    """Each case's scores, under weights fitted without its repository and without some signals."""
    weights = {repo: fit.without([repo], left_out) for repo in {case.repo for case in cases}}
    return [scored(case, weights[case.repo]) for case in cases]


def scored(case: Case, weights: Mapping[str, float]) -> tuple[float, float, float]:
    """Recall at 5 and at 10, and the reciprocal rank of the first right file."""
    scores = Choice(case.repo, case.signals, case.is_right).scores(weights)
    ranks = np.flatnonzero(case.is_right[np.argsort(-scores, kind="stable")]) + 1
    first = 1 / ranks[0] if len(ranks) else 0.0
    return (ranks <= 5).sum() / case.right_count, (ranks <= 10).sum() / case.right_count, first


def _choices(case: Case) -> Iterator[Choice]:
    """Recall wants every right file, so each must beat the wrong ones by itself."""
    for position in np.flatnonzero(case.is_right):
        kept = ~case.is_right
        kept[position] = True
        signals = {name: values[kept] for name, values in case.signals.items()}
        yield Choice(case.repo, signals, case.is_right[kept], 1 / case.right_count)
