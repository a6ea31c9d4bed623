"""The MCP server on stdin and stdout. It ends with its client, at once: the index needs no shutdown."""

import logging
import os
import signal
import sys
import threading
import time

import anyio
from mcp.server.stdio import stdio_server

from vera.server.client_roots import ClientRoots
from vera.server.handlers import Handlers
from vera.system import platforms
from vera.workspace.workspace import Workspace

log = logging.getLogger(__name__)

MAX_CALLS = 32
PARENT_POLL_SECONDS = 1.0
EXIT_SECONDS = 1.0


def serve(workspace: Workspace, version: str) -> int:
    """The exit status."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if platforms.SYSTEM == "win32":
        import numpy  # noqa: F401 (it can hang if first imported while stdin is being read)
    try:
        anyio.run(_run, workspace, version)
    except Exception:
        log.exception("The connection to the client failed")
        return 1
    return 0


def exit_with_parent() -> None:
    """A killed client's pipe stays open if another of its children inherited it."""

    def watch(parent: int) -> None:
        while os.getppid() == parent:
            time.sleep(PARENT_POLL_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, args=[os.getppid()], daemon=True).start()


async def _run(workspace: Workspace, version: str) -> None:
    async with stdio_server() as (read_stream, write_stream), anyio.create_task_group() as tasks:
        sys.stdout = sys.stderr
        client_roots = ClientRoots(tasks) if workspace.roots.wants_client_roots else None
        try:
            server = Handlers(workspace, MAX_CALLS, client_roots).server(version)
            await server.run(read_stream, write_stream, server.create_initialization_options())
        except Exception:
            log.exception("The server failed")
            os._exit(1)
        finally:
            # The transport's threads cannot be interrupted, and may be waiting on a pipe that stays open.
            threading.Timer(EXIT_SECONDS, os._exit, [1]).start()
        tasks.cancel_scope.cancel()
