"""`vera cache`: lists and prunes the clones and indexes in Vera's cache folder."""

import json
import os
import time
from collections.abc import Sequence

import click

from vera.cli.options import json_option, wants_json
from vera.errors import VeraError
from vera.render.text import one_line
from vera.settings import load_settings
from vera.workspace import cache

DEFAULT_DAYS = 30
_DAY_SECONDS = 86_400


@click.group("cache", invoke_without_command=True)
@json_option
def command() -> None:
    """List or prune cached clones and indexes.

    \b
    Examples:
      vera cache
      vera cache prune --older-than 7
      vera cache prune dep:click
    """
    context = click.get_current_context()
    if not context.invoked_subcommand:
        context.invoke(list_entries)


@command.command("list")
@json_option
def list_entries() -> None:
    """Show each clone and index, with its size and last use."""
    settings = load_settings(os.environ)
    _print(cache.entries(settings), f"In {settings.cache_dir}")


@command.command()
@click.argument("names", nargs=-1)
@click.option(
    "--older-than",
    "days",
    type=click.FloatRange(min=0),
    metavar="DAYS",
    help=f"Only what has not been used for so long. Default: {DEFAULT_DAYS}, or 0 with NAMES.",
)
@click.option("--all", "everything", is_flag=True, help="Whatever its age.")
@click.option("--dry-run", is_flag=True, help="Show what would go, and delete nothing.")
@json_option
def prune(names: Sequence[str], days: float | None, everything: bool, dry_run: bool) -> None:
    """Delete old clones and indexes, or those whose names hold one of NAMES. They are made again when needed."""
    if days is None:
        days = 0 if names or everything else DEFAULT_DAYS
    chosen = [
        entry
        for entry in cache.entries(load_settings(os.environ))
        if not names or any(cache.is_named(entry, name) for name in names)
        if not days or entry.last_used < time.time() - days * _DAY_SECONDS
    ]
    _print(chosen if dry_run else list(filter(_remove, chosen)), "Would prune" if dry_run else "Pruned")


def _remove(entry: cache.Entry) -> bool:
    try:
        is_removed = cache.remove(entry.path)
    except OSError as error:
        remedy = "Check its permissions, and stop any server that has it open."
        raise VeraError(f"Cannot delete {entry.path}: {error.strerror}.", remedy) from None
    if not is_removed:
        click.echo(one_line(f"Kept {entry.name}, which is being fetched."), err=True)
    return is_removed


def _print(entries: Sequence[cache.Entry], heading: str) -> None:
    if wants_json():
        rows = [entry._asdict() | {"path": str(entry.path), "last_used": _time(entry)} for entry in entries]
        click.echo(json.dumps(rows, indent=2))
        return
    for entry in entries:
        click.echo(f"{entry.kind:<10}  {entry.size_bytes / 1e6:8,.1f} MB  {_time(entry)[:10]}  {one_line(entry.name)}")
    megabytes = sum(entry.size_bytes for entry in entries) / 1e6
    click.echo(f"{heading}: {len(entries):,} {'entry' if len(entries) == 1 else 'entries'}, {megabytes:,.1f} MB.")


def _time(entry: cache.Entry) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(entry.last_used))
