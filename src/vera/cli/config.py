"""`vera config`: shows and changes settings. It never prints a key."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import click

from vera import config
from vera.cli.options import json_option, wants_json
from vera.cli.settings_file import SettingsFile, save_key
from vera.errors import VeraError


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
    """
    context = click.get_current_context()
    if not context.invoked_subcommand:
        context.invoke(show)


@command.command()
@json_option
def show() -> None:
    """List every setting as it is in force."""
    settings = config.load_settings(os.environ)
    values = _in_force(settings)
    if wants_json():
        nested: dict[str, Any] = {"extensions": {}}
        for name, value in values.items():
            table, _, key = name.partition(".")
            (nested.setdefault(table, {}) if key else nested)[key or name] = value
        click.echo(json.dumps(nested, indent=2))
        return
    click.echo(f"# {settings.config_dir / config.CONFIG_FILE}")
    given = config.environment_values(os.environ)
    for name, value in values.items():
        source = f"  # from {config.OPTIONS[name].variable}" if name in given else ""
        click.echo(f"{name} = {'(not set)' if value is None else json.dumps(value, ensure_ascii=False)}{source}")


@command.command()
@click.argument("key")
@json_option
def get(key: str) -> None:
    """Print one setting."""
    config.option_for(key)
    value = _in_force(config.load_settings(os.environ)).get(key)
    click.echo(json.dumps(value) if wants_json() else value)


@command.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("key")
@click.argument("value", required=False)
def set_value(key: str, value: str | None) -> None:
    """Save one setting. Without VALUE it is asked for, or read from a pipe: keys stay out of the shell's history."""
    option, (config_dir, _) = config.option_for(key), config.home_folders(os.environ)
    if value is None:
        is_typed = sys.stdin.isatty()
        value = click.prompt(key, hide_input=option.kind == "key", err=True) if is_typed else _piped_line()
    parsed = config.parse_text(key, value, key)
    if option.kind == "key":
        click.echo(f"Saved {key} in {save_key(config_dir, _base_url(key), parsed)}.")
    else:
        _save(config_dir, key, parsed)
    warn_of_overrides([key])


@command.command()
@click.argument("key")
def unset(key: str) -> None:
    """Return one setting to its default, or delete a key."""
    config_dir, _ = config.home_folders(os.environ)
    file = SettingsFile(config_dir)
    if file.remove(key):  # First, so that a misspelt name can be removed too.
        file.save()
    elif config.option_for(key).kind == "key":
        save_key(config_dir, _base_url(key), None)
    click.echo(f"Unset {key}.")


def _piped_line() -> str:
    return sys.stdin.readline().rstrip("\r\n").removeprefix("\ufeff")


def warn_of_overrides(names: list[str]) -> None:
    """Say which variables in this shell outrank settings that were just saved."""
    related = {*names, *(rival for name in names for rival in _rivals(name))}
    for name, option in config.OPTIONS.items():
        if name in related and option.variable and os.environ.get(option.variable, "").strip():
            click.echo(f"Note: {option.variable} is set in this shell, and outranks the saved settings.", err=True)


def _save(config_dir: Path, name: str, value: Any) -> None:
    if name.startswith("extensions."):
        from vera.syntax.languages import language_named

        name, value = f"extensions.{name.partition('.')[2].lstrip('*.')}", language_named(value).name
        if name == "extensions.":
            raise VeraError("The extension is missing.", "For example: vera config set extensions.tpl html")
    file = SettingsFile(config_dir)
    # `model = "none"` turns every embedder off, so it needs no other choice removed.
    replaced = [rival for rival in _rivals(name) if value not in ("", config.NO_MODEL) and file.remove(rival)]
    file.set(name, value)
    file.save()
    click.echo(f"Saved {name} in {file.path}" + (f", in place of {' and '.join(replaced)}." if replaced else "."))


def _rivals(name: str) -> list[str]:
    return [rival for group in config.RIVALS if name in group for rival in group if rival != name]


def _base_url(key_name: str) -> str:
    table = key_name.partition(".")[0]
    # A stand-in key keeps the saved one from being read, so that a faulty file of keys can be replaced.
    environ = {**os.environ, str(config.OPTIONS[key_name].variable): "unused"}
    if base_url := getattr(config.load_settings(environ), table).base_url:
        return str(base_url)
    raise VeraError("A key is saved under its service's URL.", f"First run `vera config set {table}.base_url URL`.")


def _in_force(settings: config.Settings) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, option in config.OPTIONS.items():
        table, _, key = name.rpartition(".")
        value = getattr(getattr(settings, table) if table in config.SERVICES else settings, key)
        if option.kind == "key":
            value = "(hidden)" if value else None
        values[name] = str(value) if isinstance(value, Path) else value if option.kind == "text" else value or None
    return values | {f"extensions.{suffix}": language for suffix, language in settings.extensions.items()}
