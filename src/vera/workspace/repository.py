"""One open repository. It refreshes on a thread of its own, so a call can stop waiting without stopping a build."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vera.config import Settings
from vera.errors import VeraError
from vera.files.git import Git
from vera.files.selection import Selection
from vera.indexing.changes import Changes, find_changes, fingerprint
from vera.indexing.pool import WorkerPool
from vera.models.embedder import Embedder
from vera.store.damage import CannotWrite, IndexDamaged, engine_errors
from vera.store.home import Home
from vera.store.index import Index, IndexOutdated

if TYPE_CHECKING:
    from vera.watcher import Watcher

MAX_FILES_FOR_A_QUERY = 200_000
REBUILD_ATTEMPTS = 3
LAST_BATCH_SECONDS = 3


class Progress(NamedTuple):
    task: str
    done: int
    total: int


class Repository:
    def __init__(self, root: Path, settings: Settings, pool: WorkerPool, *, watch: bool) -> None:
        self.root = root
        self.index = Index(root, Home(root, settings), fingerprint(settings.extensions))
        self.progress: Progress | None = None
        self.selection: Selection | None = None
        self.on_update: Callable[[Changes], None] | None = None
        self._settings = settings
        self._pool = pool
        self._notices: list[str] = []
        self._synced: tuple[Path, int] | None = None
        self._damaged: Path | None = None
        self._revision_at_scan: tuple[Path, int] | None = None
        self._closed = threading.Event()
        self._refreshes = _Lane()
        self._embeddings = _Lane()
        self._watcher: Watcher | None = None
        if watch:
            from vera import watcher

            home = self.index.home
            self._watcher = watcher.Watcher(root, home.folder, home.options_file, self.refresh)

    @property
    def is_busy(self) -> bool:
        return self._refreshes.is_busy or self._embeddings.is_busy

    def refresh(self, *, unlimited: bool = False) -> Future[None] | None:
        """A job that ends once the index matches the tree as it is now, or None if it already does."""
        if not self._refreshes.is_busy and self._is_current():
            return None
        return self._refreshes.submit(partial(self._refresh, unlimited))

    def embed(self, embedder: Embedder) -> Future[None] | None:
        """A job that makes the missing vectors, or None if there are none to make."""
        from vera.indexing.embedding import fill_vectors, lacks_vectors

        with self.index.snapshot() as snapshot:
            if not lacks_vectors(snapshot, embedder.key):
                return None
        return self._embeddings.submit(
            partial(self._reporting, "Embedding", partial(fill_vectors, self.index, embedder))
        )

    def select(self) -> Selection:
        if not self.root.is_dir():
            raise VeraError(f"{self.root} no longer exists.", "Pass repo with the project's folder.")
        return Selection(self.root, self.index.home.options())

    def has_index(self) -> bool:
        return self._damage() is None

    def mark_damaged(self) -> None:
        """Have the next refresh start anew."""
        self._damaged, self._synced = self.index.home.current_epoch(), None

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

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
        self._embeddings.close()
        self.index.close()

    def _is_current(self) -> bool:
        if not (self._watcher and self._watcher.is_quiet() and self._synced):
            return False
        with suppress(IndexDamaged, CannotWrite), self.index.snapshot(check_seal=True) as snapshot:
            return self._synced == (snapshot.epoch, snapshot.state.revision)
        return False

    def _refresh(self, unlimited: bool) -> None:
        if self._is_current():
            return
        self._synced = None
        for attempts_left in reversed(range(REBUILD_ATTEMPTS)):
            epoch = self.index.home.current_epoch()
            try:
                self.selection = self._scan()
                self._ensure_epoch()
                epoch = self.index.home.current_epoch()
                self._update(self.selection, unlimited)
                return
            except IndexDamaged:
                self._damaged = epoch
                if not attempts_left:
                    raise

    def _scan(self) -> Selection:
        self._revision_at_scan = self._revision()
        return self._watcher.scan(self.select) if self._watcher else self.select()

    def _revision(self) -> tuple[Path, int] | None:
        with suppress(IndexDamaged), self.index.snapshot() as snapshot:
            return snapshot.epoch, snapshot.state.revision
        return None

    def _ensure_epoch(self) -> None:
        if self._damage() is None:
            return
        self._pool.warm_up()
        with engine_errors(), self.index.home.lock():
            if (damage := self._damage()) is None:
                return
            if not isinstance(damage, IndexOutdated):
                self._notices.append("The index was damaged, so it was rebuilt.")
            self._start_epoch()

    def _damage(self) -> IndexDamaged | None:
        try:
            with self.index.snapshot(check_seal=True) as snapshot:
                return IndexDamaged() if snapshot.epoch == self._damaged else None
        except IndexDamaged as damage:
            return damage
        except CannotWrite as refusal:
            return IndexDamaged(refusal)

    def _start_epoch(self) -> None:
        """A linked worktree starts from its main checkout's index: the update then applies what differs."""
        main = Git.around(self.root).main_checkout()
        if main and self.index.home.current_epoch() is None and (home := Home(main, self._settings)).current_epoch():
            seed = Index(main, home, self.index.fingerprint)
            with suppress(IndexDamaged):
                self.index.start_epoch(seed)
                return seed.close()
        return self.index.start_epoch()

    def _update(self, selection: Selection, unlimited: bool) -> None:
        with self.index.snapshot() as snapshot:
            changes, revision = find_changes(snapshot, selection), (snapshot.epoch, snapshot.state.revision)
        if not unlimited and len(changes.to_read) > MAX_FILES_FOR_A_QUERY:
            problem = f"{len(changes.to_read):,} files need indexing; a query builds {MAX_FILES_FOR_A_QUERY:,} at most."
            raise VeraError(problem, f"Run `vera index {self.root}`, or pass a smaller folder as repo.")
        if changes.to_read:
            self._pool.warm_up()
        if changes:
            from vera.indexing.update import apply_changes

            with engine_errors(), self.index.home.lock():
                current = self._revision()
                if current and current[1] > 0 and current != self._revision_at_scan:
                    selection = self._scan()  # another writer may have seen a later tree than this scan did
                with self.index.snapshot() as snapshot:
                    changes = find_changes(snapshot, selection)
                extensions = self._settings.extensions
                apply = partial(apply_changes, self.root, snapshot.epoch, changes, self._pool, extensions)
                self._reporting("Indexing", apply)
                with self.index.snapshot() as snapshot:
                    revision = snapshot.epoch, snapshot.state.revision
            if self.on_update:
                self.on_update(changes)
        self._synced = revision

    def _reporting(self, task: str, work: Callable[[Callable[[int, int], bool]], None]) -> None:
        def go_on(done: int, total: int) -> bool:
            self.progress = Progress(task, done, total)
            return not self._closed.is_set()

        try:
            with engine_errors():
                work(go_on)
        finally:
            self.progress = None


class _Lane:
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
