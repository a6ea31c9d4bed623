"""Apply the working tree's changes to the index. Builds and updates both take this path."""

import time
from collections.abc import Callable, Mapping
from contextlib import closing
from pathlib import Path

from vera.indexing.changes import Changes
from vera.indexing.jobs import plan_jobs
from vera.indexing.pool import WorkerPool
from vera.indexing.recent_texts import RecentTexts
from vera.store.index import Index
from vera.store.writer import Writer

SECONDS_BETWEEN_PUBLISHING = 7  # a first call over MCP waits a little longer than this


def apply_changes(
    index: Index,
    epoch: Path,
    changes: Changes,
    pool: WorkerPool,
    extensions: Mapping[str, str],
    go_on: Callable[[int, int], bool],
) -> RecentTexts:
    """Needs the lock. A long build publishes as it goes, so that it can answer early and resume after a kill.

    `go_on` hears of the progress, and can end the work early. What is done by then is kept.
    """
    count, jobs = len(changes.to_read), plan_jobs(index.root, changes.to_read, extensions)
    texts = RecentTexts()
    started = published = time.monotonic()
    with closing(Writer(index, epoch, count)) as writer, closing(pool.read(jobs)) as readings:
        for path, stamp in changes.touched.items():
            writer.restamp(path, stamp)
        for path in changes.removed:
            writer.remove(path)
        for done, reading in enumerate(readings, 1):
            writer.put(reading)
            texts.keep(reading)
            if not go_on(done, count):
                break
            now = time.monotonic()
            if now - published > max(SECONDS_BETWEEN_PUBLISHING, (published - started) / 4):
                writer.publish()
                published = now
        writer.publish()
    return texts
