"""`vera acp`: Vera's own agent for an editor."""

import click

from vera.cli.agent_extra import agent_option, mode_option, model_option, require_agent


@click.command("acp")
@mode_option
@agent_option
@model_option
def command(**chosen: str | None) -> None:
    """Serve Vera's own agent to an editor, over the Agent Client Protocol on stdin and stdout."""
    require_agent()
    from vera.agent.clients.launcher import Launcher

    launcher = Launcher()
    import asyncio

    from vera.agent.clients.editor.agent import serve

    asyncio.run(serve(launcher, {name: value for name, value in chosen.items() if value}))
