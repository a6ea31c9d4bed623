"""Worker processes, one a core at most, started when there is work and replaced when they die."""

import os
import pickle
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

from vera.errors import VeraError
from vera.files.stamps import core_count
from vera.indexing.worker import Job
from vera.store.database import Reading

FILES_WORTH_A_WORKER = 24
MAX_WORKERS = 16


class WorkerPool:
    def __init__(self) -> None:
        self._size = min(core_count(), MAX_WORKERS)
        self._guard = threading.Lock()
        self._idle: list[subprocess.Popen[bytes]] = []

    def read(self, jobs: Iterable[Job]) -> Generator[Reading, None, None]:
        """The readings of the jobs' files, in order."""
        running: deque[Future[list[Reading]]] = deque()
        threads = ThreadPoolExecutor(self._size)
        try:
            for job in jobs:
                running.append(threads.submit(self._run, job))
                if len(running) > 8 * self._size:
                    yield from running.popleft().result()
            while running:
                yield from running.popleft().result()
        finally:
            threads.shutdown(cancel_futures=True)
            self.shrink(keep=1)

    def warm_up(self, file_count: int) -> None:
        """Start workers for so many files, so that they load while the caller is still getting ready."""
        workers = [self._take_worker() for _ in range(0, file_count, FILES_WORTH_A_WORKER)[: self._size]]
        with self._guard:
            self._idle += workers

    def shrink(self, keep: int) -> None:
        """One warm worker makes the next edit quick."""
        with self._guard:
            spare, self._idle = self._idle[keep:], self._idle[:keep]
        for worker in spare:
            _stop(worker)

    def _run(self, job: Job) -> list[Reading]:
        """If the worker dies, try the files one at a time, and cut the one that kills it by lines."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            return self._ask_worker(job)
        if len(job.paths) > 1:
            return [reading for path in job.paths for reading in self._run(job._replace(paths=[path]))]
        if not job.recipe.by_lines:
            return self._run(job._replace(recipe=job.recipe._replace(by_lines=True)))
        remedy = f"Run `{sys.executable} -m vera.indexing.worker` to see why, or reinstall Vera."
        raise VeraError("Vera's parsing processes keep dying.", remedy)

    def _ask_worker(self, job: Job) -> list[Reading]:
        worker = self._take_worker()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(job, worker.stdin)
            worker.stdin.flush()
            readings: list[Reading] = pickle.load(worker.stdout)
        except BaseException:
            _stop(worker)
            raise
        with self._guard:
            self._idle.append(worker)
        return readings

    def _take_worker(self) -> subprocess.Popen[bytes]:
        with self._guard:
            while self._idle:
                if (worker := self._idle.pop()).poll() is None:
                    return worker
                _stop(worker)
        # -P keeps the working directory, which may be a stranger's repository, off the import path.
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "vera.indexing.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ,  # a copy: the inherited one may change under the start, as it does when numpy loads
            start_new_session=True,  # Ctrl-C is for the parent: a worker's death would be blamed on its file
        )


def _stop(worker: subprocess.Popen[bytes]) -> None:
    with suppress(OSError), worker:
        worker.kill()
