"""A job that can wait, and so is run once, at the first pause in the calls."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from vera.workspace.job_queue import JobQueue

PAUSE_SECONDS = 0.3


class AtFirstPause:
    """Nobody hears of the job's errors."""

    def __init__(self, job: Callable[[], None]) -> None:
        self._job = job
        self._queue = JobQueue()
        self._was_called = True
        # Only the waiting may be cut off at exit: native code that is still loading then can abort the process.
        self._waiting = threading.Thread(target=self._wait, name="vera-pause", daemon=True)

    def start_waiting(self) -> None:
        if self._waiting.ident is None:
            self._waiting.start()

    def postpone(self) -> None:
        self._was_called = True

    def close(self) -> None:
        self._queue.close()

    def _wait(self) -> None:
        while self._was_called:
            self._was_called = False
            time.sleep(PAUSE_SECONDS)
        with suppress(RuntimeError):  # closed meanwhile
            self._queue.submit(self._job)
