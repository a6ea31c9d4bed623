"""Score ranked hits against labels. Pure functions."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from benchmarks.quality.labels import Label

HITS_SCORED = 10
FUNCTIONS_SCORED = 20
FILES_SCORED = 5
LINES_SCORED = 500
CHARACTERS_PER_TOKEN = 4
SHARED_LINES = 5
LONGEST_FUNCTION_HIT = 100
LONGEST_FIX_HIT = 199


class Hit(NamedTuple):
    """Lines are 1-based and inclusive. `characters` is the length of the text returned."""

    path: str
    start: int
    end: int
    characters: int = 0

    @property
    def lines(self) -> int:
        return self.end - self.start + 1


def matches(hit: Hit, label: Label) -> bool:
    if hit.path != label.path:
        return False
    return not label.ranges or any(hit.start <= end and start <= hit.end for start, end in label.ranges)


def is_relevant(hit: Hit, labels: Iterable[Label]) -> bool:
    return any(matches(hit, label) for label in labels)


def shows_function(hit: Hit, labels: Iterable[Label]) -> bool:
    """It shares five lines with an answer, or all of the shorter one, and is not much longer than a function."""
    answers = (Hit(label.path, *lines) for label in labels for lines in label.ranges if label.path == hit.path)
    return any(
        min(hit.end, answer.end) - max(hit.start, answer.start) + 1 >= min(SHARED_LINES, hit.lines, answer.lines)
        and hit.lines <= max(LONGEST_FUNCTION_HIT, 2 * answer.lines)
        for answer in answers
    )


def shows_change(hit: Hit, labels: Iterable[Label]) -> bool:
    return hit.lines <= LONGEST_FIX_HIT and is_relevant(hit, labels)


def ndcg(hits: Sequence[Hit], labels: Sequence[Label], depth: int = HITS_SCORED) -> float:
    """A hit earns the grade of the best label it matches, and each label pays once."""
    unpaid = sorted(labels, key=lambda label: -label.grade)
    ideal = _discounted_sum(label.grade for label in unpaid[:depth])
    gains = []
    for hit in hits[:depth]:
        paying = next((label for label in unpaid if matches(hit, label)), None)
        gains.append(paying.grade if paying else 0)
        if paying:
            unpaid.remove(paying)
    return _discounted_sum(gains) / ideal if ideal else 0.0


def distinct_files(hits: Iterable[Hit]) -> list[str]:
    return list(dict.fromkeys(hit.path for hit in hits))


def first_file_is_relevant(hits: Sequence[Hit], labels: Sequence[Label]) -> bool:
    """Acc@1."""
    return bool(hits) and any(label.path == hits[0].path for label in labels)


def all_files_found(hits: Sequence[Hit], labels: Sequence[Label], files: int = FILES_SCORED) -> bool:
    """Acc@5: every labelled file is among the first distinct files."""
    return {label.path for label in labels} <= set(distinct_files(hits)[:files])


def line_found(hits: Sequence[Hit], labels: Sequence[Label], budget: int = LINES_SCORED) -> bool:
    """Line@500: a labelled line is among the first lines returned. The last hit is cut short."""
    for hit in hits:
        if budget <= 0:
            break
        if is_relevant(hit._replace(end=min(hit.end, hit.start + budget - 1)), labels):
            return True
        budget -= hit.lines
    return False


def tokens_until_relevant(hits: Sequence[Hit], labels: Sequence[Label]) -> float:
    """What is read up to the end of the first relevant hit. A miss pays for all scored hits."""
    characters = 0
    for hit in hits[:HITS_SCORED]:
        characters += len(hit.path) + hit.characters
        if is_relevant(hit, labels):
            break
    return characters / CHARACTERS_PER_TOKEN


def bootstrap_interval(values: Sequence[float], resamples: int = 5000) -> tuple[float, float]:
    """The 95% percentile interval of the mean. Seeded, so that a report can be repeated."""
    means = np.random.default_rng(0).choice(values, (resamples, len(values))).mean(axis=1)
    low, high = np.percentile(means, [2.5, 97.5])
    return float(low), float(high)


def _discounted_sum(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, start=1))
