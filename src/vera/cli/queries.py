"""The seven tools as commands, built from their declarations."""

import json
import logging
import os
import sys
from dataclasses import Field
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import click

from vera.arguments import ImpactArguments, TraceArguments
from vera.cli.options import json_option, timing_option, wants_json, wants_timing
from vera.cli.session import open_workspace, terminal_call
from vera.errors import VeraError
from vera.render.answer import Answer
from vera.render.text import one_line
from vera.tools.dispatch import dispatch
from vera.tools.operations import TOOLS, Tool
from vera.tools.relay import ask_a_server

if TYPE_CHECKING:
    from vera.impact.records import Impact
    from vera.render.impact import ImpactAnswer


def query_command(name: str) -> click.Command:
    if name == "dead-code":
        summary = "List the symbols that nothing refers to."
        tool = TOOLS["structural_search"]._replace(command=name, summary=summary, examples=["", "--path src"])
        return _command(tool, summary, kind="unused", query="")
    if name == "impact":
        summary = "Say what a change breaks, and which tests to run."
        examples = ["", "--since HEAD", "--base main --check", "src/auth/session.py", "SessionStore.purge"]
        tool = Tool(TOOLS["find_references"].operation, ImpactArguments, name, summary, examples)
        command = _command(tool, f"{summary} Lists the routes, callers and related files that it reaches too.")
        help = "Exit with 1 on a certain break, and with 2 if the change could not be checked whole."
        command.params.append(click.Option(["--check"], is_flag=True, help=help))
        help = "markdown gives a comment for a pull request."
        command.params.append(click.Option(["--format"], type=click.Choice(["text", "markdown"]), help=help))
        return command
    if name == "trace":
        summary = "Follow a flow from its start to its effects."
        examples = ['"checkout form until the order is saved"', '"POST /orders" send_receipt', "SessionStore.purge"]
        tool = Tool(TOOLS["search_code"].operation, TraceArguments, name, summary, examples)
        command = _command(tool, f"{summary} Crosses requests, jobs, events and callbacks.", trace=True)
        help = "mermaid gives a diagram for a pull request or a wiki."
        command.params.append(click.Option(["--format"], type=click.Choice(["text", "mermaid"]), help=help))
        return command
    tool = next(tool for tool in TOOLS.values() if tool.command == name)
    return _command(tool, tool.description)


def _command(tool: Tool, description: str, **fixed: Any) -> click.Command:
    declared = [each for each in tool.arguments.offered("cli") if each.name not in fixed]
    positional = [f"{each.name.upper()}: {_help(each)}" for each in declared if each.metadata.get("positional")]
    for other in TOOLS.values():
        description = description.replace(other.name, f"`vera {other.command}`")
    examples = "".join(f"\n  vera {tool.command} {example}".rstrip() for example in tool.examples)
    command = click.Command(
        tool.command,
        callback=partial(_run, tool, **fixed),
        params=list(map(_parameter, declared)),
        help="\n\n".join([description, *positional]),
        short_help=tool.summary,
        epilog=f"\b\nExamples:{examples}",
    )
    return timing_option(json_option(command))


def _parameter(declared: Field[Any]) -> click.Parameter:
    rules = declared.metadata
    kind: type = type(declared.default)
    if rules.get("positional"):
        return click.Argument(
            [declared.name],
            nargs=-1 if kind is tuple or rules.get("joined") else 1,
            required=bool(rules.get("required")),
            metavar=rules.get("metavar"),
            callback=(lambda _, __, words: " ".join(words)) if rules.get("joined") else None,
        )
    names = [*(rules["flags"] or [f"--{declared.name.replace('_', '-')}"]), declared.name]
    if kind is bool:
        return click.Option(names, is_flag=True, help=_help(declared))
    return click.Option(
        names,
        type=int if kind is int else str,
        multiple=kind is tuple,
        metavar=rules.get("metavar", "N" if kind is int else declared.name.upper()),
        help=_help(declared),
        shell_complete=lambda _, __, start: [choice for choice in rules.get("choices", ()) if choice.startswith(start)],
    )


def _help(declared: Field[Any]) -> str:
    rules = declared.metadata
    choices = ", ".join([*rules.get("choices", ()), *rules.get("aliases", ())])
    parts = [
        "" if rules.get("open") else rules["help"],
        f"One of: {choices}." if choices else "",
        f"Default: {declared.default}." if declared.default and not rules.get("adapts") else "",
        "Repeatable." if declared.default == () and not rules.get("positional") else "",
    ]
    return " ".join(filter(None, parts))


def _run(tool: Tool, format: str | None = None, check: bool = False, **given: Any) -> None:
    if given.get("symbol") == "":
        raise VeraError("symbol is missing or empty.", "Give a name, or run `vera impact` to ask about a change.")
    workspace = open_workspace()
    if (path := given.get("path")) and not given["repo"] and tool.name != "get_stats":
        from_here = partial(_from_working_folder, workspace.roots.default())
        given["path"] = from_here(path) if isinstance(path, str) else tuple(map(from_here, path))
    with terminal_call() as call:
        is_traced = wants_timing() or logging.getLogger("vera").isEnabledFor(logging.INFO)
        relayed = None if is_traced or check or format == "markdown" else ask_a_server(workspace, tool.name, given)
        answer = relayed or dispatch(workspace, tool.name, given, call)
    _print(answer, format, is_a_trace=bool(given.get("trace") and answer.data["steps"]))
    workspace.wind_down()
    if check:
        _check(cast("ImpactAnswer", answer).impact)


def _check(impact: "Impact") -> None:
    if any(each.problem and each.is_certain for each in impact.callers):
        sys.exit(1)
    if impact.is_partial:
        click.echo("Error: the change was not checked whole. Check it in parts, by path.", err=True)
        sys.exit(2)


def _print(answer: Answer, format: str | None, *, is_a_trace: bool) -> None:
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    if wants_json() or (is_a_trace and (format == "mermaid" or is_coloured)):
        for notice in answer.notices:
            click.echo(one_line(notice), err=True)
    if wants_json():
        click.echo(json.dumps(answer.data, indent=2 if sys.stdout.isatty() else None))
    elif format == "mermaid":
        from vera.render.trace import as_mermaid

        if not is_a_trace:
            raise VeraError("There is nothing to draw.", " ".join(answer.text.split()))
        click.echo(as_mermaid(answer.data["steps"]))
    elif format == "markdown":
        click.echo(cast("ImpactAnswer", answer).markdown)
    elif is_coloured:
        from vera.cli.terminal import print_highlighted, print_tree

        print_tree(answer.data["steps"]) if is_a_trace else print_highlighted(answer.text)
    else:
        click.echo(answer.text)


def _from_working_folder(root: os.PathLike[str], path: str) -> str:
    """In a subfolder, a path that exists there means that one, as in any shell command."""
    return os.path.abspath(path) if os.path.lexists(path) and os.getcwd() != os.fspath(root) else path
