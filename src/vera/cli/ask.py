"""`vera ask`: one read-only answer from Vera's own agent."""

import click

from vera.cli.agent_extra import message_from, model_option, repo_option, require_agent, working_folder
from vera.cli.options import json_option, wants_json


@click.command("ask", epilog='\b\nExample:\n  vera ask "how do sessions expire?"')
@click.argument("question", nargs=-1, required=True)
@model_option
@repo_option
@json_option
def command(question: tuple[str, ...], model: str | None, repo: str | None) -> None:
    """Have a model answer a question about the code, with checked citations.

    It changes nothing. A QUESTION of - is read from stdin.
    """
    require_agent()
    from vera.agent.clients.one_turn import print_turn

    options = {"mode": "readonly", "agent": "investigate", "model": model or ""}
    text = message_from(" ".join(question))
    print_turn(working_folder(repo), text, options, as_json=wants_json(), is_question=True)
