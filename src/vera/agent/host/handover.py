"""Gets a conversation from another host, such as the one from before an upgrade, where it waits for an approval.

That host would wait for ever, since no client of its release is left. So `enter`, `open` and `stop`, and the state's
`approvals`, keep their form in every release.
"""

import asyncio
from contextlib import closing, suppress
from pathlib import Path

from vera.agent.folders import dial_host, host_name
from vera.agent.line import Line
from vera.agent.setup import Origin
from vera.errors import VeraError
from vera.system.local import Message

_ANSWER_SECONDS = 10


async def ask_to_let_go(state: Path, origin: Origin, conversation: str) -> None:
    """A turn that is at work is left to finish."""
    for socket in state.glob("host-*.sock"):
        if socket.stem != host_name():
            with suppress(VeraError, TimeoutError):  # as from a host that doesn't have it
                await asyncio.wait_for(_ask(socket, origin, conversation), _ANSWER_SECONDS)


async def _ask(socket: Path, origin: Origin, conversation: str) -> None:
    events: list[Message] = []
    if (connection := dial_host(socket.parent, socket.stem)) and (line := await Line.open(connection, events.append)):
        with closing(line):
            await line.request("enter", folder=str(origin.folder), environ=origin.environ, is_attended=True)
            await line.request("open", resume=conversation)
            if events[-1].get("approvals"):
                await line.request("stop")
