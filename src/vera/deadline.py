"""The one token by which a call's work is stopped. Every loop that grows with the repository consults it."""

import math
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

# After the deadline, the time left to put a partial answer together.
GRACE_SECONDS = 2.0

T = TypeVar("T")


class Stopped(Exception):
    """Nobody waits for the answer any more. It is no `VeraError`, so that no fallback mistakes it for a failure."""


class Deadline:
    def __init__(self, seconds: float = math.inf) -> None:
        self.at = time.monotonic() + seconds
        self.is_cancelled = False

    @property
    def remaining(self) -> float:
        return max(0.0, self.at - time.monotonic())

    def shorten(self, seconds: float) -> None:
        self.at = min(self.at, time.monotonic() + seconds)

    def cancel(self) -> None:
        """Safe to call from another thread."""
        self.is_cancelled = True

    def has_passed(self) -> bool:
        """Whether to answer now with what has been found. Raises as `check` does."""
        self.check()
        return time.monotonic() >= self.at

    def check(self) -> None:
        """For work that has no partial result."""
        if self.is_cancelled or time.monotonic() > self.at + GRACE_SECONDS:
            raise Stopped

    def checked(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.check()
            yield item
