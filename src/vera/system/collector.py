"""Python's garbage collector, which would take half of a call that builds many syntax trees."""

import gc
import threading
from collections.abc import Iterator
from contextlib import contextmanager

OBJECTS_BETWEEN_COLLECTIONS = 100_000

_guard = threading.Lock()
_thresholds: list[tuple[int, ...]] = []  # one for each call that runs; the first is the process's own


@contextmanager
def collecting_seldom() -> Iterator[None]:
    with _guard:
        _thresholds.append(own := gc.get_threshold())
        gc.set_threshold(own[0] and max(own[0], OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        with _guard:
            gc.set_threshold(*_thresholds.pop())
