"""How Vera's processes talk on one machine: a Unix socket in a private folder, and one JSON object a line.

A server sends `HELLO` if it will serve, and else hangs up. A request has an `id` and an `action`. Its reply has the
event `reply`, the same `id`, and a `result` or an `error`. A server may send other events at any time.
"""

import json
import os
import socket
from pathlib import Path
from typing import Any

import xxhash

from vera.system.platforms import socket_address

Message = dict[str, Any]

HELLO = {"event": "hello"}
MAX_LINE_BYTES = 1 << 30  # a whole conversation comes as one line


def peer_name(*facts: object) -> str:
    """For a socket. It differs for another installation and after an upgrade, so peers always run the same code."""
    identity = (__file__, os.stat(__file__).st_mtime_ns, facts)
    return xxhash.xxh3_64_hexdigest(ascii(identity).encode())


def listen(path: Path) -> socket.socket:
    with socket_address(path) as address:
        listener = socket.create_server(address, family=socket.AF_UNIX)
    path.chmod(0o600)
    return listener


def connect(path: Path, seconds: float | None = None) -> socket.socket:
    """Raises `OSError`."""
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(seconds)
    try:
        with socket_address(path) as address:
            connection.connect(address)
    except OSError:
        connection.close()
        raise
    return connection


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def decode(line: bytes) -> Message:
    """Empty when the other side has gone."""
    return json.loads(line) if line.endswith(b"\n") else {}


def reply(request: Message, **outcome: object) -> Message:
    return {"event": "reply", "id": request.get("id"), **outcome}
