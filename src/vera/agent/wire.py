"""What passes between the host and its clients: one JSON object a line.

A client sends `{"id", "action", ...}`, where the action is a method of `host.session.Session`, and gets
`{"event": "reply", "id", "result" or "error"}`. The host also sends `hello` on connection, `opened` with the history,
`state` when it changes, each new `record`, streamed `text`, and `notice`.
"""

import asyncio
import json
from typing import Any

MAX_LINE_BYTES = 1 << 30  # a whole conversation comes as one line

Message = dict[str, Any]


def send(writer: asyncio.StreamWriter, message: Message) -> None:
    if not writer.is_closing():
        writer.write(json.dumps(message).encode() + b"\n")


async def receive(reader: asyncio.StreamReader) -> Message | None:
    """None when the other side has gone."""
    try:
        message: Message = json.loads(await reader.readline())
    except (OSError, ValueError):
        return None
    return message
