"""The open repositories of one process."""

import threading
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from vera.arguments import Filters
from vera.indexing.pool import WorkerPool
from vera.models.provider import Models
from vera.settings import Settings
from vera.store.view import View
from vera.system.platforms import return_free_memory
from vera.workspace.call import Call
from vera.workspace.forms import locate_all
from vera.workspace.group import RepositoryGroup
from vera.workspace.location import Location
from vera.workspace.repository import Repository
from vera.workspace.roots import Roots

MAX_IDLE_REPOSITORIES = 8
MAX_WARM_REPOSITORIES = 3  # the others keep their watchers, but not what they have read


class Workspace:
    def __init__(self, settings: Settings, roots: Roots, *, watch: bool) -> None:
        self.settings = settings
        self.roots = roots
        self.models = Models(settings)
        self._watch = watch
        self._pool = WorkerPool()
        self._guard = threading.Lock()
        self._open: dict[Hashable, Repository] = {}  # least recently used first
        self._users: Counter[Hashable] = Counter()

    @contextmanager
    def repositories(self, names: Sequence[str], call: Call | None = None) -> Iterator[RepositoryGroup]:
        """The repositories that these names mean, kept open for the length of the block."""
        call = call or Call()
        with call.timing("resolve"):
            roots = self.roots.with_client_roots(call.client_roots)
            located = locate_all(names, roots, self.settings, call.deadline)
        locations = {each.key: each for each in located if not each.is_published}
        patterns = [each.name for each in located if each.is_published]
        with self._guard:
            opened = [self._open_repository(location) for location in locations.values()]
            self._users.update(list(locations))
        try:
            yield RepositoryGroup(opened, list(locations.values()), self.settings, self.models, patterns)
        finally:
            self._release(list(locations))

    @contextmanager
    def views(self, filters: Filters, call: Call) -> Iterator[list[View]]:
        """For reading an index without a tool, as benchmarks do."""
        with self.repositories(filters.repository_names) as repositories, repositories.views(filters, call) as views:
            yield views

    def is_ready(self, root: Path) -> bool:
        """Whether this folder's index is open, and is not being built."""
        repository = self._open.get(Location(root).key)
        return repository is not None and repository.progress is None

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

    def _open_repository(self, location: Location) -> Repository:
        known = self._open.pop(location.key, None)
        repository = known or Repository(location, self.settings, self._pool, self.models, watch=self._watch)
        self._open[location.key] = repository
        return repository

    def _release(self, keys: list[Hashable]) -> None:
        with self._guard:
            self._users -= Counter(keys)
            closing = [self._open.pop(key) for key in self._idle_beyond(max(MAX_IDLE_REPOSITORIES, len(keys)))]
            cooling = [self._open[key] for key in self._idle_beyond(max(MAX_WARM_REPOSITORIES, len(keys)))]
        for repository in closing:
            repository.close()
        for repository in cooling:
            repository.index.close()  # its next snapshot opens it again
        if closing:
            return_free_memory()

    def _idle_beyond(self, recent: int) -> list[Hashable]:
        return [key for key in list(self._open)[:-recent] if not self._users[key] and not self._open[key].is_busy]
