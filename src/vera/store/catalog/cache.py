"""What this process has read from the catalog. No key ever changes its meaning, so nothing here goes stale."""

import threading
from collections.abc import Hashable
from operator import itemgetter
from typing import Any

from cachetools import LRUCache

MAX_BYTES = 400_000_000

_guard = threading.Lock()
_entries: LRUCache[Hashable, tuple[Any, int]] = LRUCache(MAX_BYTES, getsizeof=itemgetter(1))


def recall(key: Hashable) -> Any:
    with _guard:
        return _entries.get(key, (None,))[0]


def keep(key: Hashable, value: object, size: int) -> None:
    with _guard:
        _entries[key] = value, min(size, MAX_BYTES // 2)


def clear() -> None:
    with _guard:
        _entries.clear()
