"""One open repository. It refreshes on a thread of its own, so a call can stop waiting without stopping a build."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from vera.indexing.changes import Changes
from vera.indexing.fingerprint import fingerprint
from vera.indexing.pool import WorkerPool
from vera.models.embedder import Embedder
from vera.models.provider import Models
from vera.settings import Settings
from vera.store.local.folder import IndexFolder
from vera.store.local.index import Index
from vera.system.platforms import is_shared_mount
from vera.workspace.job_queue import JobQueue
from vera.workspace.location import Location
from vera.workspace.options import Options
from vera.workspace.pause import AtFirstPause
from vera.workspace.refresher import Refresher

if TYPE_CHECKING:
    from vera.workspace.watcher import Watcher

log = logging.getLogger(__name__)

LAST_BATCH_SECONDS = 3
WAITING = "Waiting for another Vera process to finish writing the index"


class Progress(NamedTuple):
    task: str
    done: int
    total: int


_WAITING = Progress(WAITING, 0, 1)


class Repository:
    def __init__(
        self, location: Location, settings: Settings, pool: WorkerPool, models: Models, *, watch: bool
    ) -> None:
        self.root = root = location.root
        settings = replace(settings, index_dir=location.index_dir or settings.index_dir)
        folder = IndexFolder(root, settings)
        self.options = Options(root, settings, location.options)
        self.pool = pool
        self.index = Index(root, folder, fingerprint(settings.extensions))
        self.progress: Progress | None = None
        self.on_update: Callable[[Changes], None] | None = None
        self._models = models
        self._closed = threading.Event()
        self._refreshes = JobQueue()
        self._embeddings = JobQueue()
        self._warming = AtFirstPause(self._warm_up)
        self._watcher: Watcher | None = None
        if watch and not is_shared_mount(root):
            from vera.workspace import watcher

            self._watcher = watcher.Watcher(root, folder.path, self.options.files, self.refresh)
        self.refresher = Refresher(self.index, self.options, settings, pool, self._watcher)
        self.refresher.on_partial_commit = self._embed_alongside
        self.refresher.keep_waiting = self._keep_waiting

    @property
    def is_busy(self) -> bool:
        return self._refreshes.is_busy or self._embeddings.is_busy

    @property
    def activity(self) -> str:
        """Why a refresh has not ended."""
        return WAITING if self.progress == _WAITING else "Indexing is still running"

    def refresh(self, *, unlimited: bool = False) -> Future[None] | None:
        """A job that ends once the index matches the tree as it is now, or None if it already does."""
        self._warming.postpone()
        if not self._refreshes.is_busy and self.refresher.is_current():
            return None
        return self._refreshes.submit(partial(self._refresh, unlimited))

    def embed(self, embedder: Embedder) -> Future[None] | None:
        """A job that makes the missing vectors, or None if there are none to make."""
        from vera.store.local.vectors import open_vectors

        with self.index.snapshot() as snapshot:
            if open_vectors(snapshot.revision, embedder.key).is_whole.all():
                return None
        return self._embeddings.submit(partial(self._embed, embedder))

    def wind_down(self) -> None:
        """End background work, giving it a moment to save what it has done."""
        self._closed.set()
        self._refreshes.wait(LAST_BATCH_SECONDS)
        self._embeddings.wait(LAST_BATCH_SECONDS)

    def close(self) -> None:
        self._closed.set()
        if self._watcher:
            self._watcher.close()
        self._refreshes.close()
        self._warming.close()
        self._embeddings.close()
        self.index.close()

    def _refresh(self, unlimited: bool) -> None:
        if self.refresher.is_current():  # the job before this one may have done its work
            return
        with self._reporting("Indexing") as go_on:
            changes = self.refresher.run(unlimited, go_on)
        if self._watcher:
            self._warming.start_waiting()
        if changes and self.on_update:
            self.on_update(changes)

    def _warm_up(self) -> None:
        """Load the worker, the grammar and the encoder now, or the first edit would take ten times as long."""
        self.refresher.warm_up_worker()
        if (embedder := self._models.loaded_embedder) and embedder.is_fast:
            embedder.embed_documents(["warm"])

    def _embed(self, embedder: Embedder) -> None:
        with self._reporting("Embedding") as go_on:
            self._fill_vectors(embedder, go_on)

    def _embed_alongside(self) -> None:
        """A fast model keeps up with a long build, so that little is left to embed at its end."""
        embedder = self._models.loaded_embedder
        if embedder and embedder.is_fast and not self.options.latest.full_text_only:
            self._embeddings.submit(partial(self._fill_vectors, embedder, lambda *_: not self._closed.is_set()))

    def _fill_vectors(self, embedder: Embedder, go_on: Callable[[int, int], bool]) -> None:
        from vera.indexing.embedding import fill_vectors

        started = time.perf_counter()
        fill_vectors(self.index, embedder, go_on, self._keep_waiting)
        log.debug("Made the missing vectors in %.3f s", time.perf_counter() - started)

    def _keep_waiting(self) -> bool:
        if self.progress != _WAITING:
            log.warning("%s of %s.", WAITING, self.root)  # a warning reaches stderr even with the log off
        self.progress = _WAITING
        return not self._closed.is_set()

    @contextmanager
    def _reporting(self, task: str) -> Iterator[Callable[[int, int], bool]]:
        """Gives the function by which a job tells its progress and learns whether to go on."""

        def go_on(done: int, total: int) -> bool:
            self.progress = Progress(task, done, total)
            return not self._closed.is_set()

        try:
            yield go_on
        finally:
            self.progress = None
