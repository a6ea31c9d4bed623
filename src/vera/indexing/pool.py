"""Worker processes, one a core at most, started when there is work and replaced when they die."""

import logging
import math
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import nullcontext, suppress
from typing import TypeVar

from vera.errors import VeraError
from vera.indexing.worker import Job
from vera.store.parsed_file import ParsedFile
from vera.system.platforms import core_count
from vera.system.process import Worker, WorkerDied

log = logging.getLogger(__name__)

FILES_WORTH_A_WORKER = 24
MAX_WORKERS = 16
# Of processor time, so that a busy machine doesn't make a sound file look like one that hangs its grammar.
SECONDS_PER_JOB = 3
SECONDS_PER_MEGABYTE = 12
ELAPSED_PER_CPU_SECOND = 8
LARGE_FILE_BYTES = 4_000_000  # parsing takes about 55 bytes of memory for each

T = TypeVar("T")

_WORKER_MODULE = "vera.indexing.worker"
_SIZE = min(core_count(), MAX_WORKERS)
_free_cores = threading.Semaphore(_SIZE)  # for the whole process, however many repositories are building
_room_for_large_files = threading.Semaphore(2)


class WorkerPool:
    def __init__(self) -> None:
        self._guard = threading.Lock()
        self._idle: list[Worker] = []
        self._busy_count = 0

    def parse(self, jobs: Iterable[Job]) -> Generator[ParsedFile | None, None, None]:
        """The jobs' files, in order, and None for each second of waiting, in which the caller can save its work."""
        running: deque[Future[list[ParsedFile]]] = deque()
        threads = ThreadPoolExecutor(_SIZE)
        try:
            for job in jobs:
                running.append(threads.submit(self._run, job))
                if len(running) > 8 * _SIZE:
                    yield from _awaited(running.popleft())
            while running:
                yield from _awaited(running.popleft())
        finally:
            threads.shutdown(cancel_futures=True)
            self.shrink(keep=1)

    def warm_up(self, file_count: int) -> None:
        """Start workers for so many files, so that they load while the caller is still getting ready."""
        wanted = min(_SIZE, math.ceil(file_count / FILES_WORTH_A_WORKER))
        with self._guard:
            for _ in range(wanted - len(self._idle) - self._busy_count):
                self._idle.insert(0, Worker(_WORKER_MODULE))
                with suppress(OSError):  # its first call reports it
                    self._idle[0].start()

    def shrink(self, keep: int) -> None:
        """One warm worker makes the next edit quick."""
        with self._guard:
            spare, self._idle = self._idle[keep:], self._idle[:keep]
        for worker in spare:
            worker.close()

    def _run(self, job: Job, is_retry: bool = False) -> list[ParsedFile]:
        """If the worker dies, try the files one at a time. One that kills two, or hangs one, is indexed by lines."""
        try:
            return self.call(job.parse, job.size)
        except WorkerDied as death:
            log.info("A worker died while parsing %s (%s); trying again", job.paths, death)
            is_retry |= death.ran_out_of_time
        if len(job.paths) > 1:
            return [file for path in job.paths for file in self._run(job._replace(paths=[path]))]
        if not is_retry:
            return self._run(job, is_retry=True)
        if not job.options.by_lines:
            log.info("%s is indexed by lines: its grammar cannot parse it", job.paths[0])
            return self._run(job._replace(options=job.options._replace(by_lines=True)))
        raise VeraError("Vera's parsing processes keep dying.", "Run `vera index --debug` to see why.")

    def call(self, work: Callable[[], T], size: int, max_seconds: float = math.inf) -> T:
        """Do picklable work on so many bytes of code in a worker. Raises `WorkerDied`."""
        seconds = SECONDS_PER_JOB + SECONDS_PER_MEGABYTE * size / 1e6
        with _room_for_large_files if size > LARGE_FILE_BYTES else nullcontext(), _free_cores:
            with self._guard:
                worker = self._idle.pop() if self._idle else Worker(_WORKER_MODULE)
                self._busy_count += 1
            try:
                result: T = worker.call(
                    work, seconds=min(max_seconds, ELAPSED_PER_CPU_SECOND * seconds), cpu_seconds=seconds
                )
                return result
            finally:
                with self._guard:
                    self._idle.append(worker)  # one that died starts again when it is called
                    self._busy_count -= 1


def _awaited(job: Future[list[ParsedFile]]) -> Iterator[ParsedFile | None]:
    while not wait([job], 1).done:
        yield None
    yield from job.result()
