"""A worker process: reads files and returns all that the index keeps of them.

Grammars are C code that can crash or hang on a few odd bytes. Here that costs one process, which the pool replaces.
"""

import faulthandler
import gc
import os
import pickle
import queue
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

SECONDS_PER_JOB = 4
SECONDS_PER_MEGABYTE = 8


class Recipe(NamedTuple):
    """How files are read."""

    root: Path
    extensions: Mapping[str, str]
    with_texts: bool  # to embed
    by_lines: bool = False


class Job(NamedTuple):
    recipe: Recipe
    paths: Sequence[str]
    size: int  # of them all, in bytes


def serve() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a grammar's stray output must not land in a reply
    jobs: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(jobs,), daemon=True).start()
    gc.set_threshold(100_000)  # imports and files make many small objects and few cycles
    from vera.indexing.reading import read_file  # here, as the pool imports this module for `Job`

    gc.freeze()
    while True:
        job = jobs.get()
        # faulthandler's timer runs outside Python, so it can end a grammar that never returns.
        faulthandler.dump_traceback_later(SECONDS_PER_JOB + SECONDS_PER_MEGABYTE * job.size / 1e6, exit=True)
        readings = [read_file(path, *job.recipe) for path in job.paths]
        faulthandler.cancel_dump_traceback_later()
        pickle.dump(readings, replies)
        replies.flush()


def _receive(jobs: queue.SimpleQueue[Job]) -> None:
    """The pipe closes when the parent dies, however it dies, and the worker goes at once."""
    try:
        while True:
            jobs.put(pickle.load(sys.stdin.buffer))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
