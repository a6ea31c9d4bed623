"""The one token by which a call's work is stopped. Every loop that grows with the repository consults it."""

import math
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import TypeVar

# After the deadline, the time left to put a partial answer together.
GRACE_SECONDS = 2.0
# What one file may take of a call: so many seconds, and so much of its time.
MAX_FILE_SECONDS, MAX_FILE_SHARE = 15.0, 1 / 3

T = TypeVar("T")


class Stopped(Exception):
    """Nobody waits for the answer any more. It is no `VeraError`, so that no fallback mistakes it for a failure."""


class Deadline:
    def __init__(self, seconds: float = math.inf) -> None:
        self.at = time.monotonic() + seconds
        self.is_cancelled = False
        self.ran_out = False  # and so something was left undone
        self.slow_files: list[str] = []  # that took their share of the time, and were not read to the end
        self._gathering_until: float | None = None
        share = min(MAX_FILE_SECONDS, MAX_FILE_SHARE * seconds)
        self._seconds_left: dict[str, float] = defaultdict(lambda: share)

    @property
    def is_partial(self) -> bool:
        return self.ran_out or bool(self.slow_files)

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

    def stops_work(self) -> bool:
        """As `has_passed`, for a caller that then leaves something undone. The answer is marked as partial."""
        self.ran_out |= self.has_passed()
        return self.ran_out

    def check(self) -> None:
        """For work that has no partial result."""
        if self.is_cancelled or time.monotonic() > (self._gathering_until or self.at + GRACE_SECONDS):
            raise Stopped

    def in_time(self, items: Iterable[T]) -> Iterator[T]:
        """Those that there is time for, where each takes little."""
        return takewhile(lambda _: not self.stops_work(), items)

    def gather(self, items: Iterable[T], path: str = "") -> list[T]:
        """What a lazy iterable yields until the time is up, or until the file that it reads has had its share."""
        found: list[T] = []
        if path in self.slow_files:
            return found
        outer, started = self._gathering_until, time.monotonic()
        own = started + self._seconds_left[path] if path else math.inf
        self._gathering_until = min(own, outer or self.at)
        try:
            self.check()
            found.extend(items)
        except Stopped:
            now = time.monotonic()
            if self.is_cancelled or (outer and outer < now < self.at):
                raise
            if now >= self.at:
                self.ran_out = True
            else:
                self.slow_files.append(path)
        finally:
            self._gathering_until = outer
            self._seconds_left[path] -= time.monotonic() - started
        return found

    def checked(self, items: Iterable[T]) -> Iterator[T]:
        for item in items:
            self.check()
            yield item
