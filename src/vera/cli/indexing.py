"""`vera index`, `update` and `watch`. All are optional: every query builds and refreshes the index by itself."""

import json
import threading
import time
from typing import Any

import click

from vera.cli.options import json_option, timing_option, wants_json
from vera.cli.session import open_workspace, terminal_call
from vera.errors import VeraError
from vera.indexing.changes import Changes
from vera.records import IndexOptions
from vera.render.text import one_line
from vera.store.errors import CannotWrite, IndexDamaged
from vera.tools import relay
from vera.workspace.group import RepositoryGroup
from vera.workspace.repository import Repository


def _indexing_command(name: str, summary: str, example: str) -> click.Command:
    def run(folder: str | None, repo: str | None, reset_options: bool, **flags: Any) -> None:
        workspace = open_workspace(long_lived=name == "watch")
        with workspace.repositories([folder or repo or ""]) as repositories:
            if repositories.patterns:
                raise VeraError("The catalog has no index on this machine.", "`vera publish` updates it.")
            (repository,) = repositories
            try:
                _remember(repository, reset_options, {name: value for name, value in flags.items() if value})
                _build(repositories)
            except (IndexDamaged, CannotWrite) as error:
                remedy = "Check the disk, or set VERA_INDEX_DIR to a writable folder."
                raise VeraError(f"The index cannot be written: {error}.", remedy) from None
            if name == "watch":
                relay.listen(workspace)
                _watch(repositories)

    command = click.Command(
        name,
        callback=run,
        help=f"{summary}\n\nThe index remembers the flags that choose files or turn vectors off.",
        short_help=summary,
        epilog=f"\b\nExample:\n  vera {name} {example}".rstrip(),
        params=[
            click.Argument(["folder"], required=False, metavar="[DIR]"),
            click.Option(["--repo"], metavar="DIR", help="Same as DIR."),
            click.Option(["--full-text-only"], is_flag=True, help="Make no vectors: search by keywords."),
            click.Option(["--exclude"], multiple=True, metavar="GLOB", help="Leave these files out. Repeatable."),
            click.Option(["--no-ignore"], is_flag=True, help="Disregard .gitignore and .veraignore."),
            click.Option(["--no-default-excludes"], is_flag=True, help="Also index untracked build folders."),
            click.Option(["--reset-options"], is_flag=True, help="Forget the remembered flags."),
        ],
    )
    return timing_option(json_option(command))


index = _indexing_command("index", "Build the index now.", "--exclude 'fixtures/**'")
update = _indexing_command("update", "Bring the index up to date now.", "")
watch = _indexing_command("watch", "Keep the index fresh until Ctrl-C.", "")


def _remember(repository: Repository, reset: bool, flags: dict[str, Any]) -> None:
    """Exclusions add up, since a later one does not mean that the user has lifted the others."""
    if reset or flags:
        options = IndexOptions() if reset else repository.options.read()[0]
        given = flags.get("exclude", ())
        exclude = (*(each for each in options.exclude if each not in given), *given)
        repository.options.remember(options._replace(**flags)._replace(exclude=exclude))


def _build(repositories: RepositoryGroup) -> None:
    (repository,) = repositories
    applied: list[Changes] = []
    repository.on_update = applied.append
    started = time.perf_counter()
    with terminal_call() as call:
        repositories.start_loading_model()
        with call.timing("refresh"):
            (cause,) = repositories.refresh(call, unlimited=True)
        if cause:
            raise VeraError(cause, "")
        repositories.embedder(call, to_the_end=True)
    for notice in call.notices:
        click.echo(one_line(notice), err=True)
    with repository.index.snapshot() as snapshot:
        summary = {
            "root": str(repository.root),
            "file_count": snapshot.file_count,
            "chunk_count": sum(file.chunk_count for file in snapshot.files()),
            "files_read": sum(len(changes.to_read) for changes in applied),
            "files_removed": sum(len(changes.removed) for changes in applied),
            "seconds": round(time.perf_counter() - started, 2),
        }
    text = "{root}: {file_count:,} files, {chunk_count:,} chunks. "
    text += "Read {files_read:,} and removed {files_removed:,} in {seconds} s."
    click.echo(json.dumps(summary) if wants_json() else one_line(text.format(**summary)))


def _watch(repositories: RepositoryGroup) -> None:
    (repository,) = repositories
    updated = threading.Event()
    as_json = wants_json()

    def announce(changes: Changes) -> None:
        read, removed = len(changes.to_read), len(changes.removed)
        if read or removed:
            counts = json.dumps({"files_read": read, "files_removed": removed})
            click.echo(counts if as_json else f"Read {read:,} and removed {removed:,}.")
            updated.set()

    repository.on_update = announce
    click.echo("Watching for changes. Ctrl-C stops.", err=True)
    while True:
        # The periodic refresh costs nothing while the watcher is sure, and stands in for it when it is not.
        updated.wait(5)
        updated.clear()
        with terminal_call() as call:
            call.notify(*repositories.refresh(call, unlimited=True))
            repositories.embedder(call, to_the_end=True)
        for notice in call.notices:
            click.echo(one_line(notice), err=True)
