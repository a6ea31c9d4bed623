"""`vera setup`: chooses models, by questions or by flags, and saves the choice once it has been seen to work."""

import os
import sys
from pathlib import Path
from typing import Any

import click

from vera.cli.checks import FAIL, WARN, model_checks, print_check
from vera.cli.model_choice import LOCAL_URL, Choice, ask_for_flags, choice_from
from vera.cli.settings_file import SettingsFile, save_key, warn_of_overrides
from vera.errors import VeraError
from vera.settings import DEFAULT_MODEL, OPTIONS, Service, Settings, load_settings
from vera.settings.loading import environment_values, settings_from
from vera.settings.options import EMBEDDER_CHOICES, JEV_PROVIDERS, SERVICES, alternatives
from vera.system import process

# Settings that describe one embedding model, and would be wrong for the next.
_MODEL_BOUND = ("model_id", "query_prefix", "document_prefix", "pooling")


@click.command("setup")
@click.option("--potion-code", is_flag=True, help="The default static model, run on this machine.")
@click.option("--static", metavar="MODEL", help="Another model2vec model: a hub name, a folder, or none.")
@click.option("--onnx", metavar="MODEL", help="An ONNX embedder: a hub name or a folder.")
@click.option("--openrouter", is_flag=True, help="OpenRouter's Qwen3 pair, with the key in OPENROUTER_API_KEY.")
@click.option("--api", is_flag=True, help="The endpoints in EMBEDDING_MODEL_*, RERANKER_MODEL_*, VERA_COMPLETION_*.")
@click.option("--local", metavar="MODEL", help=f"A model on your own server, at --base-url or {LOCAL_URL}.")
@click.option("--base-url", metavar="URL", help="The embeddings endpoint, for --api or --local.")
@click.option("--onnx-reranker", metavar="MODEL", help="Also rerank with an ONNX cross-encoder.")
@click.option(
    "--jev",
    type=click.Choice(list(JEV_PROVIDERS), case_sensitive=False),
    help="Also let Jev judge regions for --max-lines, through this provider.",
)
@click.option("--index", type=click.Path(exists=True, file_okay=False, path_type=Path), help="Then index this folder.")
@click.option("--no-check", is_flag=True, help="Save without trying the models.")
@click.option("--yes", "-y", is_flag=True, help="Ask nothing. Alone, it keeps the present choice and prepares it.")
def command(index: Path | None, no_check: bool, yes: bool, **flags: Any) -> None:
    """Choose a model. Optional: the default needs no set-up. Asks when given no flag.

    \b
    Examples:
      vera setup
      vera setup --potion-code --index .
      vera setup --local qwen3-embedding --base-url http://localhost:11434/v1
    """
    is_wizard = not (yes or index or any(flags.values()))
    if is_wizard:
        flags |= ask_for_flags()
    choice = choice_from(flags, may_ask=is_wizard or (not yes and sys.stdin.isatty()))
    file = SettingsFile()
    _apply(choice, file)
    settings = _as_saved(choice, file) if choice else load_settings(os.environ)
    if not no_check:
        _try_models(settings, choice)
    if choice:
        _save(choice, file, settings)
    if index:
        _build_index(index)
    if not yes:
        from vera.cli.agent import offer_install

        offer_install()


def _apply(choice: Choice, file: SettingsFile) -> None:
    stale = alternatives(choice)
    if any(name in choice for name in EMBEDDER_CHOICES):
        stale += [f"embedding.{key}" for key in _MODEL_BOUND]
        saved = file.values()
        # A reranker that came as a pair with the old embedder must not go on sending code there.
        if saved.get("reranker.base_url") == saved.get("embedding.base_url", ""):
            stale += ["reranker.base_url", "reranker.model_id"]
    for name in stale:
        if name not in choice or choice[name] == DEFAULT_MODEL:
            file.remove(name)
    for name, value in choice.items():
        if OPTIONS[name].kind != "key" and value != DEFAULT_MODEL:
            file.set(name, value)


def _as_saved(choice: Choice, file: SettingsFile) -> Settings:
    """Of this shell's variables only the keys count, so that no other model is tried in the chosen one's place."""
    given = environment_values(os.environ)
    keys = {name: value for name, value in given.items() if OPTIONS[name].kind == "key"}
    return settings_from(file.values() | keys | choice, os.environ)


def _try_models(settings: Settings, choice: Choice) -> None:
    is_default = settings.model == DEFAULT_MODEL and not settings.embedding.is_configured
    chosen = {"embedding" if name == "model" else name.partition(".")[0] for name in choice}
    failed = []
    for check in model_checks(settings):
        # The default model fills in by itself later, and an older choice is no reason to refuse this one.
        is_vital = (not choice or check.name in chosen) and not (is_default and check.name == "embedding")
        if check.status == FAIL and is_vital:
            failed.append(check.name)
        elif check.status == FAIL:
            check = check._replace(status=WARN)
        print_check(check)
    if failed:
        remedy = "Fix that and run this again, or save the choice anyway with --no-check."
        raise VeraError(f"The {' and '.join(failed)} check failed, so no setting was changed.", remedy)


def _save(choice: Choice, file: SettingsFile, settings: Settings) -> None:
    for table in SERVICES:
        service: Service = getattr(settings, table)
        if f"{table}.api_key" in choice and service.base_url:
            click.echo(f"Saved the {table} key in {save_key(service.base_url, service.api_key)}.")
    file.save()
    click.echo(f"Saved {file.path}. Restart any running `vera mcp` to use it.")
    given = environment_values(os.environ)
    warn_of_overrides([name for name in EMBEDDER_CHOICES if name in choice and given.get(name) != choice[name]])


def _build_index(folder: Path) -> None:
    """As a command of its own, so that it reads the settings just as later commands will."""
    command = process.python_command("vera", "index", str(folder.absolute()))
    if status := process.start(command, stdin=None, stdout=None, stderr=None).wait():
        raise SystemExit(status)
