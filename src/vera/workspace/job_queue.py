"""A queue of background jobs in which callers share work."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait


class JobQueue:
    """Runs jobs one after another. Callers that arrive while one runs share the next."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "vera")
        self._guard = threading.Lock()
        self._last: Future[None] | None = None

    @property
    def is_busy(self) -> bool:
        return self._last is not None and not self._last.done()

    def submit(self, job: Callable[[], None]) -> Future[None]:
        with self._guard:
            if self._last is None or self._last.running() or self._last.done():
                self._last = self._thread.submit(job)
            return self._last

    def wait(self, seconds: float) -> None:
        wait([self._last] if self._last else [], seconds)

    def close(self) -> None:
        self._thread.shutdown(cancel_futures=True)
