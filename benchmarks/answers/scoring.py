"""Score an answer's text against labels. Pure functions."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.quality.labels import Label
from benchmarks.quality.metrics import Hit, is_relevant, shows_function

MIN_COUNTED_CHARS = 9
ENOUGH_LINES = 20


def places_in(text: str, labels: Sequence[Label]) -> list[Hit]:
    """Each `path:start-end` of a labelled file."""
    return [
        Hit(label.path, int(start), int(end))
        for label in labels
        for start, end in re.findall(rf"(?<![\w/.-]){re.escape(label.path)}:(\d+)-(\d+)", text)
    ]


def names(text: str, labels: Sequence[Label]) -> bool:
    return any(shows_function(place, labels) for place in places_in(text, labels))


def shows(text: str, labels: Sequence[Label], root: Path) -> bool:
    """It names a labelled function, and holds half of its lines or twenty of them."""
    for label in (label for label in labels if names(text, [label])):
        ((start, end),) = label.ranges
        source = (root / label.path).read_text(encoding="utf-8", errors="replace").split("\n")
        lines = [line for line in map(str.strip, source[start - 1 : end]) if len(line) >= MIN_COUNTED_CHARS]
        if sum(line in text for line in lines) >= min(ENOUGH_LINES, len(lines) / 2):
            return True
    return False


def share_named(text: str, labels: Sequence[Label]) -> float:
    """Of the labelled files, those in which the text has a place. Where a label has lines, it must hold one."""
    return sum(any(is_relevant(place, [label]) for place in places_in(text, [label])) for label in labels) / len(labels)
