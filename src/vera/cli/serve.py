"""`vera serve`: the HTTP server."""

import os
import signal
import socket
from contextlib import closing, suppress

import click

from vera import __version__
from vera.cli.session import open_workspace
from vera.render.text import one_line
from vera.workspace.access import FOLDERS
from vera.workspace.forms import FORMS

_ALLOWABLE = sorted({FOLDERS, *(need for form in FORMS for need in form.needs)})


@click.command("serve", epilog="\b\nExample:\n  vera serve --repo . --port 8372")
@click.option(
    "--repo", "served", multiple=True, required=True, metavar="DIR", help="A repository to serve; first the default."
)
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but loopback needs VERA_SERVE_TOKEN.")
@click.option("--port", type=click.IntRange(0, 65535), default=8372, show_default=True, help="0 takes a free one.")
@click.option("--allow", multiple=True, type=click.Choice(_ALLOWABLE), help="Let calls name these too. Repeatable.")
@click.option("--allow-host", multiple=True, metavar="NAME", help="A name that clients reach it by. Repeatable.")
@click.option("--max-calls", type=click.IntRange(1), default=16, show_default=True, help="Calls that run at once.")
def command(
    served: tuple[str, ...], host: str, port: int, allow: tuple[str, ...], allow_host: tuple[str, ...], max_calls: int
) -> None:
    """Serve the seven tools over HTTP, for a team or a remote agent.

    MCP is at /mcp, and a health check at /healthz. If VERA_SERVE_TOKEN is set, clients must send it as a bearer token.
    """
    from vera.server.handlers import Handlers
    from vera.server.http import listen, serve, url_of

    token = os.environ.pop("VERA_SERVE_TOKEN", "").strip()  # so that no child process inherits it
    workspace = open_workspace(long_lived=True, served=served, restrict=True, allowed=allow)
    roots = list(map(str, workspace.roots.access.served))
    listener = listen(host, port, has_token=bool(token))
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), closing(workspace.models), workspace.repositories(roots) as repositories:
        repositories.start_loading_model()
        for repository in repositories:
            repository.refresh(unlimited=True)
        click.echo(one_line(f"Serving {', '.join(roots)} at {url_of(listener)}"), err=True)
        serve(Handlers(workspace, max_calls), __version__, listener, [host, socket.gethostname(), *allow_host], token)
