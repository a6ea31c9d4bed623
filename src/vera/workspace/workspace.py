"""The open repositories of one process, and the views of them that a call reads."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path

from vera.arguments import MAX_REPOSITORIES, Filters
from vera.errors import VeraError
from vera.indexing.changes import Changes, find_changes
from vera.indexing.pool import WorkerPool
from vera.models.embedder import Embedder
from vera.models.provider import Models
from vera.settings import Settings
from vera.store.errors import CannotWrite, IndexDamaged
from vera.store.local.snapshot import LocalSnapshot
from vera.store.view import View
from vera.syntax.languages import language_named
from vera.workspace.call import Call
from vera.workspace.filters import filtered_view, unindexed_entries
from vera.workspace.repository import Repository
from vera.workspace.roots import Roots, short_names

MAX_IDLE_REPOSITORIES = 8
UPDATE_PATIENCE = 3.0
DOWNLOAD_PATIENCE = 3.0
SLOW_VECTOR_PATIENCE = 2.0
FOREVER = float("inf")


class Workspace:
    def __init__(self, settings: Settings, roots: Roots, *, watch: bool) -> None:
        self.settings = settings
        self.roots = roots
        self.models = Models(settings)
        self._watch = watch
        self._pool = WorkerPool()
        self._guard = threading.Lock()
        self._open: dict[Path, Repository] = {}  # least recently used first
        self._users: Counter[Path] = Counter()

    @contextmanager
    def repositories(self, names: Sequence[str]) -> Iterator[list[Repository]]:
        if len(names) > MAX_REPOSITORIES:
            raise VeraError(f"{len(names)} repositories were named; the limit is {MAX_REPOSITORIES}.", "Name fewer.")
        roots = list(dict.fromkeys(map(self.roots.resolve, names)))
        with self._guard:
            for root in roots:
                known = self._open.pop(root, None)
                self._open[root] = known or Repository(root, self.settings, self._pool, self.models, watch=self._watch)
            self._users.update(roots)
            opened = [self._open[root] for root in roots]
        try:
            yield opened
        finally:
            self._release(roots)

    @contextmanager
    def views(self, filters: Filters, call: Call, *, reads_unindexed: bool = False) -> Iterator[list[View]]:
        """Each repository of a call, brought up to date and filtered.

        A tool that `reads_unindexed` files from disk itself is complete without the index, and hardly waits for it.
        """
        if filters.lang:
            language_named(filters.lang)
        with self.repositories(repository_names(filters)) as repositories, ExitStack() as snapshots:
            with call.timing("refresh"):
                causes = self.refresh(repositories, call, UPDATE_PATIENCE if reads_unindexed else FOREVER)
            names = short_names([each.root for each in repositories]) if len(repositories) > 1 else [None]
            if len(repositories) > 1:
                folders = (f"{name} = {each.root}" for name, each in zip(names, repositories, strict=True))
                call.notices.insert(0, f"Repositories: {', '.join(folders)}")
            views = []
            try:
                for name, repository, cause in zip(names, repositories, causes, strict=True):
                    snapshot = snapshots.enter_context(repository.index.snapshot())
                    pending = find_changes(snapshot, repository.refresher.select()) if cause else Changes([], [], {})
                    call.pending_files += len(pending.to_read)
                    if pending.to_read and not reads_unindexed:
                        call.notify(f"Partial answer: {_how_far(snapshot, pending)} {cause}")
                    unindexed = unindexed_entries(pending.to_read if reads_unindexed else (), self.settings.extensions)
                    current = snapshot.without([*pending.to_read, *pending.removed])
                    views.append(filtered_view(name, current, filters, unindexed))
                yield views
            except IndexDamaged:
                for repository in repositories:
                    repository.refresher.mark_damaged()
                raise

    def refresh(
        self, repositories: list[Repository], call: Call, patience: float = FOREVER, *, unlimited: bool = False
    ) -> list[str]:
        """For each repository, why its index is behind the tree, or "" if it is not."""
        until = call.wait_until(patience)
        jobs = [repository.refresh(unlimited=unlimited) for repository in repositories]
        causes = []
        for repository, job in zip(repositories, jobs, strict=True):
            has_index = repository.refresher.has_index
            try:
                is_done = job is None or _wait_for(job, repository, call, until)
                while not is_done and job and not has_index() and not call.deadline.has_passed():
                    is_done = _wait_for(job, repository, call, time.monotonic() + 0.1)
                causes.append("" if is_done else "Indexing is still running; ask again for a complete answer.")
            except CannotWrite as error:
                remedy = "Free some space, or set VERA_INDEX_DIR to a writable folder."
                if not has_index():
                    raise VeraError(f"The index cannot be written: {error}.", remedy) from None
                causes.append(f"The index cannot be written ({error}). {remedy}")
            call.notify(*repository.refresher.take_notices())
        return causes

    def start_loading_model(self, filters: Filters) -> None:
        """So that the model loads, or downloads, alongside the refresh."""
        with self.repositories(repository_names(filters)) as repositories:
            if not all(repository.index.folder.options().full_text_only for repository in repositories):
                self.models.embedder(0)

    def embedder(self, roots: Sequence[Path], call: Call, *, to_the_end: bool = False) -> Embedder | None:
        """The embedder, once it has had its time to make the missing vectors."""
        with self.repositories(list(map(str, roots))) as repositories, call.timing("vectors"):
            wanting = [each for each in repositories if not each.index.folder.options().full_text_only]
            if not wanting:
                return None
            patience = 60 if to_the_end else max(0.01, call.wait_until(DOWNLOAD_PATIENCE) - time.monotonic())
            if (embedder := self.models.embedder(patience)) is None:
                call.notify(self.models.take_notice())
                return None
            until = call.wait_until(FOREVER if embedder.is_fast or to_the_end else SLOW_VECTOR_PATIENCE)
            for repository, job in [(each, each.embed(embedder)) for each in wanting]:
                try:
                    if job and not _wait_for(job, repository, call, until):
                        call.notify("Vectors are still being made, so keywords weigh more for now.")
                except (VeraError, CannotWrite) as error:
                    call.notify(f"Some vectors are missing, so keywords weigh more. {error}")
            return embedder

    def wind_down(self) -> None:
        """Before a command exits: keep the part of a build, or the batch of vectors, that is under way."""
        for repository in list(self._open.values()):
            repository.wind_down()

    def close_repositories(self) -> None:
        with self._guard:
            repositories, self._open = list(self._open.values()), {}
        for repository in repositories:
            repository.close()

    def close(self) -> None:
        self.close_repositories()
        self._pool.shrink(keep=0)
        self.models.close()

    def _release(self, roots: list[Path]) -> None:
        with self._guard:
            self._users.subtract(roots)
            kept = max(MAX_IDLE_REPOSITORIES, len(roots))
            idle = [root for root in list(self._open)[:-kept] if not self._users[root] and not self._open[root].is_busy]
            closing = [self._open.pop(root) for root in idle]
        for repository in closing:
            repository.close()


def repository_names(filters: Filters) -> Sequence[str]:
    first = [filters.repo] if filters.repo or not filters.repos else []
    return [*first, *filters.repos, *filters.also]


def _how_far(snapshot: LocalSnapshot, pending: Changes) -> str:
    total = len(snapshot.stamps().keys() - pending.removed | set(pending.to_read))
    return f"{total - len(pending.to_read):,} of {total:,} files of {snapshot.root.name} are indexed."


def _wait_for(job: Future[None], repository: Repository, call: Call, until: float) -> bool:
    """Whether the job ended in time. Raises what it raised."""
    while not wait([job], max(0.0, min(0.2, until - time.monotonic()))).done:
        call.deadline.check()
        if time.monotonic() >= until:
            return False
        if call.on_progress and (progress := repository.progress):
            call.on_progress(progress)
    job.result()
    return True
