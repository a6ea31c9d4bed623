"""`vera mcp`: the stdio server."""

import os
from contextlib import closing

import click

from vera import __version__
from vera.cli.session import open_workspace
from vera.tools import relay


@click.command("mcp", epilog="\b\nExample:\n  claude mcp add vera -- vera mcp")
@click.option("--repo", "served", multiple=True, metavar="DIR", help="A repository to serve; the first is the default.")
@click.option("--restrict", is_flag=True, help="Serve only the --repo folders.")
def command(served: tuple[str, ...], restrict: bool) -> int:
    """Serve the seven tools over MCP on stdin and stdout."""
    from vera.server.stdio import exit_with_parent, serve

    project = os.environ.get("CLAUDE_PROJECT_DIR", "")
    workspace = open_workspace(long_lived=True, served=served, project=project, restrict=restrict)
    exit_with_parent()
    if not restrict:
        relay.listen(workspace)
    with closing(workspace.models):
        return serve(workspace, __version__)
