"""A model that search can do without: loaded on first use, with one notice for each cause of its absence."""

import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

from vera.errors import VeraError
from vera.models.location import ModelLocation

_RELOAD_SECONDS = 30

Model = TypeVar("Model")


class LazyModel(Generic[Model]):
    """Thread-safe. `location` is None for a model behind an endpoint."""

    def __init__(self, location: ModelLocation | None, load: Callable[[Path | None], Model]) -> None:
        self.loaded: Model | None = None
        self._location, self._load_from = location, load
        self._loading, self._noting = threading.Lock(), threading.Lock()
        self._next_load = 0.0
        self._problem: str | None = None
        self._announced: set[str] = set()

    def get(self, wait: float) -> Model | None:
        """The model, or None for now. With `wait` above 0, a model on disk is loaded before this returns, and one
        call waits that many seconds for a download."""
        if self.loaded:
            return self.loaded
        try:
            if self._location:
                self._location.folder(wait)
        except VeraError as error:
            self._problem = str(error)
            return None
        if wait > 0:
            self._load(wait)
        elif not self._loading.locked() and time.monotonic() >= self._next_load:
            # Not a daemon: native code that is still loading when the interpreter ends can abort the process.
            threading.Thread(target=self._load, args=[0], name="vera-model", daemon=False).start()
        return self.loaded

    def take_problem(self) -> str | None:
        with self._noting:
            problem = self._problem
            if self.loaded or not problem or problem in self._announced:
                return None
            self._announced.add(problem)
        return problem if not self._location or self._location.is_news(problem) else None

    def close(self) -> None:
        if self._location:
            self._location.close()

    def _load(self, wait: float) -> None:
        with self._loading:
            if self.loaded or time.monotonic() < self._next_load:
                return
            try:
                self.loaded = self._location.load(self._load_from, wait) if self._location else self._load_from(None)
            except VeraError as error:
                self._problem = str(error)
                if not (self._location and self._location.needs_download()):  # else it is loaded when it arrives
                    self._next_load = time.monotonic() + _RELOAD_SECONDS
