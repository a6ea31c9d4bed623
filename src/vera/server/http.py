"""The MCP server over stateless Streamable HTTP, for a team or a remote agent."""

import ipaddress
import socket
from collections.abc import Sequence

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from vera.errors import VeraError
from vera.server.connections import ACCEPTED_AT_ONCE, Connection, Server
from vera.server.gate import HEALTH_PATH, Gate
from vera.server.handlers import Handlers

MAX_REQUEST_BYTES = 2 << 20  # the longest queries that a call may hold come to half of this
SHUTDOWN_SECONDS = 20  # which is as long as a call can take
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")


def listen(host: str, port: int, *, has_token: bool) -> socket.socket:
    try:
        # IPv4 first: it is what a client that was given `localhost` is surest to try.
        family, *_, address = min(socket.getaddrinfo(host, port, type=socket.SOCK_STREAM))
        if not has_token and not ipaddress.ip_address(address[0]).is_loopback:
            remedy = "Set VERA_SERVE_TOKEN to a long random secret, or leave out --host."
            raise VeraError(f"Other machines can reach {host}, so it needs a token.", remedy)
        return socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise VeraError(f"Cannot listen on {host!r}, port {port}: {error}.", "Check --host and --port.") from None


def url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://{_in_url(host)}:{port}/mcp"


def serve(handlers: Handlers, version: str, listener: socket.socket, host_names: Sequence[str], token: str) -> None:
    """On SIGTERM or Ctrl-C it answers the calls under way, and then passes the signal on to the earlier handler."""
    hosts = [f"{_in_url(name)}{port}" for name in (*_LOOPBACK_NAMES, *host_names) for port in ("", ":*")]
    origins = [f"{scheme}://{host}" for host in hosts for scheme in ("http", "https")]
    security = TransportSecuritySettings(allowed_hosts=hosts, allowed_origins=origins)
    app = handlers.server(version).streamable_http_app(
        json_response=True,
        stateless_http=True,
        max_request_body_size=MAX_REQUEST_BYTES,
        transport_security=security,
        custom_starlette_routes=[Route(HEALTH_PATH, PlainTextResponse("ok\n"), methods=["GET"])],
    )
    config = uvicorn.Config(
        Gate(app, security, token),
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        http=Connection,
        backlog=ACCEPTED_AT_ONCE,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    Server(config).run([listener])


def _in_url(host: str) -> str:
    return f"[{host}]" if host.count(":") > 1 and not host.startswith("[") else host
