"""Apply the working tree's changes to the index. Builds and updates both take this path."""

import time
from collections.abc import Callable, Iterable
from typing import NamedTuple

from vera.indexing.changes import Changes
from vera.store.database import Reading
from vera.store.writer import Writer

SECONDS_BETWEEN_PUBLISHING = 7  # a first call over MCP waits a little longer than this


class Listener(NamedTuple):
    go_on: Callable[[int, int], bool]  # hears of the progress, and can end the work early; what is done is kept
    on_reading: Callable[[Reading], None]
    on_part_published: Callable[[], None]


def apply_changes(writer: Writer, changes: Changes, readings: Iterable[Reading], listener: Listener) -> None:
    """A long build publishes as it goes, so that it can answer early and resume after a kill."""
    started = published = time.monotonic()
    for path, stamp in changes.touched.items():
        writer.restamp(path, stamp)
    for path in changes.removed:
        writer.remove(path)
    for done, reading in enumerate(readings, 1):
        writer.put(reading)
        listener.on_reading(reading)
        if not listener.go_on(done, len(changes.to_read)):
            break
        now = time.monotonic()
        if now - published > max(SECONDS_BETWEEN_PUBLISHING, (published - started) / 4):
            writer.publish()
            listener.on_part_published()
            published = now
    writer.publish()
