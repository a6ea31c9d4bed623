"""The host's live conversations, and each workspace's toolbox."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path

from vera.agent.conversation import Conversation
from vera.agent.host.handover import ask_to_let_go
from vera.agent.journal import Journal, OpenElsewhere
from vera.agent.records import Options
from vera.agent.setup import Setup
from vera.agent.tools.toolbox import Toolbox
from vera.errors import VeraError
from vera.settings.agent import Limits

_HANDOVER_TRIES, _HANDOVER_PAUSE_SECONDS = 30, 0.1


class Registry:
    def __init__(self, state: Path) -> None:
        self.state = state
        self.clients = 0
        self.idle_seconds = Limits().idle_seconds  # as the latest client's settings have it
        self._roots: list[Conversation] = []
        self._toolboxes: dict[Path, Toolbox] = {}
        self._last_used: dict[Path, float] = {}
        self._last_busy = time.monotonic()

    def live(self, name: str) -> Conversation | None:
        return next((each for each in self._all() if each.id == name), None)

    def create(self, setup: Setup, name: str = "") -> Conversation:
        defaults = Options(mode=setup.config.mode, agent=setup.config.agent, model="")
        return self._admit(Journal.create(self.state, setup.root, defaults, name=name), setup, None)

    async def open(self, name: str, setup: Setup) -> Conversation:
        for attempt in range(_HANDOVER_TRIES):
            with suppress(OpenElsewhere):
                return self._open(name, setup)
            if not attempt:
                await ask_to_let_go(self.state, setup.origin, name)
            await asyncio.sleep(_HANDOVER_PAUSE_SECONDS)  # the other host lets go at its next sweep
        raise OpenElsewhere

    def _open(self, name: str, setup: Setup) -> Conversation:
        """A child comes with its parents, whose permissions bound its own."""
        live = self.live(name)
        journal = live.journal if live else Journal.open(self.state, name)
        try:
            if journal.header.workspace != str(setup.root):
                raise VeraError(f"Conversation {name} belongs to {journal.header.workspace}.", "Resume it there.")
            if live:
                return live
            parent = journal.header.parent
            return self._admit(journal, setup, self._open(parent, setup) if parent else None)
        except VeraError:
            if not live:
                journal.close()
            raise

    async def sweep(self) -> bool:
        """Lets go of what nobody uses. True once the host has been idle for long enough."""
        now = time.monotonic()
        for root in list(self._roots):
            self._last_used[root.setup.root] = now
            for each in reversed(list(root.family())):
                if not (each.turn or each.listeners or each.children):
                    each.journal.close()
                    (each.parent.children if each.parent else self._roots).remove(each)
        for folder in list(self._toolboxes):
            if now - self._last_used[folder] > self.idle_seconds:
                await self._toolboxes.pop(folder).close()
            else:
                await self._toolboxes[folder].release_editors_servers(each.setup for each in self._all())
        if self.clients or self._roots:
            self._last_busy = now
        return now - self._last_busy > self.idle_seconds

    async def close(self) -> None:
        for conversation in self._all():
            await conversation.stop()
        for toolbox in self._toolboxes.values():
            await toolbox.close()

    def _all(self) -> list[Conversation]:
        return [each for root in self._roots for each in root.family()]

    def _admit(self, journal: Journal, setup: Setup, parent: Conversation | None) -> Conversation:
        self._last_used[setup.root] = time.monotonic()
        conversation = Conversation(journal, setup, self._toolboxes.setdefault(setup.root, Toolbox()), parent)
        if not parent:
            self._roots.append(conversation)
        return conversation
