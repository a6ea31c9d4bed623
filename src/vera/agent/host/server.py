"""Listens for clients, and ends when there has been nothing to do for a while."""

import asyncio
import logging
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from vera.agent import line
from vera.agent.folders import host_name
from vera.agent.host.registry import Registry
from vera.agent.host.session import Session
from vera.system import local

log = logging.getLogger(__name__)

_SWEEP_SECONDS = 0.5
_THREADS = 256  # each running command and search holds one


async def serve(state: Path) -> None:
    registry = Registry(state)
    loop = asyncio.get_running_loop()
    loop.set_default_executor(ThreadPoolExecutor(_THREADS))
    is_ending = asyncio.Event()
    loop.add_signal_handler(signal.SIGTERM, is_ending.set)

    async def attend(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        session = Session(registry, writer)
        registry.clients += 1
        try:
            line.send(writer, local.HELLO)
            while request := await line.receive(reader):
                await session.handle(request)
        finally:
            registry.clients -= 1
            writer.close()
            await session.leave()

    # By a relative name, since a socket's path may have only about 100 bytes. The folder is private already.
    socket = Path(f"{host_name()}.sock")
    socket.unlink(missing_ok=True)  # a killed host's
    server = await asyncio.start_unix_server(attend, sock=local.listen(socket), limit=local.MAX_LINE_BYTES)
    # Without its socket, as when the folder was deleted, no client can ever reach it.
    while not is_ending.is_set() and socket.exists() and not await registry.sweep():
        await asyncio.sleep(_SWEEP_SECONDS)
    log.info("The host ends")
    server.close()
    socket.unlink(missing_ok=True)
    await registry.close()
