"""`vera chat`: Vera's own agent in the terminal."""

import sys

import click

from vera.cli.agent_extra import (
    agent_option,
    message_from,
    mode_option,
    model_option,
    repo_option,
    require_agent,
    working_folder,
)
from vera.cli.options import json_option, wants_json
from vera.errors import VeraError


@click.command("chat", epilog='\b\nExamples:\n  vera chat "make the cache expire"\n  vera chat --resume --print /undo')
@click.argument("prompt", nargs=-1)
@mode_option
@agent_option
@model_option
@click.option(
    "--resume", is_flag=False, flag_value="latest", metavar="[ID]", help="Reopen a conversation; default: the latest."
)
@click.option(
    "--print", "message", metavar="MESSAGE", help="Run one turn (- reads stdin). What would need approval is denied."
)
@repo_option
@json_option
def command(prompt: tuple[str, ...], message: str | None, repo: str | None, **chosen: str | None) -> None:
    """Work with Vera's own agent, which searches, edits and runs commands. PROMPT is the first message."""
    require_agent()
    folder, options = working_folder(repo), {name: value for name, value in chosen.items() if value}
    if " " in options.get("resume", ""):  # no id has a space
        prompt, options["resume"] = (options["resume"], *prompt), "latest"
    if message is not None:
        if prompt:
            raise click.UsageError("--print takes the whole message: put it in quotes.")
        from vera.agent.clients.one_turn import print_turn

        print_turn(folder, message_from(message), options, as_json=wants_json(), is_question=False)
        return
    if wants_json() or not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise VeraError("The chat needs a terminal, and prints no JSON.", "For one turn, add --print MESSAGE.")
    from vera.agent.clients.launcher import Launcher

    launcher = Launcher()
    import asyncio

    from vera.agent.clients.terminal.app import Terminal

    asyncio.run(Terminal(launcher, folder).run(options, " ".join(prompt)))
