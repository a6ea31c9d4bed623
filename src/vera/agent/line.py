"""A line to a host, in Vera's local protocol.

An action is a method of `host.session.Session`. The host sends `opened` with the history, `state` when it changes, each
new `record`, streamed `text`, and `notice`.
"""

import asyncio
import socket
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from typing import Any, Self

from vera.errors import VeraError
from vera.system import local
from vera.system.local import Message


class HostGone(VeraError):
    def __init__(self) -> None:
        super().__init__("The agent's host has ended.", "The conversation is saved: `vera chat --resume` reopens it.")


def send(writer: asyncio.StreamWriter, message: Message) -> None:
    if not writer.is_closing():
        writer.write(local.encode(message))


async def receive(reader: asyncio.StreamReader) -> Message:
    """Empty when the other side has gone."""
    with suppress(OSError, ValueError):
        return local.decode(await reader.readline())
    return {}


class Line:
    """`on_event` hears every event in order, and last of all `gone`."""

    def __init__(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, on_event: Callable[[Message], None]
    ) -> None:
        self._writer = writer
        self._numbers = count()
        self._replies: dict[int, asyncio.Future[Message]] = {}
        self._listener = asyncio.create_task(self._listen(reader, on_event))

    @classmethod
    async def open(cls, connection: socket.socket, on_event: Callable[[Message], None]) -> Self | None:
        reader, writer = await asyncio.open_unix_connection(sock=connection, limit=local.MAX_LINE_BYTES)
        if await receive(reader):  # a host that is ending says no hello
            return cls(reader, writer, on_event)
        writer.close()
        return None

    @property
    def is_open(self) -> bool:
        return not self._listener.done()

    async def request(self, action: str, **arguments: object) -> Any:
        if not self.is_open:
            raise HostGone
        number = next(self._numbers)
        self._replies[number] = asyncio.Future()
        send(self._writer, {"id": number, "action": action, **arguments})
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

    async def _listen(self, reader: asyncio.StreamReader, on_event: Callable[[Message], None]) -> None:
        while message := await receive(reader):
            if message["event"] == "reply":
                self._replies.pop(message["id"]).set_result(message)
            else:
                on_event(message)
        self._writer.close()
        for waiting in self._replies.values():
            waiting.set_result({})
        on_event({"event": "gone"})
