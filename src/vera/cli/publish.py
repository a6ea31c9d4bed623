"""`vera publish`: puts repositories into the catalog, lists them and removes them."""

import json
import os
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import click

from vera.cli.options import json_option, wants_json
from vera.cli.session import open_workspace, terminal_call
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.indexing.pool import WorkerPool
from vera.models.embedder import Embedder
from vera.render.text import one_line
from vera.settings import NO_MODEL, load_settings
from vera.store.errors import CatalogUnavailable
from vera.workspace.forms import form_of
from vera.workspace.repository import Progress
from vera.workspace.workspace import Workspace

MODEL_SECONDS = 600

T = TypeVar("T")


@click.command("publish")
@click.argument("sources", nargs=-1, metavar="[DIR_OR_URL]...")
@click.option("--name", help="Its name in the catalog. Default: the last part of the folder or URL.")
@click.option("--remove", "removed", multiple=True, metavar="NAME", help="Delete this one from it. Repeatable.")
@click.option("--list", "lists", is_flag=True, help="Show what it holds.")
@click.option("--convert", "converts", is_flag=True, help="Convert what version 0.1.0 published, and then delete that.")
@json_option
def command(sources: Sequence[str], name: str | None, removed: Sequence[str], lists: bool, converts: bool) -> int:
    """Put repositories' last commits into the catalog.

    The catalog is an OpenSearch at VERA_CATALOG_URL. Any tool then takes catalog:NAME or catalog:GLOB as its repo.

    \b
    Examples:
      vera publish . ../billing https://github.com/pallets/click
      vera publish --list
    """
    if sum(map(bool, (sources, removed, lists, converts))) != 1:
        raise click.UsageError("Give folders or URLs, or --remove, --list or --convert.")
    if name is not None and len(sources) != 1:
        raise click.UsageError("--name goes with one folder or URL.")
    if sources:
        return _publish_all(sources, name)
    if converts:
        return _convert_all()
    if removed:
        _remove(removed)
    else:
        _list()
    return 0


def _publish_all(sources: Sequence[str], name: str | None) -> int:
    workspace, pool, taken = open_workspace(), WorkerPool(), set[str]()
    return _each(sources, lambda source: _publish(workspace, pool, source, name, taken))


def _convert_all() -> int:
    """It goes on where an earlier run stopped. The old indexes go only once nothing in them is left to convert."""
    from vera.store.catalog import released
    from vera.workspace.catalog.convert import convert
    from vera.workspace.catalog.publish import connect

    workspace, pool = open_workspace(), WorkerPool()
    connection = connect(workspace.settings)
    status = _each(
        released.unconverted(connection),
        lambda old: convert(connection, old, workspace.settings, pool, _embedder(workspace))._asdict(),
    )
    if status or released.unconverted(connection):
        raise VeraError("Some repositories are not converted, so the old indexes stay.", "Run this again.")
    released.delete_all(connection)
    click.echo("The catalog is in this version's layout.", err=wants_json())
    return 0


def _each(sources: Sequence[T], publish: Callable[[T], dict[str, Any]]) -> int:
    """One that fails does not hold up the others."""
    done = []
    for source in sources:
        started = time.perf_counter()
        try:
            done.append(row := publish(source) | {"seconds": round(time.perf_counter() - started, 2)})
        except VeraError as error:
            if isinstance(error, CatalogUnavailable) or len(sources) == 1:
                raise
            click.echo(f"Error: {one_line(str(error))}", err=True)
            continue
        if not wants_json():
            text = "catalog:{name} is at {commit:.10}: {file_count:,} files. "
            text += "Sent {files_sent:,} and removed {files_removed:,} in {seconds} s."
            click.echo(one_line(text.format(**row)))
    if wants_json():
        click.echo(json.dumps(done, indent=2))
    return int(len(done) < len(sources))


def _embedder(workspace: Workspace) -> Embedder | None:
    embedder = workspace.models.embedder(MODEL_SECONDS)
    if embedder is None and workspace.settings.model != NO_MODEL:  # going on would drop the vectors that are there
        problem = (workspace.models.take_notice() or "").removeprefix("Searching by keywords only. ")
        raise VeraError(f"The model did not load. {problem}", "Set VERA_MODEL=none to publish without vectors.")
    return embedder


def _publish(workspace: Workspace, pool: WorkerPool, source: str, name: str | None, taken: set[str]) -> dict[str, Any]:
    from vera.workspace.catalog.publish import connect, publish

    settings = workspace.settings
    connection = connect(settings)
    root, own_name, url = _checkout(workspace, source)
    name, may_replace = (own_name, False) if name is None else (name, True)
    if name.lower() in taken:
        raise VeraError(f"Two of these are named {name!r}.", "Publish the second one alone, with --name.")
    embedder = _embedder(workspace)
    with terminal_call() as call:

        def go_on(done: int, total: int) -> bool:
            if call.on_progress:
                call.on_progress(Progress(f"Publishing {name}", done, total))
            return True

        published = publish(connection, root, name, settings, pool, embedder, go_on, url=url, may_replace=may_replace)
    if lacking := published.not_fetched:
        warning = (
            f"Left out of {name}, since this partial clone lacks them: {len(lacking):,} files, such as {lacking[0]}."
        )
        click.echo(one_line(warning), err=True)
    taken.add(name.lower())
    return published._asdict()


def _checkout(workspace: Workspace, source: str) -> tuple[Path, str, str]:
    """With its name, and a clone's URL."""
    if (form := form_of(source)) is None:
        root = workspace.roots.resolve(source)
        return root, root.name, ""
    if "urls" not in form.needs:
        raise VeraError(f"{source} is neither a folder nor a git URL.", "Publish a repository's checkout, or its URL.")
    from vera.workspace.clones import fetch_now

    clone = fetch_now(source, workspace.settings)
    return clone.checkout, clone.url.name, clone.url.public


def _remove(names: Sequence[str]) -> None:
    from vera.workspace.catalog.publish import connect, withdraw

    connection = connect(load_settings(os.environ))
    for name in names:
        withdraw(connection, name.removeprefix("catalog:"))
        if not wants_json():
            click.echo(one_line(f"Removed {name}."))
    if wants_json():
        click.echo(json.dumps({"removed": names}))


def _list() -> None:
    from vera.store.catalog.connection import Connection
    from vera.store.catalog.manifest import all_manifests
    from vera.store.catalog.released import unconverted

    connection = Connection(load_settings(os.environ).catalog, Deadline())
    old = unconverted(connection)
    manifests = {each.key: each for each in (*all_manifests(connection), *old)}
    if old:
        click.echo(f"Still in an earlier layout: {len(old):,}. Run `vera publish --convert` once.", err=True)
    rows = [
        {
            "name": each.name,
            "commit": each.commit,
            "published": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(each.published)),
            "file_count": each.file_count,
            "size_bytes": each.size,
        }
        for _, each in sorted(manifests.items())
    ]
    lines = ["{commit:.10}  {published}  {file_count:>7,} files  {name}".format(**row) for row in rows]
    click.echo(json.dumps(rows, indent=2) if wants_json() else "\n".join(lines) or "The catalog is empty.")
