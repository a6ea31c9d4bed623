"""Every setting, declared once. Loading, validation and `vera config` all read `OPTIONS`."""

from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from vera.errors import VeraError, unknown_name


class Option(NamedTuple):
    """How a setting is read: its environment variable, and its kind, range of numbers or choices."""

    variable: str | None
    kind: str | range | tuple[str, ...]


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
SERVICES = ("embedding", "reranker", "jev", "completion")

# Settings that pick between alternatives. One in the environment outranks all of its group in the file.
EMBEDDER_CHOICES = ("model", "embedding.base_url", "embedding.onnx_model")
_RERANKER_CHOICES = ("reranker.base_url", "reranker.onnx_model")


def option_for(name: str, in_file: Path | None = None) -> Option:
    if name.startswith("extensions."):
        return Option(None, "language")
    if name in OPTIONS:
        return OPTIONS[name]
    # A right name under the wrong table is the commonest slip.
    same_ending = [known for known in OPTIONS if known.rpartition(".")[2] == name.rpartition(".")[2].lower()]
    error = unknown_name("setting", name, same_ending or OPTIONS)
    if in_file:
        raise VeraError(f"{in_file}: {error}", "Or delete it.")
    raise VeraError(str(error), "`vera config` lists every setting.")


def alternatives(names: Collection[str]) -> list[str]:
    """Every setting that chooses the same thing as one of `names`, itself included."""
    groups = [group for group in (EMBEDDER_CHOICES, _RERANKER_CHOICES) if any(name in names for name in group)]
    return [name for group in groups for name in group]
