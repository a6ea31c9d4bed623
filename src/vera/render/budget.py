"""Keep text within the output budget."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")

MIN_HIT_CHARS = 4
CUT_MARK = "\n… (cut to fit the output budget)"


def as_many_as_fit(hits: Sequence[T], budget: int, render: Callable[[Sequence[T]], str]) -> tuple[str, int]:
    """The text of the first hits, and how many those are."""
    most = min(len(hits), budget // MIN_HIT_CHARS)
    if len(text := render(hits[:most])) <= budget:
        return text, most
    count = largest_count(most, lambda count: len(render(hits[:count])) <= budget)
    return render(hits[:count]), count


def largest_count(most: int, fits: Callable[[int], bool]) -> int:
    """Up to `most`, and 1 even if that does not fit."""
    too_large = bisect_left(range(most, 1, -1), True, key=fits)
    return max(1, most - too_large)


def fitted(text: str, budget: int) -> str:
    """Whole lines from the top, for text that has no hits to shorten."""
    return text if len(text) <= budget else text[: max(0, budget - len(CUT_MARK))].rpartition("\n")[0] + CUT_MARK
