"""A client's connection to the host."""

import asyncio
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from vera.agent.clients.launcher import Launcher
from vera.agent.line import Line
from vera.errors import VeraError
from vera.system.local import Message

_START_SECONDS, _POLL_SECONDS = 60, 0.01


async def open_line(launcher: Launcher, on_event: Callable[[Message], None]) -> Line:
    deadline = time.monotonic() + _START_SECONDS
    while time.monotonic() < deadline:
        if (connection := launcher.dial()) and (line := await Line.open(connection, on_event)):
            return line
        await asyncio.sleep(_POLL_SECONDS)
    raise VeraError("The agent's host does not answer.", f"See {launcher.log}.")


class Connection:
    """If the host has ended, a request starts another and reopens the conversation. `state` is the latest one."""

    def __init__(
        self,
        launcher: Launcher,
        folder: Path,
        on_event: Callable[[Message], None],
        *,
        is_attended: bool = True,
        servers: Message | None = None,
    ) -> None:
        self.state: Message = {}
        self._launcher, self._on_event = launcher, on_event
        environ = os.environ | {"PWD": os.getcwd()}
        self._origin = {"folder": str(folder), "environ": environ, "is_attended": is_attended, "servers": servers}
        self._line: Line | None = None
        self._connecting = asyncio.Lock()

    @property
    def options(self) -> Message:
        return {name: self.state[name] for name in ("mode", "agent", "model", "overrides")}

    async def connect(self) -> Line:
        async with self._connecting:
            if not (self._line and self._line.is_open):
                line = await open_line(self._launcher, self._hear)
                try:
                    await line.request("enter", **self._origin)
                    if self.state:
                        await line.request("reopen", name=self.state["id"], options=self.options)
                except VeraError:
                    line.close()
                    raise
                self._line = line
            return self._line

    async def request(self, action: str, **arguments: object) -> Any:
        return await (await self.connect()).request(action, **arguments)

    def close(self) -> None:
        if self._line:
            self._line.close()

    def _hear(self, event: Message) -> None:
        if event["event"] == "state":
            self.state = event
        elif event["event"] == "gone":
            if not self._line:  # it ended before it had the conversation, and would do so again
                return
            self._line = None
            self.state = self.state and self.state | {"is_busy": False, "started": None, "approvals": []}
        self._on_event(event)
