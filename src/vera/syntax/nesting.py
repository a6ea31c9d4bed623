"""Which spans hold an offset."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable
from operator import itemgetter
from typing import TypeVar

T = TypeVar("T")
Key = TypeVar("Key")


class Nesting:
    """Spans that nest or stand apart, to look up by an offset inside them."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        self._spans = sorted(set(spans), key=lambda span: (span[0], -span[1]))
        self._parents: list[int] = []
        for index, (start, _) in enumerate(self._spans):
            self._parents.append(self._enclosing(index - 1, start))

    def around(self, offset: int) -> list[tuple[int, int]]:
        """The spans that hold an offset, innermost first."""
        found = []
        index = bisect_right(self._spans, offset, key=itemgetter(0)) - 1
        while (index := self._enclosing(index, offset)) >= 0:
            found.append(self._spans[index])
            index = self._parents[index]
        return found

    def innermost(self, offset: int) -> tuple[int, int]:
        """The smallest span that holds an offset, or (0, 0)."""
        index = self._enclosing(bisect_right(self._spans, offset, key=itemgetter(0)) - 1, offset)
        return self._spans[index] if index >= 0 else (0, 0)

    def _enclosing(self, index: int, offset: int) -> int:
        while index >= 0 and self._spans[index][1] <= offset:
            index = self._parents[index]
        return index


def grouped(items: Iterable[T], key: Callable[[T], Key]) -> dict[Key, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
