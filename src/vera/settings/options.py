"""Every setting, declared once. Loading, validation and `vera config` all read `OPTIONS`."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from vera.errors import VeraError, unknown_name


class Option(NamedTuple):
    """How a setting is read: its environment variable, and its kind, range of numbers or choices."""

    variable: str | None
    kind: str | range | tuple[str, ...]
    about: str = ""


class Provider(NamedTuple):
    base_url: str
    model_id: str
    key_variable: str


JEV_PROVIDERS = {
    "typesafe": Provider("https://api.typesafe.ai/v1", "jev-1.13.0", "TYPESAFE_API_KEY"),
    "openrouter": Provider("https://openrouter.ai/api/v1", "typesafe/jev-1.13", "OPENROUTER_API_KEY"),
    "vercel": Provider("https://ai-gateway.vercel.sh/typesafe/v1", "typesafe-ai/jev", "AI_GATEWAY_API_KEY"),
}

OPTIONS = {
    "model": Option("VERA_MODEL", "model"),
    "rescorer": Option("VERA_RESCORER", "model"),
    "index_dir": Option("VERA_INDEX_DIR", "folder"),
    "retrieval.max_output_chars": Option("VERA_MAX_OUTPUT_CHARS", range(200, 10_000_001)),
    "clones.refresh_seconds": Option("VERA_CLONE_REFRESH_SECONDS", range(10**9)),
    "clones.max_megabytes": Option("VERA_CLONE_MAX_MEGABYTES", range(1, 10**6)),
    "clones.max_seconds": Option("VERA_CLONE_MAX_SECONDS", range(1, 86_401)),
    "catalog.base_url": Option("VERA_CATALOG_URL", "url"),
    "catalog.user": Option("VERA_CATALOG_USER", "name"),
    "catalog.password": Option("VERA_CATALOG_PASSWORD", "key"),
    "catalog.ca_file": Option("VERA_CATALOG_CA_FILE", "file"),
    "catalog.index_prefix": Option("VERA_CATALOG_INDEX_PREFIX", "index"),
    "catalog.shards": Option("VERA_CATALOG_SHARDS", range(1, 1025)),
    "catalog.replicas": Option("VERA_CATALOG_REPLICAS", range(100)),
    "catalog.aws_region": Option("VERA_CATALOG_AWS_REGION", "name"),
    "embedding.base_url": Option("EMBEDDING_MODEL_BASE_URL", "url"),
    "embedding.model_id": Option("EMBEDDING_MODEL_ID", "name"),
    "embedding.api_key": Option("EMBEDDING_MODEL_API_KEY", "key"),
    "embedding.onnx_model": Option("VERA_ONNX_MODEL", "model"),
    "embedding.query_prefix": Option("EMBEDDING_QUERY_PREFIX", "text"),
    "embedding.document_prefix": Option("EMBEDDING_DOCUMENT_PREFIX", "text"),
    "embedding.pooling": Option(None, ("mean", "cls", "last")),
    "embedding.batch_size": Option(None, range(1, 2049)),
    "embedding.concurrency": Option(None, range(1, 33)),
    "embedding.max_chars": Option(None, range(100, 100_001)),
    "reranker.base_url": Option("RERANKER_MODEL_BASE_URL", "url"),
    "reranker.model_id": Option("RERANKER_MODEL_ID", "name"),
    "reranker.api_key": Option("RERANKER_MODEL_API_KEY", "key"),
    "reranker.onnx_model": Option("VERA_RERANKER_ONNX_MODEL", "model"),
    "reranker.candidates": Option(None, range(1, 1001)),
    "reranker.max_chars": Option(None, range(100, 100_001)),
    "jev.provider": Option("VERA_JEV_PROVIDER", tuple(JEV_PROVIDERS)),
    "jev.base_url": Option("VERA_JEV_BASE_URL", "url"),
    "jev.model_id": Option("VERA_JEV_MODEL_ID", "name"),
    "jev.api_key": Option("VERA_JEV_API_KEY", "key"),
    "jev.candidates": Option(None, range(1, 101)),
    "completion.base_url": Option("VERA_COMPLETION_BASE_URL", "url"),
    "completion.model_id": Option("VERA_COMPLETION_MODEL_ID", "name"),
    "completion.api_key": Option("VERA_COMPLETION_API_KEY", "key"),
}

NO_MAXIMUM = 2**63
# These are kept in `agent.toml`, without the prefix, so that a search never reads them. `*` is a name of the user's.
AGENT = "agent."
AGENT_OPTIONS = {
    f"{AGENT}{name}": Option(None, *option)
    for name, *option in (
        ("model", "text"),
        ("classifier", "text"),
        ("mode", ("readonly", "ask", "auto")),
        ("agent", "name"),
        ("limits.steps", range(1, NO_MAXIMUM), "Model replies in one turn"),
        ("limits.turn_tokens", range(1, NO_MAXIMUM), "Tokens sent and received in one turn"),
        ("limits.context_tokens", range(2000, NO_MAXIMUM), "The window of a model that states none"),
        ("limits.compact_percent", range(40, 96), "The share of the window at which a summary is made"),
        ("limits.command_seconds", range(1, NO_MAXIMUM), "Time for one command or extension call"),
        ("limits.output_chars", range(500, NO_MAXIMUM), "One tool's output; the rest is kept in a file"),
        ("limits.model_seconds", range(1, NO_MAXIMUM), "How long a model may stay silent"),
        ("limits.retries", range(NO_MAXIMUM), "Repeats of a failed model request"),
        ("limits.delegation_depth", range(NO_MAXIMUM), "Levels of child conversations"),
        ("limits.idle_seconds", range(1, NO_MAXIMUM), "How long the host outlives its last client and turn"),
        ("permissions.allow_commands", "list"),
        ("permissions.deny_commands", "list"),
        ("permissions.deny_paths", "list"),
        ("models.*.provider", ("openai", "openai-responses", "anthropic", "google", "openrouter")),
        ("models.*.model_id", "name"),
        ("models.*.base_url", "url"),
        ("models.*.api_key_env", "name"),
        ("models.*.context_tokens", range(2000, NO_MAXIMUM)),
        ("models.*.reply_tokens", range(1, NO_MAXIMUM)),
        ("extensions.*.command", "list"),
        ("extensions.*.url", "name"),
        ("extensions.*.env", "table"),
        ("extensions.*.allow", "list"),
    )
}
SERVICES = ("embedding", "reranker", "jev", "completion")

# Settings that pick between alternatives. One in the environment outranks all of its group in the file.
EMBEDDER_CHOICES = ("model", "embedding.base_url", "embedding.onnx_model")
_RERANKER_CHOICES = ("reranker.base_url", "reranker.onnx_model")


def keys_of(name: str) -> list[str]:
    """The tables that lead to a setting, and its key. A model's name or a file's ending may hold dots."""
    if named := re.fullmatch(r"(agent)\.(models|extensions)\.(.+)\.([^.]+)", name):
        return list(named.groups())
    return name.split(".", 2 if name.startswith(AGENT) else 1)


def find_option(name: str) -> Option | None:
    match keys_of(name):
        case ["extensions", _]:
            return Option(None, "language")
        case ["agent", table, _, key]:
            return AGENT_OPTIONS.get(f"{AGENT}{table}.*.{key}")
    return OPTIONS.get(name) or AGENT_OPTIONS.get(name)


def option_for(name: str, in_file: Path | None = None) -> Option:
    if option := find_option(name):
        return option
    known = AGENT_OPTIONS if name.startswith(AGENT) else OPTIONS
    # A right name under the wrong table is the commonest slip.
    same_ending = [each for each in known if each.rpartition(".")[2] == name.rpartition(".")[2].lower()]
    error = unknown_name("setting", name, same_ending or known)
    if in_file:
        raise VeraError(f"{in_file}: {error}", "Or delete it.")
    raise VeraError(str(error), "`vera config` lists every setting.")


def alternatives(names: Collection[str]) -> list[str]:
    """Every setting that chooses the same thing as one of `names`, itself included."""
    groups = [group for group in (EMBEDDER_CHOICES, _RERANKER_CHOICES) if any(name in names for name in group)]
    return [name for group in groups for name in group]
