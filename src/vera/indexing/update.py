"""Apply the working tree's changes to the index. Builds and updates both take this path."""

import logging
import time
from collections.abc import Callable, Iterable

from vera.indexing.changes import Changes
from vera.store.parsed_file import ParsedFile
from vera.store.protocols import Writer

log = logging.getLogger(__name__)

SECONDS_BETWEEN_COMMITS = 0.8  # at first. They grow with the time that the build has taken


def apply_changes(
    writer: Writer,
    changes: Changes,
    files: Iterable[ParsedFile | None],
    go_on: Callable[[int, int], bool],
    on_partial_commit: Callable[[], None],
) -> None:
    """A build commits as it goes, so that it can embed meanwhile, answer early and resume after a kill.

    `go_on` hears of the progress, and can end the work early; what is done is kept.
    """
    started = committed = time.monotonic()
    for path, stamp in changes.touched.items():
        writer.restamp(path, stamp)
    for path in changes.removed:
        writer.remove(path)
    done = saved = 0
    for file in files:
        if file:
            writer.put(file)
            done += 1
        if not go_on(done, len(changes.to_read)):
            return writer.commit(is_last=False)
        now = time.monotonic()
        if done > saved and now - committed > max(SECONDS_BETWEEN_COMMITS, (committed - started) / 2):
            writer.commit(is_last=False)
            on_partial_commit()
            committed, saved = now, done
    parsed = time.monotonic()
    writer.commit(is_last=True)
    message = "Read %d, removed %d and restamped %d files in %.3f s, and committed in %.3f s"
    return log.debug(message, *map(len, changes), parsed - started, time.monotonic() - parsed)
