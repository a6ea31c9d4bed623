"""Makes one index match its working tree: look at the tree, compare, and apply the difference under the lock."""

import logging
import time
from collections.abc import Callable, Collection
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from vera.errors import VeraError
from vera.files.git import Git
from vera.files.selection import Selection
from vera.indexing.changes import Changes, find_changes
from vera.indexing.pool import WorkerPool
from vera.indexing.worker import Job, ParseOptions
from vera.settings import Settings
from vera.store.errors import CannotWrite, IndexDamaged, IndexOutdated
from vera.store.local.folder import IndexFolder
from vera.store.local.index import Index
from vera.store.local.revision import Version
from vera.store.local.snapshot import LocalSnapshot
from vera.workspace.options import Options

if TYPE_CHECKING:
    from vera.workspace.watcher import Watcher

log = logging.getLogger(__name__)

MAX_FILES_FOR_A_QUERY = 200_000
REBUILD_ATTEMPTS = 3


class Refresher:
    """Only one thread at a time may call `run`."""

    def __init__(
        self, index: Index, options: Options, settings: Settings, pool: WorkerPool, watcher: "Watcher | None"
    ) -> None:
        self.selection: Selection | None = None  # the last look at the tree
        self.on_partial_commit: Callable[[], None] = lambda: None  # of a long update
        self.keep_waiting: Callable[[], bool] = lambda: True  # for another process's lock
        self._notices: list[str] = []
        self._index = index
        self._options = options
        self._settings = settings
        self._pool = pool
        self._watcher = watcher
        self._synced: Version | None = None  # the version that matches `selection`
        self._damaged_epoch: Path | None = None
        self._known_changed: set[str] = set()

    def is_current(self) -> bool:
        """Whether the index certainly matches the tree, without a look at it."""
        if self._known_changed or not (self._watcher and self._watcher.is_quiet() and self._synced):
            return False
        with suppress(IndexDamaged, CannotWrite), self._index.snapshot(verify=True) as snapshot:
            return self._synced == snapshot.version
        return False

    def run(self, unlimited: bool, go_on: Callable[[int, int], bool]) -> Changes:
        """The changes that were applied. Damage that turns up on the way is met with a new epoch."""
        for _ in range(REBUILD_ATTEMPTS - 1):
            try:
                return self._attempt(unlimited, go_on)
            except IndexDamaged as damage:
                log.info("The index of %s is damaged (%s); starting again", self._index.root, damage)
        return self._attempt(unlimited, go_on)

    def warm_up_worker(self) -> None:
        """Have a worker read a file of the main language, and drop the result."""
        with self._index.snapshot() as snapshot:
            file = snapshot.typical_file()
        if file:
            list(self._pool.parse([Job(self._parse_options(), [file.path], file.size)]))

    def select(self) -> Selection:
        self._check_root()
        return self._options.select()

    def latest_selection(self) -> Selection:
        return self.selection or self.select()

    def pending(self, snapshot: LocalSnapshot) -> Changes:
        """How the tree differs from a snapshot now. Any thread may ask."""
        return find_changes(snapshot, self.select(), None, self._known_changed.copy())

    def has_index(self) -> bool:
        return self._damage() is None

    def mark_damaged(self) -> None:
        """Have the next run start anew."""
        self._damaged_epoch, self._synced = self._index.folder.current_epoch(), None

    def mark_changed(self, path: str) -> None:
        """A file changed under a call. For a while, updates keep the text they index, so the next try can read it."""
        self._index.folder.mark_moving()
        self._known_changed.add(path)

    def take_notices(self) -> list[str]:
        notices, self._notices = self._notices, []
        return notices

    def _attempt(self, unlimited: bool, go_on: Callable[[int, int], bool]) -> Changes:
        self._check_root()
        self._ensure_epoch()
        index, epoch = self._index, self._index.folder.current_epoch()
        known_changed, started = self._known_changed.copy(), time.perf_counter()
        try:
            changes, version = self._compare(known_changed)
            if not unlimited and (count := len(changes.to_read)) > MAX_FILES_FOR_A_QUERY:
                problem = f"{count:,} files need indexing; a query builds {MAX_FILES_FOR_A_QUERY:,} at most."
                raise VeraError(problem, f"Run `vera index {index.root}`, or pass a smaller folder as repo.")
            if changes:
                self._pool.warm_up(len(changes.to_read))
                compared = time.perf_counter()
                with index.folder.lock(self.keep_waiting):
                    waited = time.perf_counter() - compared
                    log.debug("Found the changes in %.3f s, and got the lock in %.3f s", compared - started, waited)
                    if self._version() != version:  # another writer came between, and may have seen a later tree
                        changes, version = self._compare(known_changed)
                    self._apply(changes, version.epoch, go_on)
                    version = self._version()
        except IndexDamaged:
            self._damaged_epoch = epoch
            raise
        self._synced = version
        self._known_changed -= known_changed
        return changes

    def _apply(self, changes: Changes, epoch: Path, go_on: Callable[[int, int], bool]) -> None:
        """Needs the lock."""
        from vera.indexing.jobs import plan_jobs
        from vera.indexing.update import apply_changes
        from vera.store.local.writer import LocalWriter

        options = self._parse_options()._replace(keeps_text=self._index.folder.is_moving())
        # A file that was only touched is moving too, as when branches are switched back and forth.
        paths = [*changes.to_read, *(changes.touched if options.keeps_text else ())]
        with (
            closing(LocalWriter(epoch, keeps_texts=options.keeps_text)) as writer,
            closing(self._pool.parse(plan_jobs(options, paths))) as files,
        ):
            apply_changes(writer, changes._replace(to_read=paths), files, go_on, self.on_partial_commit)

    def _parse_options(self) -> ParseOptions:
        return ParseOptions(self._index.root, dict(self._settings.extensions))

    def _compare(self, known_changed: Collection[str]) -> tuple[Changes, Version]:
        """How the tree differs from the index, and the index's version from before the look at the tree."""
        synced, self._synced = self._synced, None
        version, watcher = self._version(), self._watcher
        rewritten = None
        if watcher is None or self.selection is None:
            log.debug("Scanning %s: nothing has watched it", self._index.root)
        elif known_changed:
            log.debug("Scanning %s: a file changed under a call", self._index.root)
        elif version != synced:
            log.debug("Scanning %s: another process wrote the index, or an update failed", self._index.root)
        else:
            rewritten = watcher.take_changes(self.selection.restamp)  # it logs its own reasons
        if self.selection is None or rewritten is None:
            self.selection = watcher.scan(self.select) if watcher else self.select()
        with self._index.snapshot() as snapshot:
            return find_changes(snapshot, self.selection, rewritten, known_changed), version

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
        with self._index.folder.lock(self.keep_waiting):
            if (damage := self._damage()) is None:
                return
            log.info("Building the index of %s: %s", self._index.root, str(damage) or "there is none of this version")
            if not isinstance(damage, IndexOutdated):
                self._notices.append("The index was damaged, so it was rebuilt.")
            self._start_epoch()

    def _damage(self) -> IndexDamaged | None:
        try:
            with self._index.snapshot(verify=True) as snapshot:
                is_marked = snapshot.version.epoch == self._damaged_epoch
                return IndexDamaged("a reader or writer met damage") if is_marked else None
        except IndexDamaged as damage:
            return damage
        except CannotWrite as refusal:
            return IndexDamaged(refusal)

    def _start_epoch(self) -> None:
        """A linked worktree starts from its main checkout's index: the update then applies what differs."""
        index = self._index
        main = Git.around(index.root).main_checkout()
        if main and not index.folder.current_epoch() and (folder := IndexFolder(main, self._settings)).current_epoch():
            with suppress(IndexDamaged, CannotWrite), closing(Index(main, folder, index.fingerprint)) as seed:
                return index.start_epoch(seed)
        return index.start_epoch()
