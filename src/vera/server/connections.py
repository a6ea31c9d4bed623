"""Keeps connections that send nothing from using up the server's descriptors, which uvicorn alone would let them."""

import asyncio
import socket
import time
from contextlib import suppress

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

IDLE_SECONDS = 10
MAX_DESCRIPTORS = 4096
# asyncio takes a whole backlog at a time, before any connection can be closed to make room.
ACCEPTED_AT_ONCE = 8


class Connection(H11Protocol):
    """At the limit, a new one takes the place of the one that has waited longest for a whole request."""

    limit = MAX_DESCRIPTORS // 2

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_request()
        others = [each for each in self.connections if isinstance(each, Connection) and not each.transport.is_closing()]
        if len(others) > self.limit:
            min((each for each in others if each._is_waiting()), key=lambda each: each._since).transport.abort()

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._await_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _await_request(self) -> None:
        self._since = time.monotonic()
        self._timer = self.loop.call_later(IDLE_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        """Once its headers have come, the gate times a request."""
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()

    def _is_waiting(self) -> bool:
        return self.cycle is None or self.cycle.response_complete or self.cycle.more_body


class Server(uvicorn.Server):
    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        Connection.limit = _descriptor_limit() // 2  # the rest are for indexes, workers and watches
        await super().startup(sockets)
        for listener in sockets or ():
            listener.listen(socket.SOMAXCONN)  # the system's own queue costs no descriptors


def _descriptor_limit() -> int:
    with suppress(ImportError):  # Windows has no such limit
        import resource

        soft, hard = (
            each if 0 < each < MAX_DESCRIPTORS else MAX_DESCRIPTORS
            for each in resource.getrlimit(resource.RLIMIT_NOFILE)
        )
        if soft < hard:
            resource.setrlimit(resource.RLIMIT_NOFILE, (hard, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
        return hard
    return MAX_DESCRIPTORS
