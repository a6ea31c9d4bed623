"""The settings in force, with their defaults."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

DEFAULT_MODEL = "minishlab/potion-code-16M-v2"
DEFAULT_RESCORER = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"


@dataclass(frozen=True)
class Service:
    """One optional model, reached at `base_url` or run from `onnx_model`. `name` is its table in the config file."""

    name: str
    base_url: str = ""
    model_id: str = ""
    api_key: str = field(default="", repr=False)
    onnx_model: str = ""
    provider: str = ""
    query_prefix: str | None = None
    document_prefix: str | None = None
    pooling: str = ""
    batch_size: int = 32
    concurrency: int = 4
    candidates: int = 20
    max_chars: int = 2000

    @property
    def is_configured(self) -> bool:
        return bool(self.base_url or self.onnx_model)


class CloneLimits(NamedTuple):
    refresh_seconds: int = 900
    max_megabytes: int = 2048
    max_seconds: int = 300


@dataclass(frozen=True)
class CatalogSettings:
    base_url: str = ""
    user: str = ""
    password: str = field(default="", repr=False)
    ca_file: str = ""
    index_prefix: str = "vera"
    shards: int = 1
    replicas: int | None = None
    aws_region: str = ""


@dataclass(frozen=True)
class Settings:
    config_dir: Path
    cache_dir: Path
    index_dir: Path | None = None
    model: str = DEFAULT_MODEL
    rescorer: str = DEFAULT_RESCORER
    max_output_chars: int = 8000
    extensions: Mapping[str, str] = field(default_factory=dict)
    embedding: Service = field(default=Service("embedding", max_chars=6000))
    reranker: Service = field(default=Service("reranker"))
    jev: Service = field(default=Service("jev", candidates=100))
    completion: Service = field(default=Service("completion"))
    clones: CloneLimits = field(default=CloneLimits())
    catalog: CatalogSettings = field(default=CatalogSettings())
    # Set by a command that answers once and exits: a model download outlives it, and its notices are kept on disk.
    short_lived: bool = False
