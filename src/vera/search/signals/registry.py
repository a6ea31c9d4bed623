"""Signals by name. Each is worked out once for a query, however many others build on it."""

from collections.abc import Callable, Sequence

import numpy as np

from vera.search.candidates import Candidates
from vera.search.corpus import Column

Values = Sequence[float] | Column
Signal = Callable[[Candidates], Column]
SIGNALS: dict[str, Signal] = {}


def signal(function: Callable[[Candidates], Values]) -> Signal:
    """Register a function that gives a number for each candidate."""
    name = function.__name__

    def remembered(candidates: Candidates) -> Column:
        if name not in candidates.columns:
            candidates.columns[name] = np.asarray(function(candidates), np.float64)
        return candidates.columns[name]

    SIGNALS[name] = remembered
    return remembered


def file_signal(function: Callable[[Candidates], Values]) -> Signal:
    """Register a function that gives a number for each of the candidates' files. Their chunks share it."""

    def for_chunks(candidates: Candidates) -> Column:
        return np.asarray(function(candidates), np.float64)[candidates.file_rows]

    for_chunks.__name__ = function.__name__
    return signal(for_chunks)


def query_signal(function: Callable[[Candidates], float]) -> Signal:
    """Register a function that gives one number for the whole query."""

    def for_chunks(candidates: Candidates) -> Column:
        return np.full(len(candidates.places), function(candidates), np.float64)

    for_chunks.__name__ = function.__name__
    return signal(for_chunks)
