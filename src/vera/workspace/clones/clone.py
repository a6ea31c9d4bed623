"""One URL and revision in the cache: its checkout, its index, and a record of its last fetch."""

import json
import time
from pathlib import Path
from typing import NamedTuple

from vera.settings import Settings
from vera.workspace.cache import entry_folder, folder_name
from vera.workspace.clones.url import GitUrl

RETRY_SECONDS = 60


class State(NamedTuple):
    commit: str = ""  # empty while the checkout is not whole
    fetched: float = 0
    tried: float = 0
    problem: str = ""  # with the last try


class Clone:
    def __init__(self, url: GitUrl, settings: Settings) -> None:
        self.url, self.limits = url, settings.clones
        self.folder = entry_folder(settings, "clone", url.name, url.key)
        self.checkout = self.folder / "checkout" / folder_name(url.name)
        self._state_file = self.folder / "state.json"

    def state(self) -> State:
        try:
            state = State(**json.loads(self._state_file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return State()
        return state if Path(self.checkout, ".git").is_dir() else state._replace(commit="")

    def save(self, state: State) -> None:
        staged = self._state_file.with_suffix(".new")
        staged.write_text(json.dumps(state._asdict()))
        staged.replace(self._state_file)

    def needs_fetch(self, state: State) -> bool:
        """A commit never changes. After a failure the old copy serves for a while, so that calls stay quick."""
        revision, age = self.url.revision.lower(), self.limits.refresh_seconds
        if not state.commit:
            return True
        if len(revision) >= 7 and state.commit.startswith(revision):
            return False
        return abs(time.time() - state.tried) >= (min(age, RETRY_SECONDS) if state.problem else age)
