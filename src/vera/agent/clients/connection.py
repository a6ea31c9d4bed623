"""A client's line to the host, which it starts if none is running."""

import asyncio
import os
import re
import socket
import time
from collections.abc import Callable
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from vera.agent.folders import host_name, state_folder
from vera.agent.line import Line, dial
from vera.errors import VeraError
from vera.system import process
from vera.system.local import Message

_START_SECONDS, _POLL_SECONDS = 60, 0.01
_LOG_BYTES = 1 << 20
# A command can read its parent's environment from /proc, so the host's holds no model's key.
_HOST_VARIABLES = re.compile(
    r"PATH|HOME|USER|LANG|TMPDIR|TZ|VERA_HOME|VERA_LOG|VIRTUAL_ENV|SSH_AUTH_SOCK|OPENBLAS_NUM_THREADS"
    r"|(LC_|XDG_|SSL_|HF_|PYTHON|GIT_CONFIG|GIT_SSH|LD_|DYLD_)\w*|(?i:\w+_proxy)"
)


class Launcher:
    """Make it early: the host then starts while the client imports what it needs."""

    def __init__(self) -> None:
        self.state = state_folder(os.environ)
        self._log = self.state / "host.log"
        self._host: process.Process | None = None
        if connection := self._dial():
            connection.close()

    async def connect(self, on_event: Callable[[Message], None]) -> Line:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            if (connection := self._dial()) and (line := await Line.open(connection, on_event)):
                return line
            await asyncio.sleep(_POLL_SECONDS)
        raise VeraError("The agent's host does not answer.", f"See {self._log}.")

    def _dial(self) -> socket.socket | None:
        if connection := dial(self.state / f"{host_name()}.sock"):
            self._host = None
        else:
            self._start_host()
        return connection

    def _start_host(self) -> None:
        if self._host and self._host.poll() is None:
            return
        if self._host and self._host.returncode > 0:
            raise VeraError("The agent's host cannot start.", f"See {self._log}.")
        environment = {name: value for name, value in os.environ.items() if _HOST_VARIABLES.fullmatch(name)}
        is_long = self._log.exists() and self._log.stat().st_size > _LOG_BYTES
        with self._log.open("wb" if is_long else "ab") as log:
            command = process.python_command("vera.agent.host")
            self._host = process.start(command, stdin=DEVNULL, stdout=log, stderr=log, cwd=self.state, env=environment)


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
                line = await self._launcher.connect(self._hear)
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
