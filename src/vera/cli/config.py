"""`vera config`: shows and changes settings. It never prints a key."""

import json
import os
import sys
from operator import attrgetter
from pathlib import Path
from typing import Any

import click

from vera.cli.options import json_option, wants_json
from vera.cli.settings_file import SettingsFile, save_key, warn_of_overrides
from vera.errors import VeraError
from vera.settings import NO_MODEL, OPTIONS, Settings, load_settings
from vera.settings.agent import AgentSettings, in_tables, saved_values
from vera.settings.loading import environment_values
from vera.settings.options import AGENT, AGENT_OPTIONS, alternatives, option_for
from vera.settings.storage import AGENT_FILE, CONFIG_FILE
from vera.settings.validation import parse_text


@click.group("config", invoke_without_command=True)
@json_option
def command() -> None:
    """Show or change settings.

    \b
    Examples:
      vera config
      vera config set retrieval.max_output_chars 12000
      vera config set extensions.tpl html
      vera config set reranker.api_key
      vera config set agent.limits.steps 50
    """
    context = click.get_current_context()
    if not context.invoked_subcommand:
        context.invoke(show)


@command.command()
@json_option
def show() -> None:
    """List every setting as it is in force."""
    settings = load_settings(os.environ)
    values, agents = _in_force(settings), _of_the_agent(settings)
    if wants_json():
        click.echo(json.dumps({"extensions": {}} | in_tables(values | agents), indent=2))
        return
    given = environment_values(os.environ)
    for file, held in ((CONFIG_FILE, values), (AGENT_FILE, agents)):
        click.echo(f"# {settings.config_dir / file}")
        for name, value in held.items():
            source = f"  # from {OPTIONS[name].variable}" if name in given else ""
            click.echo(f"{name} = {'(not set)' if value is None else json.dumps(value, ensure_ascii=False)}{source}")


@command.command()
@click.argument("key")
@json_option
def get(key: str) -> None:
    """Print one setting."""
    option_for(key)
    value = (_of_the_agent if key.startswith(AGENT) else _in_force)(load_settings(os.environ)).get(key)
    click.echo(json.dumps(value) if wants_json() or isinstance(value, tuple) else value)


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value", required=False)
def set_value(key: str, value: str | None) -> None:
    """Save one setting. Without VALUE it is asked for, or read from a pipe: keys stay out of the shell's history."""
    is_secret = option_for(key).kind == "key"
    parsed = parse_text(key, _ask(key, is_secret) if value is None else value, key)
    if is_secret:
        click.echo(f"Saved {key} in {save_key(_base_url(key), parsed)}.")
    else:
        _save(key, parsed)
    warn_of_overrides([key])


@command.command()
@click.argument("key")
def unset(key: str) -> None:
    """Return one setting to its default, or delete a key."""
    file = SettingsFile.holding(key)
    if file.remove(key):  # First, so that a misspelt name can be removed too.
        file.save()
    elif option_for(key).kind == "key":
        save_key(_base_url(key), None)
    click.echo(f"Unset {key}.")


def _ask(name: str, is_secret: bool) -> str:
    if sys.stdin.isatty():
        return str(click.prompt(name, hide_input=is_secret, err=True))
    return sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")


def _save(name: str, value: Any) -> None:
    if name.startswith("extensions."):
        name = f"extensions.{name.partition('.')[2].lstrip('*.')}"
        if name == "extensions.":
            raise VeraError("The extension is missing.", "For example: vera config set extensions.tpl html")
    file = SettingsFile.holding(name)
    # `model = "none"` turns every embedder off, so it needs no other choice removed.
    rivals = [] if value in ("", NO_MODEL) else alternatives([name])
    replaced = [rival for rival in rivals if rival != name and file.remove(rival)]
    file.set(name, value)
    file.save()
    click.echo(f"Saved {name} in {file.path}" + (f", in place of {' and '.join(replaced)}." if replaced else "."))


def _base_url(key_name: str) -> str:
    table = key_name.partition(".")[0]
    # A stand-in key keeps the saved one from being read, so that a faulty file of keys can be replaced.
    environ = {**os.environ, str(OPTIONS[key_name].variable): "unused"}
    if base_url := getattr(load_settings(environ), table).base_url:
        return str(base_url)
    raise VeraError("A key is saved under its service's URL.", f"First run `vera config set {table}.base_url URL`.")


def _in_force(settings: Settings) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        table, _, key = name.rpartition(".")
        value = getattr(getattr(settings, table, settings), key)
        if option.kind == "key":
            value = "(hidden)" if value else None
        elif value == "" and option.kind != "text":  # An empty prefix is a choice; any other empty value is unset.
            value = None
        values[name] = str(value) if isinstance(value, Path) else value
    return values | {f"extensions.{suffix}": language for suffix, language in settings.extensions.items()}


def _of_the_agent(settings: Settings) -> dict[str, Any]:
    """An extension's variables often hold its key."""
    defaults = {
        name: attrgetter(name.removeprefix(AGENT))(AgentSettings()) for name in AGENT_OPTIONS if "*" not in name
    }
    values = defaults | saved_values(settings.config_dir)
    return {name: "(hidden)" if isinstance(value, dict) else value for name, value in values.items()}
