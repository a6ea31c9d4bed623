"""A file's score is the weighted sum of its signals. Each signal is a function of one named measure."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Literal

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Question = Literal["tests", "related"]

SCALES: Mapping[str, Callable[[float], float]] = {
    "": float,
    "root": math.sqrt,
    "log": math.log1p,
}


def signal(name: str, measures: Mapping[str, float]) -> float:
    """A name such as `log commits` is a scale and a measure."""
    scale, _, measure = name.rpartition(" ")
    return SCALES[scale](measures.get(measure, 0.0))


def scores(question: Question, candidates: Iterable[Mapping[str, float]]) -> list[float]:
    parts = [(SCALES[scale], measure, weight) for (scale, _, measure), weight in _weights(question)]
    return [sum(weight * scale(each[name]) for scale, name, weight in parts if name in each) for each in candidates]


@cache
def _weights(question: Question) -> list[tuple[tuple[str, str, str], float]]:
    fitted = json.loads(WEIGHTS_FILE.read_bytes())[question]
    return [(name.rpartition(" "), weight) for name, weight in fitted.items()]
