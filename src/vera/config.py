"""Settings: the environment over `config.toml` in the user's config folder. A repository can set nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

DEFAULT_MODEL = "minishlab/potion-code-16M-v2"


@dataclass(frozen=True)
class Settings:
    config_dir: Path
    cache_dir: Path
    index_dir: Path | None = None
    model: str = DEFAULT_MODEL
    max_output_chars: int = 8000
    extensions: Mapping[str, str] = field(default_factory=dict)


def load_settings(environ: Mapping[str, str]) -> Settings:
    import platformdirs

    home, index_dir = environ.get("VERA_HOME"), environ.get("VERA_INDEX_DIR")
    return Settings(
        config_dir=Path(home) if home else platformdirs.user_config_path("vera"),
        cache_dir=Path(home, "cache") if home else platformdirs.user_cache_path("vera"),
        index_dir=Path(index_dir).absolute() if index_dir else None,
        model=environ.get("VERA_MODEL") or DEFAULT_MODEL,
    )
