"""A client's line to the host, which it starts if none is running."""

import asyncio
import contextlib
import os
import re
import socket
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from subprocess import DEVNULL
from typing import Any, Self

from vera.agent import wire
from vera.agent.folders import host_name, state_folder
from vera.errors import VeraError
from vera.system import process

_START_SECONDS, _POLL_SECONDS = 60, 0.02
_LOG_BYTES = 1 << 20
# A command can read its parent's environment from /proc, so the host's holds no model's key.
_HOST_VARIABLES = re.compile(
    r"PATH|HOME|USER|LANG|TMPDIR|TZ|VERA_HOME|VERA_LOG|VIRTUAL_ENV|SSH_AUTH_SOCK|OPENBLAS_NUM_THREADS"
    r"|(LC_|XDG_|SSL_|HF_|PYTHON|GIT_CONFIG|GIT_SSH|LD_|DYLD_)\w*|(?i:\w+_proxy)"
)


class HostGone(VeraError):
    def __init__(self) -> None:
        super().__init__("The agent's host has ended.", "The conversation is saved: `vera chat --resume` reopens it.")


class Launcher:
    """Make it early: the host then starts while the client imports what it needs."""

    def __init__(self) -> None:
        self._state = state_folder(os.environ)
        self._log = self._state / "host.log"
        self._host: process.Process | None = None
        if line := self._dial():
            line.close()

    async def connect(self) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            if line := self._dial():
                reader, writer = await asyncio.open_unix_connection(sock=line, limit=wire.MAX_LINE_BYTES)
                if await wire.receive(reader):  # a host that is ending says no hello
                    return reader, writer
                writer.close()
            await asyncio.sleep(_POLL_SECONDS)
        raise VeraError("The agent's host does not answer.", f"See {self._log}.")

    def _dial(self) -> socket.socket | None:
        line = socket.socket(socket.AF_UNIX)
        try:
            with contextlib.chdir(self._state):  # a socket's path may have only about 100 bytes
                line.connect(f"{host_name()}.sock")
        except OSError:
            line.close()
            self._start_host()
            return None
        self._host = None
        return line

    def _start_host(self) -> None:
        if self._host and self._host.poll() is None:
            return
        if self._host and self._host.returncode > 0:
            raise VeraError("The agent's host cannot start.", f"See {self._log}.")
        environment = {name: value for name, value in os.environ.items() if _HOST_VARIABLES.fullmatch(name)}
        is_long = self._log.exists() and self._log.stat().st_size > _LOG_BYTES
        with self._log.open("wb" if is_long else "ab") as log:
            command = process.python_command("vera.agent.host")
            self._host = process.start(command, stdin=DEVNULL, stdout=log, stderr=log, cwd=self._state, env=environment)


class Connection:
    """`on_event` hears every event in order, and last of all `gone`. `state` is the latest one."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, on_event: Callable[[wire.Message], None]
    ) -> None:
        self.state: wire.Message = {}
        self._writer = writer
        self._numbers = count()
        self._replies: dict[int, asyncio.Future[wire.Message]] = {}
        self._listener = asyncio.create_task(self._listen(reader, on_event))

    @classmethod
    async def open(
        cls, launcher: Launcher, folder: Path, on_event: Callable[[wire.Message], None], *, is_attended: bool = True
    ) -> Self:
        connection = cls(*await launcher.connect(), on_event)
        environ = os.environ | {"PWD": os.getcwd()}
        await connection.request("enter", folder=str(folder), environ=environ, is_attended=is_attended)
        return connection

    async def request(self, action: str, **arguments: object) -> Any:
        if self._listener.done():
            raise HostGone
        number = next(self._numbers)
        self._replies[number] = asyncio.Future()
        wire.send(self._writer, {"id": number, "action": action, **arguments})
        reply = await asyncio.shield(self._replies[number])
        if "error" in reply:
            problem, _, remedy = reply["error"].rpartition(" ")
            raise VeraError(problem, remedy)
        if "result" not in reply:
            raise HostGone
        return reply["result"]

    def close(self) -> None:
        self._listener.cancel()
        self._writer.close()

    async def _listen(self, reader: asyncio.StreamReader, on_event: Callable[[wire.Message], None]) -> None:
        while message := await wire.receive(reader):
            if message["event"] == "reply":
                self._replies.pop(message["id"]).set_result(message)
                continue
            if message["event"] == "state":
                self.state = message
            on_event(message)
        for waiting in self._replies.values():
            waiting.set_result({})
        on_event({"event": "gone"})
