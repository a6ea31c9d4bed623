"""The repositories of one call: waiting for their indexes and vectors, and the views that a tool reads."""

import math
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from vera.arguments import Filters
from vera.errors import VeraError
from vera.models.embedder import Embedder
from vera.models.provider import Models
from vera.settings import Settings
from vera.store.errors import CannotWrite
from vera.store.view import View
from vera.workspace.call import Call
from vera.workspace.filters import filtered_view, has_git_scope, skipped_files, unindexed_entries
from vera.workspace.location import Location
from vera.workspace.repository import Repository
from vera.workspace.roots import short_names
from vera.workspace.snapshots import open_snapshot

if TYPE_CHECKING:
    from vera.store.catalog.snapshot import CatalogSnapshot

# How long a call waits for background work that it can do without.
UPDATE_WAIT_SECONDS = 3.0
DOWNLOAD_WAIT_SECONDS = 3.0
SLOW_VECTORS_WAIT_SECONDS = 2.0
MAX_NAMED_IN_CATALOG = 8


@dataclass(frozen=True)
class RepositoryGroup:
    members: Sequence[Repository]
    locations: Sequence[Location]  # one for each member
    settings: Settings
    models: Models
    patterns: Sequence[str] = ()  # names and globs in the catalog, whose repositories are not among the members

    def __iter__(self) -> Iterator[Repository]:
        return iter(self.members)

    @contextmanager
    def views(
        self,
        filters: Filters,
        call: Call,
        *,
        reads_unindexed: bool = False,
        only_one: bool = False,
        is_whole: bool = False,
    ) -> Iterator[list[View]]:
        """Each repository, brought up to date and filtered.

        A tool that `reads_unindexed` files from disk itself is complete without the index, and hardly waits for it.
        One whose answer `is_whole` is told of the skipped files.
        """
        call.notify(*(each.notice for each in self.locations))
        if self.patterns and has_git_scope(filters):
            raise VeraError("The catalog holds one commit of a repository.", "Leave out changed, since and base.")
        published = self.published(None if only_one else filters, call)
        names = self._names(published, only_one, call)
        with call.timing("refresh"):
            causes = self.refresh(call, UPDATE_WAIT_SECONDS if reads_unindexed else math.inf)
        with ExitStack() as snapshots:
            views, extensions = [], self.settings.extensions
            for name, repository, cause in zip(names, self, causes, strict=False):
                opening = open_snapshot(repository, call, cause, reads_unindexed=reads_unindexed)
                snapshot, unindexed = snapshots.enter_context(opening)
                entries = unindexed_entries(unindexed, extensions)
                selection = repository.refresher.latest_selection() if is_whole else None
                skipped = skipped_files(snapshot, selection.gaps, extensions) if selection else []
                views.append(filtered_view(name, snapshot, filters, entries, skipped, call.deadline))
            for name, each in zip(names[len(views) :], published, strict=True):
                skipped = skipped_files(each, {}, extensions) if is_whole else []
                views.append(filtered_view(name, each, filters, [], skipped, call.deadline))
            yield views

    def published(self, filters: Filters | None, call: Call) -> "list[CatalogSnapshot]":
        """The catalog's repositories that can answer. Without `filters`, there must be just one."""
        if not self.patterns:
            return []
        from vera.workspace.catalog.choice import open_published

        with call.timing("resolve"):
            return open_published(self.patterns, filters, self.settings, call)

    def refresh(self, call: Call, seconds: float = math.inf, *, unlimited: bool = False) -> list[str]:
        """For each repository, why its index is behind the tree after so many seconds, or "" if it is not."""
        until = call.wait_until(seconds)
        jobs = [repository.refresh(unlimited=unlimited) for repository in self]
        causes = []
        for repository, job in zip(self, jobs, strict=True):
            has_index = repository.refresher.has_index
            try:
                is_done = job is None or _wait_for(job, repository, call, until)
                while not is_done and job and not has_index() and not call.deadline.has_passed():
                    is_done = _wait_for(job, repository, call, time.monotonic() + 0.1)
                causes.append("" if is_done else f"{repository.activity}; ask again for a complete answer.")
            except CannotWrite as error:
                remedy = "Free some space, or set VERA_INDEX_DIR to a writable folder."
                if not has_index():
                    raise VeraError(f"The index cannot be written: {error}.", remedy) from None
                causes.append(f"The index cannot be written ({error}). {remedy}")
            call.notify(*repository.refresher.take_notices(), _all_excluded(repository))
        return causes

    def start_loading_model(self) -> bool:
        """So that the model loads, or downloads, alongside the refresh. False if every index is for keywords only."""
        if is_wanted := bool(self._with_vectors() or self.patterns):
            self.models.embedder(0)
        return is_wanted

    def embedder(self, call: Call, *, to_the_end: bool = False) -> Embedder | None:
        """The embedder, once it has had its time to make the missing vectors."""
        if not (repositories := self._with_vectors()) and not self.patterns:
            return None
        with call.timing("vectors"):
            seconds = 60 if to_the_end else max(0.01, call.wait_until(DOWNLOAD_WAIT_SECONDS) - time.monotonic())
            if (embedder := self.models.embedder(seconds)) is None:
                call.notify(self.models.take_notice())
                return None
            until = call.wait_until(math.inf if embedder.is_fast or to_the_end else SLOW_VECTORS_WAIT_SECONDS)
            for repository, job in [(each, each.embed(embedder)) for each in repositories]:
                try:
                    if job and not _wait_for(job, repository, call, until):
                        call.notify("Vectors are still being made, so keywords weigh more for now.")
                except (VeraError, CannotWrite) as error:
                    call.notify(f"Some vectors are missing, so keywords weigh more. {error}")
            return embedder

    def _with_vectors(self) -> list[Repository]:
        return [each for each in self if not each.options.latest.full_text_only]

    def _names(self, published: "Sequence[CatalogSnapshot]", only_one: bool, call: Call) -> Sequence[str | None]:
        """What paths start with in an answer from several repositories. The answer opens with the key."""
        locations = [*self.locations, *(Location(each.root, label=each.label) for each in published)]
        is_glob = any("*" in each or "?" in each for each in self.patterns)
        if only_one or (len(locations) == 1 and not is_glob):
            call.notify(*(f"{each.label}." for each in published))
            return [None]
        names = short_names([each.root.parent / (each.name or each.root.name) for each in locations])
        folders = [f"{name} = {each.label or each.root}" for name, each in zip(names, locations, strict=True)]
        if len(published) > MAX_NAMED_IN_CATALOG:
            folders[len(self.locations) :] = [f"{len(published)} in the catalog, where a path starts with one's name"]
        call.notices.insert(0, f"Repositories: {', '.join(folders)}")
        return names


def _all_excluded(repository: Repository) -> str:
    selection = repository.refresher.selection
    if selection and not selection.stamps and (rule := selection.user_rule):
        return f"Every file of {repository.root} is excluded, as by `{rule.pattern}` ({rule.source})."
    return ""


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
