"""Worker processes, one a core at most, started when there is work and replaced when they die."""

import logging
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor

from vera.errors import VeraError
from vera.indexing.worker import Job
from vera.store.parsed_file import ParsedFile
from vera.system.platforms import core_count
from vera.system.process import Worker, WorkerDied

log = logging.getLogger(__name__)

FILES_WORTH_A_WORKER = 24
MAX_WORKERS = 16
SECONDS_PER_JOB = 4
SECONDS_PER_MEGABYTE = 8


class WorkerPool:
    def __init__(self) -> None:
        self._size = min(core_count(), MAX_WORKERS)
        self._guard = threading.Lock()
        self._idle: list[Worker] = []

    def read(self, jobs: Iterable[Job]) -> Generator[ParsedFile, None, None]:
        """The readings of the jobs' files, in order."""
        running: deque[Future[list[ParsedFile]]] = deque()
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
        for worker in workers:
            worker.start()
        with self._guard:
            self._idle += workers

    def shrink(self, keep: int) -> None:
        """One warm worker makes the next edit quick."""
        with self._guard:
            spare, self._idle = self._idle[keep:], self._idle[:keep]
        for worker in spare:
            worker.close()

    def _run(self, job: Job) -> list[ParsedFile]:
        """If the worker dies, try the files one at a time, and cut the one that kills it by lines."""
        try:
            return self._ask_worker(job)
        except WorkerDied as death:
            log.warning("A worker died while parsing %s (%s)", job.paths, death)
        if len(job.paths) > 1:
            return [reading for path in job.paths for reading in self._run(job._replace(paths=[path]))]
        if not job.recipe.by_lines:
            return self._run(job._replace(recipe=job.recipe._replace(by_lines=True)))
        raise VeraError("Vera's parsing processes keep dying.", "Run `vera index --debug` to see why.")

    def _ask_worker(self, job: Job) -> list[ParsedFile]:
        worker = self._take_worker()
        readings: list[ParsedFile] = worker.call(job, seconds=SECONDS_PER_JOB + SECONDS_PER_MEGABYTE * job.size / 1e6)
        with self._guard:
            self._idle.append(worker)
        return readings

    def _take_worker(self) -> Worker:
        with self._guard:
            return self._idle.pop() if self._idle else Worker("vera.indexing.worker")
