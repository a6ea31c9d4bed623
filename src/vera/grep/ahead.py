"""Workers count the matching lines of a long search's last files, while the search itself starts from the first."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache, partial
from pathlib import Path

from vera.deadline import Deadline, Stopped
from vera.errors import VeraError
from vera.files.source import read_indexed
from vera.grep.matcher import LineMatcher
from vera.indexing.pool import WorkerPool
from vera.records import FileEntry
from vera.store.view import View
from vera.system.process import WorkerDied

BATCH_BYTES = 400_000
BATCH_SECONDS = 0.2
BYTES_WORTH_A_WORKER = 100_000_000  # that must start first

_matcher = lru_cache(maxsize=1)(LineMatcher)


@contextmanager
def counting_ahead(
    pool: WorkerPool | None, candidates: Sequence[tuple[View, FileEntry]], pattern: str, ignore_case: bool
) -> Iterator[dict[int, int]]:
    """The counts by position, as they come in. The search never waits for them."""
    counts: dict[int, int] = {}
    size = sum(file.size for _, file in candidates)
    helpers = pool.spare_count(starting=size // BYTES_WORTH_A_WORKER) if pool and size > 2 * BATCH_BYTES else 0
    pending = deque(enumerate(candidates) if helpers else ())

    def count(pool: WorkerPool) -> None:
        with suppress(WorkerDied):
            while batch := _last_batch(pending):
                counts.update(pool.call(partial(_count_lines, batch, pattern, ignore_case), BATCH_BYTES))
        pool.shrink(keep=1)

    for _ in range(helpers):
        threading.Thread(target=count, args=[pool], name="vera-grep", daemon=True).start()
    try:
        yield counts
    finally:
        pending.clear()


def _last_batch(pending: deque[tuple[int, tuple[View, FileEntry]]]) -> dict[int, tuple[Path, FileEntry]]:
    batch, size = {}, 0
    with suppress(IndexError):
        while size < BATCH_BYTES:
            position, (view, file) = pending.pop()
            batch[position] = view.snapshot.root, file
            size += file.size
    return batch


def _count_lines(batch: dict[int, tuple[Path, FileEntry]], pattern: str, ignore_case: bool) -> dict[int, int]:
    """A file that has changed, or that is slow to search, is left to the search itself."""
    matcher, deadline, counts = _matcher(pattern, ignore_case), Deadline(BATCH_SECONDS), {}
    with suppress(VeraError, Stopped):
        for position, (root, file) in batch.items():
            if (source := read_indexed(root, file)) is not None:
                starts = matcher.matching_lines(source, deadline)
                if deadline.has_passed():
                    break
                counts[position] = len(starts)
    return counts
