"""`vera setup`: chooses models, by questions or by flags, and saves the choice once it has been seen to work."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import click

from vera import config
from vera.cli.checks import FAIL, WARN, Check, model_checks, print_check
from vera.cli.config import warn_of_overrides
from vera.cli.settings_file import SettingsFile, save_key
from vera.errors import VeraError

Choice = dict[str, Any]

_OPENROUTER_URL = "https://openrouter.ai/api/v1"
_LOCAL_URL = "http://localhost:8080/v1"
_EMBEDDER = ("model", "embedding.base_url", "embedding.onnx_model")
_MODEL_BOUND = ("model_id", "query_prefix", "document_prefix", "pooling")
_MENU = {
    "potion-code": "the default: runs here, 32 MB, indexes in seconds",
    "openrouter": "Qwen3 8B embedder and reranker: paid, sends code to OpenRouter",
    "api": "your own OpenAI-compatible server, such as llama.cpp, Ollama or vLLM",
    "onnx": "a transformer that runs here: slow to index without a GPU",
    "none": "keywords only",
}


@click.command("setup")
@click.option("--potion-code", is_flag=True, help="The default static model, run on this machine.")
@click.option("--static", metavar="MODEL", help="Another model2vec model: a hub name, a folder, or none.")
@click.option("--onnx", metavar="MODEL", help="An ONNX embedder: a hub name or a folder.")
@click.option("--openrouter", is_flag=True, help="OpenRouter's Qwen3 pair, with the key in OPENROUTER_API_KEY.")
@click.option("--api", is_flag=True, help="The endpoints in EMBEDDING_MODEL_*, RERANKER_MODEL_*, VERA_COMPLETION_*.")
@click.option("--local", metavar="MODEL", help=f"A model on your own server, at --base-url or {_LOCAL_URL}.")
@click.option("--base-url", metavar="URL", help="The embeddings endpoint, for --api or --local.")
@click.option("--onnx-reranker", metavar="MODEL", help="Also rerank with an ONNX cross-encoder.")
@click.option(
    "--jev",
    type=click.Choice(list(config.JEV_PROVIDERS), case_sensitive=False),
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
        flags |= _ask_for_flags()
    choice = _choice(flags, may_ask=is_wizard or (not yes and sys.stdin.isatty()))
    config_dir, cache_dir = config.home_folders(os.environ)
    file = SettingsFile(config_dir)
    _apply(choice, file)
    if choice:
        given = config.environment_values(os.environ)
        keys = {name: value for name, value in given.items() if config.OPTIONS[name].kind == "key"}
        settings = config.settings_from(file.values() | keys | choice, os.environ, config_dir, cache_dir)
    else:
        settings = config.load_settings(os.environ)
    if not no_check:
        _try_models(settings, choice)
    if choice:
        _save(choice, file, settings)
    if index:
        _build_index(index)
    if not yes:
        from vera.cli.agent import offer_install

        offer_install()


def _ask_for_flags() -> dict[str, Any]:
    for number, (name, meaning) in enumerate(_MENU.items(), 1):
        click.echo(f"  {number}. {name}: {meaning}", err=True)
    try:
        name = list(_MENU)[click.prompt("Which model", 1, type=click.IntRange(1, len(_MENU)), err=True) - 1]
    except click.Abort:
        raise VeraError("No model was chosen.", "In a script, use a flag such as --potion-code, or --yes.") from None
    if name == "onnx":
        return {"onnx": click.prompt("Hub name or folder", "Xenova/all-MiniLM-L6-v2", err=True)}
    return {"static": config.NO_MODEL} if name == "none" else {name.replace("-", "_"): True}


def _choice(flags: dict[str, Any], may_ask: bool) -> Choice:
    """The settings that the flags stand for, validated. Keys are among them."""
    embedders = [name for name in ("potion_code", "static", "onnx", "openrouter", "api", "local") if flags[name]]
    if len(embedders) > 1:
        raise click.UsageError(f"Choose one of --{' and --'.join(embedders).replace('_', '-')}.")
    if flags["base_url"] and not (flags["api"] or flags["local"]):
        raise click.UsageError("--base-url needs --api or --local.")
    texts = {
        "model": config.DEFAULT_MODEL if flags["potion_code"] else flags["static"],
        "embedding.onnx_model": flags["onnx"],
    }
    if flags["openrouter"]:
        key = _key("OPENROUTER_API_KEY", may_ask)
        for table, model in (("embedding", "qwen/qwen3-embedding-8b"), ("reranker", "qwen/qwen3-reranker-8b")):
            texts |= {f"{table}.base_url": _OPENROUTER_URL, f"{table}.model_id": model, f"{table}.api_key": key}
    if flags["local"]:
        texts |= {"embedding.base_url": flags["base_url"] or _LOCAL_URL, "embedding.model_id": flags["local"]}
        texts["embedding.api_key"] = os.environ.get("EMBEDDING_MODEL_API_KEY")
    if flags["api"]:
        texts |= _endpoints(flags["base_url"], may_ask)
    if flags["onnx_reranker"]:
        texts = {name: text for name, text in texts.items() if not name.startswith("reranker.")}
        texts["reranker.onnx_model"] = flags["onnx_reranker"]
    if flags["jev"]:
        texts |= {"jev.provider": flags["jev"], "jev.api_key": _key(config.JEV_PROVIDERS[flags["jev"]][2], may_ask)}
    return {name: config.parse_text(name, text, name) for name, text in texts.items() if text}


def _endpoints(base_url: str | None, may_ask: bool) -> dict[str, str]:
    tables = ("embedding.", "reranker.", "completion.")
    given = config.environment_values(os.environ).items()
    texts = {name: value for name, value in given if name.startswith(tables) and "onnx" not in name}
    texts |= {"embedding.base_url": base_url} if base_url else {}
    if "embedding.base_url" in texts and "embedding.model_id" in texts:
        return texts
    if not may_ask:
        remedy = "Set EMBEDDING_MODEL_BASE_URL, EMBEDDING_MODEL_ID and any EMBEDDING_MODEL_API_KEY"
        raise VeraError("--api needs an endpoint and a model.", f"{remedy}, or use --openrouter or --local MODEL.")
    texts["embedding.base_url"] = click.prompt("Base URL", texts.get("embedding.base_url", _LOCAL_URL), err=True)
    texts["embedding.model_id"] = click.prompt("Model", texts.get("embedding.model_id"), err=True)
    if "embedding.api_key" not in texts:
        texts["embedding.api_key"] = _ask_for_key("Key (Enter for none)", "")
    return texts


def _key(variable: str, may_ask: bool) -> str:
    if key := os.environ.get(variable, "").strip():
        return key
    if may_ask:
        return _ask_for_key(variable, None)
    raise VeraError(f"{variable} is not set.", "Set it, or run `vera setup` on a terminal to type the key.")


def _ask_for_key(label: str, default: str | None) -> str:
    # Hidden input is read from the terminal, so answers that come through a pipe must not use it.
    return str(click.prompt(label, default, hide_input=sys.stdin.isatty(), show_default=False, err=True))


def _apply(choice: Choice, file: SettingsFile) -> None:
    stale = [name for group in config.RIVALS if any(name in choice for name in group) for name in group]
    if any(name in choice for name in _EMBEDDER):
        stale += [f"embedding.{key}" for key in _MODEL_BOUND]
        saved = file.values()
        # A reranker that came as a pair with the old embedder must not go on sending code there.
        if saved.get("reranker.base_url") == saved.get("embedding.base_url", ""):
            stale += ["reranker.base_url", "reranker.model_id"]
    for name in stale:
        if name not in choice or choice[name] == config.DEFAULT_MODEL:
            file.remove(name)
    for name, value in choice.items():
        if config.OPTIONS[name].kind != "key" and value != config.DEFAULT_MODEL:
            file.set(name, value)


def _try_models(settings: config.Settings, choice: Choice) -> None:
    is_default = settings.model == config.DEFAULT_MODEL and not settings.embedding.is_configured
    chosen = {"embedding" if name == "model" else name.partition(".")[0] for name in choice}
    failed = []
    for check in model_checks(settings):
        # The default model fills in by itself later, and an older choice is no reason to refuse this one.
        is_vital = (not choice or check.name in chosen) and not (is_default and check.name == "embedding")
        if check.status == FAIL and is_vital:
            failed.append(check.name)
        print_check(Check(check.name, WARN, check.detail) if check.status == FAIL and not is_vital else check)
    if failed:
        remedy = "Fix that and run this again, or save the choice anyway with --no-check."
        raise VeraError(f"The {' and '.join(failed)} check failed, so no setting was changed.", remedy)


def _save(choice: Choice, file: SettingsFile, settings: config.Settings) -> None:
    for table in config.SERVICES:
        service: config.Service = getattr(settings, table)
        if f"{table}.api_key" in choice and service.base_url:
            click.echo(f"Saved the {table} key in {save_key(settings.config_dir, service.base_url, service.api_key)}.")
    file.save()
    click.echo(f"Saved {file.path}. Restart any running `vera mcp` to use it.")
    given = config.environment_values(os.environ)
    if not all(given.get(name) == value for name, value in choice.items() if name in _EMBEDDER):
        warn_of_overrides([name for name in choice if name in _EMBEDDER])


def _build_index(folder: Path) -> None:
    """As a command of its own, so that it reads the settings just as later commands will."""
    if status := subprocess.call([sys.executable, "-P", "-m", "vera", "index", str(folder.absolute())]):
        raise SystemExit(status)
