"""`vera doctor`: tries the settings, each model, the index and the MCP server, and says how to fix what fails."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import click

from vera.cli.checks import FAIL, OK, WARN, Check, attempt, model_checks, print_check
from vera.cli.options import json_option, wants_json
from vera.cli.server_check import try_server
from vera.errors import VeraError
from vera.settings import Settings, load_settings
from vera.settings.options import SERVICES
from vera.settings.storage import CONFIG_FILE


@click.command("doctor")
@click.option(
    "--repo",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The repository whose index to check. Default: the one around the working directory.",
)
@json_option
def command(repo: Path | None) -> None:
    """Check settings, models, the index and the MCP server. Exits 1 if a check fails."""
    checks = []
    for check in _checks(repo):
        checks.append(check)
        if not wants_json():
            print_check(check)
    is_healthy = all(check.status != FAIL for check in checks)
    if wants_json():
        click.echo(json.dumps({"overall_ok": is_healthy, "checks": [check._asdict() for check in checks]}, indent=2))
    if not is_healthy:
        raise SystemExit(1)


def _checks(repo: Path | None) -> Iterator[Check]:
    try:
        settings = load_settings(os.environ)
    except VeraError as error:
        yield Check("settings", FAIL, str(error))
        return
    yield attempt("settings", lambda: _try_settings(settings))
    yield from model_checks(settings)
    if not shutil.which("git"):
        yield Check("git", FAIL, "Vera reads ignore rules with git, and found none. Put git on the PATH.")
    yield _check_index(repo, settings)
    yield attempt("mcp", try_server)


def _try_settings(settings: Settings) -> str:
    path = settings.config_dir / CONFIG_FILE
    for name in SERVICES:
        service = getattr(settings, name)
        if service.model_id and not service.is_configured:
            raise VeraError(f"{name}.model_id is set, but no URL.", f"Set {name}.base_url, or unset {name}.model_id.")
    return f"{path} is valid." if path.exists() else f"There is no {path}, and none is needed."


def _check_index(repo: Path | None, settings: Settings) -> Check:
    """Read-only: a build could send the code to a paid service."""
    from vera.indexing.fingerprint import fingerprint
    from vera.store.errors import CannotWrite, IndexDamaged, IndexOutdated
    from vera.store.local.folder import IndexFolder
    from vera.store.local.index import Index
    from vera.workspace.roots import Roots

    try:
        root = Roots(Path.cwd(), Path.home()).resolve(str(repo.absolute()) if repo else "")
    except (VeraError, OSError) as error:
        return Check("index", WARN, f"Not checked: {error}")
    folder = IndexFolder(root, settings)
    nearest = next(each for each in (folder.path, *folder.path.parents) if os.path.exists(each))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        return Check("index", FAIL, f"{nearest} is not a writable folder. Set VERA_INDEX_DIR to one.")
    try:
        with (
            closing(Index(root, folder, fingerprint(settings.extensions))) as index,
            index.snapshot(verify=True) as snapshot,
        ):
            files = snapshot.files()
    except IndexOutdated:
        return Check("index", OK, f"{root} has no current index yet. The first search builds it.")
    except (IndexDamaged, CannotWrite) as error:
        return Check("index", FAIL, f"The index in {folder.path} cannot be read ({error}). `vera index` rebuilds it.")
    chunks = sum(file.chunk_count for file in files)
    return Check("index", OK, f"{root}: {len(files):,} files and {chunks:,} chunks, in {folder.path}.")
