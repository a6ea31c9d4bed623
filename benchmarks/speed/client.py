"""A bare MCP stdio client, so that every server is timed with the same small overhead."""

import json
import os
import select
import subprocess
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

Command = Sequence[str | Path]

SILENCE_SECONDS = 300
EXIT_SECONDS = 10


class Failure(Exception):
    """A tool gave no answer, or one that must not be counted."""


class Server:
    """Ready once constructed: it has replied to `initialize`."""

    def __init__(self, command: Command, folder: Path, environment: Mapping[str, str], log: Path) -> None:
        with log.open("ab") as errors:
            self.process = subprocess.Popen(
                command, cwd=folder, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=errors
            )
        self._log = log
        self._unread = b""
        self._last_id = 0
        client = {"name": "benchmark", "version": "1"}
        try:
            self._request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
            self._send(method="notifications/initialized")
        except BaseException:
            self.close()
            raise

    def call(self, tool: str, /, **arguments: object) -> str:
        result = self._request("tools/call", name=tool, arguments=arguments)
        text: str = result["content"][0]["text"]
        if result.get("isError"):
            raise Failure(f"{tool} {arguments}: {text}")
        return text

    def close(self) -> bool:
        """Whether the server left by itself when its input ended."""
        assert self.process.stdin and self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.close()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(EXIT_SECONDS)
        has_left = self.process.poll() is not None
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()
        return has_left

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, method: str, **params: object) -> Any:
        self._last_id += 1
        self._send(id=self._last_id, method=method, params=params)
        while (reply := self._receive()).get("id") != self._last_id or "method" in reply:
            pass
        if "error" in reply:
            raise Failure(f"{method}: {reply['error']}")
        return reply["result"]

    def _send(self, **message: object) -> None:
        assert self.process.stdin
        with suppress(BrokenPipeError):  # the missing reply reports it
            self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            self.process.stdin.flush()

    def _receive(self) -> Any:
        assert self.process.stdout
        while b"\n" not in self._unread:
            if not select.select([self.process.stdout], [], [], SILENCE_SECONDS)[0]:
                raise Failure(f"The server was silent for {SILENCE_SECONDS} s.")
            if not (data := os.read(self.process.stdout.fileno(), 1 << 16)):
                raise Failure(f"The server ended without a reply; see {self._log}.")
            self._unread += data
        line, self._unread = self._unread.split(b"\n", 1)
        return json.loads(line)
