"""A command's call, answered by a server of the same user that already watches the repository.

That server needs no scan of the tree, no model to load and no imports. It is only a short cut: it must have the same
code and settings, and after any failure the command does the work itself.
"""

import logging
import os
import re
import socket
import threading
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from vera.errors import VeraError
from vera.render.answer import Answer
from vera.settings import Settings
from vera.system import local
from vera.tools.dispatch import dispatch
from vera.workspace.call import Call
from vera.workspace.workspace import Workspace

log = logging.getLogger(__name__)

RELAYED_TOOLS = ("search_code", "regex_search", "structural_search", "find_references", "get_overview")
ACCEPT_SECONDS = 0.25  # a server may be suspended
_GIT_VARIABLES = r"HOME|XDG_CONFIG_HOME|GIT_CONFIG_\w+"  # which decide what git ignores


def listen(workspace: Workspace) -> None:
    """Answer commands from now on, where the system allows it."""
    prefix = _socket_prefix(workspace.settings)
    try:
        prefix.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for abandoned in prefix.parent.iterdir():
            if connection := _connect(abandoned):  # which removes a dead server's
                connection.close()
        listener = local.listen(prefix.with_name(f"{prefix.name}{os.getpid()}"))
    except (OSError, AttributeError) as error:  # Windows has no AF_UNIX
        return log.debug("Commands cannot use this server: %s", error)

    def accept() -> None:
        with suppress(OSError), listener:
            while True:
                threading.Thread(target=_answer, args=[workspace, listener.accept()[0]], daemon=True).start()

    return threading.Thread(target=accept, name="vera-relay", daemon=True).start()


def ask_a_server(workspace: Workspace, tool: str, given: Mapping[str, Any]) -> Answer | None:
    prefix = _socket_prefix(workspace.settings)
    if tool not in RELAYED_TOOLS or given.get("repos") or not (servers := list(prefix.parent.glob(f"{prefix.name}*"))):
        return None
    try:
        root = workspace.roots.resolve(given.get("repo") or "")
    except VeraError:  # such as a URL
        return None
    request = {"id": 0, "action": tool, "arguments": {**given, "repo": str(root)}, "identity": _identity(root)}
    for connection in filter(None, map(_connect, servers)):
        with suppress(OSError, KeyError), connection, connection.makefile("rb") as replies:
            connection.sendall(local.encode(request))
            if local.decode(replies.readline()):
                connection.settimeout(None)
                return _Relayed(*local.decode(replies.readline())["result"])
    return None


class _Relayed(Answer):
    def __init__(self, data: Any, notices: list[str], text: str) -> None:
        super().__init__(data, lambda _: text, notices=notices)
        self.text = text


def _answer(workspace: Workspace, connection: socket.socket) -> None:
    call = Call()

    def cancel_on_hang_up() -> None:
        with suppress(OSError):
            connection.recv(1)
        call.deadline.cancel()

    try:
        with connection, connection.makefile("rb") as requests:
            request = local.decode(requests.readline())
            tool, given, identity = request["action"], request["arguments"], request["identity"]
            if workspace.is_ready(root := Path(given["repo"])) and identity == _identity(root):
                connection.sendall(local.encode(local.HELLO))
                threading.Thread(target=cancel_on_hang_up, daemon=True).start()
                with suppress(VeraError):  # the command meets it again, and reports it in its own way
                    answer = dispatch(workspace, tool, given, call)
                    if not call.reads_environment:  # the command's own may lead to other packages
                        result = [answer.data, answer.notices, answer.text]
                        connection.sendall(local.encode(local.reply(request, result=result)))
                connection.shutdown(socket.SHUT_RDWR)
    except Exception as error:
        log.debug("A command's call was dropped: %r", error)


def _connect(path: Path) -> socket.socket | None:
    try:
        return local.connect(path, ACCEPT_SECONDS)
    except OSError as error:
        if isinstance(error, ConnectionRefusedError):
            with suppress(OSError):
                path.unlink()
        return None


def _identity(root: Path) -> list[int]:
    """Containers that share a cache may have different folders at one path."""
    status = root.stat()
    return [status.st_dev, status.st_ino]


def _socket_prefix(settings: Settings) -> Path:
    git_settings = sorted(each for each in os.environ.items() if re.fullmatch(_GIT_VARIABLES, each[0]))
    return settings.cache_dir / "servers" / f"{local.peer_name(replace(settings, short_lived=False), git_settings)}-"
