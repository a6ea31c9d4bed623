"""`vera doctor`'s trial of the MCP server. It speaks JSON-RPC by hand, so that it works when the SDK is broken."""

import json
import os
import subprocess
import tempfile
import threading
from typing import IO, Any

from vera import __version__
from vera.errors import VeraError
from vera.settings import NO_MODEL
from vera.system import process

_HANDSHAKE_SECONDS = 30


def try_server() -> str:
    """Start the server as a client would, list its tools, and see it exit when its input closes."""
    # An empty folder, so that the trial can index nothing and send nothing.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, tempfile.TemporaryFile() as log:
        command = process.python_command("vera", "mcp", "--repo", folder)
        server = process.start(command, stderr=log, env={**os.environ, "VERA_MODEL": NO_MODEL})
        watchdog = threading.Timer(_HANDSHAKE_SECONDS, server.kill)
        watchdog.start()
        try:
            assert server.stdin and server.stdout
            summary = _handshake(server.stdin, server.stdout)
            server.stdin.close()
            server.wait(5)
            return summary
        except (OSError, ValueError, LookupError, TypeError, subprocess.TimeoutExpired) as error:
            log.seek(0)
            last_words = log.read().decode(errors="replace").strip().rpartition("\n")[2][:300]
            problem = f"The MCP handshake failed: {error}." + (f" The server said: {last_words}" if last_words else "")
            raise VeraError(problem, "Run `vera mcp` to see more; reinstalling Vera mends a missing module.") from None
        finally:
            watchdog.cancel()
            process.stop(server)


def _handshake(requests: IO[bytes], replies: IO[bytes]) -> str:
    def send(message: dict[str, Any]) -> None:
        requests.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        requests.flush()

    def call(method: str, params: dict[str, Any]) -> Any:
        send({"id": method, "method": method, "params": params})
        for line in replies:
            if not line.startswith(b"{"):
                raise ValueError(f"something printed {line[:80]!r} on the server's stdout")
            if (reply := json.loads(line)).get("id") == method:
                if "error" in reply:
                    raise ValueError(f"{method} was refused ({reply['error']['message']})")
                return reply["result"]
        raise ValueError(f"{method} got no answer")

    client = {"name": "vera-doctor", "version": __version__}
    greeting = call("initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    send({"method": "notifications/initialized"})
    tools = call("tools/list", {})["tools"]
    return f"`vera mcp` speaks protocol {greeting['protocolVersion']} and lists {len(tools)} tools."
