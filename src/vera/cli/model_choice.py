"""From `vera setup`'s flags, or the answers to its questions, to the settings that they stand for."""

import os
import sys
from typing import Any

import click

from vera.errors import VeraError
from vera.settings import DEFAULT_MODEL, NO_MODEL
from vera.settings.loading import environment_values
from vera.settings.options import JEV_PROVIDERS
from vera.settings.validation import parse_text

Choice = dict[str, Any]
"""Validated settings by their dotted names. Keys are among them."""

LOCAL_URL = "http://localhost:8080/v1"
_OPENROUTER_MODELS = {"embedding": "qwen/qwen3-embedding-8b", "reranker": "qwen/qwen3-reranker-8b"}
_MENU = {
    "potion-code": "the default: runs here, 32 MB, indexes in seconds",
    "openrouter": "Qwen3 8B embedder and reranker: paid, sends code to OpenRouter",
    "api": "your own OpenAI-compatible server, such as llama.cpp, Ollama or vLLM",
    "onnx": "a transformer that runs here: slow to index without a GPU",
    "none": "keywords only",
}


def ask_for_flags() -> dict[str, Any]:
    for number, (name, meaning) in enumerate(_MENU.items(), 1):
        click.echo(f"  {number}. {name}: {meaning}", err=True)
    try:
        name = list(_MENU)[click.prompt("Which model", 1, type=click.IntRange(1, len(_MENU)), err=True) - 1]
    except click.Abort:
        raise VeraError("No model was chosen.", "In a script, use a flag such as --potion-code, or --yes.") from None
    if name == "onnx":
        return {"onnx": click.prompt("Hub name or folder", "Xenova/all-MiniLM-L6-v2", err=True)}
    return {"static": NO_MODEL} if name == "none" else {name.replace("-", "_"): True}


def choice_from(flags: dict[str, Any], may_ask: bool) -> Choice:
    embedders = [name for name in ("potion_code", "static", "onnx", "openrouter", "api", "local") if flags[name]]
    if len(embedders) > 1:
        raise click.UsageError(f"Choose one of --{' and --'.join(embedders).replace('_', '-')}.")
    if flags["base_url"] and not (flags["api"] or flags["local"]):
        raise click.UsageError("--base-url needs --api or --local.")
    texts = {
        "model": DEFAULT_MODEL if flags["potion_code"] else flags["static"],
        "embedding.onnx_model": flags["onnx"],
    }
    if flags["openrouter"]:
        provider = JEV_PROVIDERS["openrouter"]
        key = _key(provider.key_variable, may_ask)
        for table, model in _OPENROUTER_MODELS.items():
            texts |= {f"{table}.base_url": provider.base_url, f"{table}.model_id": model, f"{table}.api_key": key}
    if flags["local"]:
        texts |= {"embedding.base_url": flags["base_url"] or LOCAL_URL, "embedding.model_id": flags["local"]}
        texts["embedding.api_key"] = os.environ.get("EMBEDDING_MODEL_API_KEY")
    if flags["api"]:
        texts |= _endpoints(flags["base_url"], may_ask)
    if flags["onnx_reranker"]:
        texts = {name: text for name, text in texts.items() if not name.startswith("reranker.")}
        texts["reranker.onnx_model"] = flags["onnx_reranker"]
    if flags["jev"]:
        texts["jev.provider"] = flags["jev"]
        texts["jev.api_key"] = _key(JEV_PROVIDERS[flags["jev"]].key_variable, may_ask)
    return {name: parse_text(name, text, name) for name, text in texts.items() if text}


def _endpoints(base_url: str | None, may_ask: bool) -> dict[str, str]:
    tables = ("embedding.", "reranker.", "completion.")
    given = environment_values(os.environ).items()
    texts = {name: value for name, value in given if name.startswith(tables) and "onnx" not in name}
    if base_url:
        texts["embedding.base_url"] = base_url
    if "embedding.base_url" in texts and "embedding.model_id" in texts:
        return texts
    if not may_ask:
        remedy = "Set EMBEDDING_MODEL_BASE_URL, EMBEDDING_MODEL_ID and any EMBEDDING_MODEL_API_KEY"
        raise VeraError("--api needs an endpoint and a model.", f"{remedy}, or use --openrouter or --local MODEL.")
    texts["embedding.base_url"] = click.prompt("Base URL", texts.get("embedding.base_url", LOCAL_URL), err=True)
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
