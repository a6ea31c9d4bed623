"""Makes one index match its working tree: look at the tree, compare, and apply the difference under the lock."""

from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vera.errors import VeraError
from vera.files.git import Git
from vera.files.selection import Selection
from vera.indexing.changes import Changes, find_changes
from vera.indexing.pool import WorkerPool
from vera.indexing.worker import Job, Recipe
from vera.settings import Settings
from vera.store.errors import CannotWrite, IndexDamaged, IndexOutdated
from vera.store.local.database import storage_errors
from vera.store.local.folder import IndexFolder
from vera.store.local.index import Index
from vera.store.local.revision import Version

if TYPE_CHECKING:
    from vera.workspace.watcher import Watcher

MAX_FILES_FOR_A_QUERY = 200_000
REBUILD_ATTEMPTS = 3


class Refresher:
    """Only one thread at a time may call `run`."""

    def __init__(self, index: Index, settings: Settings, pool: WorkerPool, watcher: "Watcher | None") -> None:
        self.selection: Selection | None = None  # the last look at the tree
        self.on_partial_commit: Callable[[], None] = lambda: None  # of a long update
        self._notices: list[str] = []
        self._index = index
        self._settings = settings
        self._pool = pool
        self._watcher = watcher
        self._synced: Version | None = None  # the version that matches `selection`
        self._damaged_epoch: Path | None = None

    def is_current(self) -> bool:
        """Whether the index certainly matches the tree, without a look at it."""
        if not (self._watcher and self._watcher.is_quiet() and self._synced):
            return False
        with suppress(IndexDamaged, CannotWrite), self._index.snapshot(verify=True) as snapshot:
            return self._synced == snapshot.version
        return False

    def run(self, unlimited: bool, go_on: Callable[[int, int], bool]) -> Changes:
        """The changes that were applied. Damage that turns up on the way is met with a new epoch."""
        for _ in range(REBUILD_ATTEMPTS - 1):
            with suppress(IndexDamaged):
                return self._attempt(unlimited, go_on)
        return self._attempt(unlimited, go_on)

    def warm_up_worker(self) -> None:
        """Have a worker read a file of the main language, and drop the result."""
        with self._index.snapshot() as snapshot:
            file = snapshot.typical_file()
        if file:
            recipe = Recipe(self._index.root, dict(self._settings.extensions))
            list(self._pool.read([Job(recipe, [file.path], file.size)]))

    def select(self) -> Selection:
        self._check_root()
        return Selection(self._index.root, self._index.folder.options())

    def has_index(self) -> bool:
        return self._damage() is None

    def mark_damaged(self) -> None:
        """Have the next run start anew."""
        self._damaged_epoch, self._synced = self._index.folder.current_epoch(), None

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def _attempt(self, unlimited: bool, go_on: Callable[[int, int], bool]) -> Changes:
        self._check_root()
        self._ensure_epoch()
        index, epoch = self._index, self._index.folder.current_epoch()
        try:
            changes, version = self._compare()
            if not unlimited and (count := len(changes.to_read)) > MAX_FILES_FOR_A_QUERY:
                problem = f"{count:,} files need indexing; a query builds {MAX_FILES_FOR_A_QUERY:,} at most."
                raise VeraError(problem, f"Run `vera index {index.root}`, or pass a smaller folder as repo.")
            if changes:
                self._pool.warm_up(len(changes.to_read))
                with storage_errors(), index.folder.lock():
                    if self._version() != version:  # another writer came between, and may have seen a later tree
                        changes, version = self._compare()
                    self._apply(changes, version.epoch, go_on)
                    version = self._version()
        except IndexDamaged:
            self._damaged_epoch = epoch
            raise
        self._synced = version
        return changes

    def _apply(self, changes: Changes, epoch: Path, go_on: Callable[[int, int], bool]) -> None:
        """Needs the lock."""
        from vera.indexing.jobs import plan_jobs
        from vera.indexing.update import apply_changes
        from vera.store.local.writer import LocalWriter

        jobs = plan_jobs(Recipe(self._index.root, dict(self._settings.extensions)), changes.to_read)
        with closing(LocalWriter(epoch)) as writer, closing(self._pool.read(jobs)) as files:
            apply_changes(writer, changes, files, go_on, self.on_partial_commit)

    def _compare(self) -> tuple[Changes, Version]:
        """How the tree differs from the index, and the index's version from before the look at the tree."""
        synced, self._synced = self._synced, None
        version, watcher = self._version(), self._watcher
        rewritten = None
        if watcher and self.selection and version == synced:
            rewritten = watcher.take_changes(self.selection.restamp)
        if self.selection is None or rewritten is None:
            self.selection = watcher.scan(self.select) if watcher else self.select()
        with self._index.snapshot() as snapshot:
            return find_changes(snapshot, self.selection, rewritten), version

    def _version(self) -> Version:
        with self._index.snapshot() as snapshot:
            return snapshot.version

    def _check_root(self) -> None:
        if not self._index.root.is_dir():
            raise VeraError(f"{self._index.root} no longer exists.", "Pass repo with the project's folder.")

    def _ensure_epoch(self) -> None:
        if self.has_index():
            return
        self._pool.warm_up(file_count=1)
        with storage_errors(), self._index.folder.lock():
            if (damage := self._damage()) is None:
                return
            if not isinstance(damage, IndexOutdated):
                self._notices.append("The index was damaged, so it was rebuilt.")
            self._start_epoch()

    def _damage(self) -> IndexDamaged | None:
        try:
            with self._index.snapshot(verify=True) as snapshot:
                return IndexDamaged() if snapshot.version.epoch == self._damaged_epoch else None
        except IndexDamaged as damage:
            return damage
        except CannotWrite as refusal:
            return IndexDamaged(refusal)

    def _start_epoch(self) -> None:
        """A linked worktree starts from its main checkout's index: the update then applies what differs."""
        index = self._index
        main = Git.around(index.root).main_checkout()
        if main and not index.folder.current_epoch() and (folder := IndexFolder(main, self._settings)).current_epoch():
            with suppress(IndexDamaged), closing(Index(main, folder, index.fingerprint)) as seed:
                return index.start_epoch(seed)
        return index.start_epoch()
