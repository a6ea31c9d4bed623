"""Settings: the environment over `config.toml` in the user's config folder. A repository can set nothing.

`OPTIONS` declares every setting once; loading, `vera config` and the validation messages all read it. Keys are kept
apart, in an owner-only file where each is filed under its service's URL, so one is never sent to another address.
"""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from vera.errors import VeraError, unknown_name
from vera.system.encoding import detect_encoding

DEFAULT_MODEL = "minishlab/potion-code-16M-v2"
DEFAULT_RESCORER = "Xenova/all-MiniLM-L6-v2"
NO_MODEL = "none"
CONFIG_FILE = "config.toml"
KEYS_FILE = "keys.toml"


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
    # Set by a command that answers once and exits: a model download outlives it, and its notices are kept on disk.
    short_lived: bool = False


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


def load_settings(environ: Mapping[str, str]) -> Settings:
    path = config_folder(environ) / CONFIG_FILE
    saved, given = file_values(read_toml(path), path), environment_values(environ)
    outranked = alternatives(given)
    return settings_from({name: value for name, value in saved.items() if name not in outranked} | given, environ)


def settings_from(values: Mapping[str, Any], environ: Mapping[str, str]) -> Settings:
    """Validated values over the defaults, with each service's key."""
    defaults = Settings(*_home_folders(environ))
    services: dict[str, Any] = {name: _service(getattr(defaults, name), values, environ) for name in SERVICES}
    return replace(
        defaults,
        index_dir=Path(values["index_dir"]) if "index_dir" in values else None,
        model=values.get("model", defaults.model),
        rescorer=values.get("rescorer", defaults.rescorer),
        max_output_chars=values.get("retrieval.max_output_chars", defaults.max_output_chars),
        extensions=_table(values, "extensions"),
        **services,
    )


def config_folder(environ: Mapping[str, str]) -> Path:
    return _home_folders(environ)[0]


def file_values(document: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The settings in a parsed config file, validated, by their dotted names."""
    flat: dict[str, Any] = {}
    for table, content in document.items():
        if isinstance(content, dict) and table not in OPTIONS:
            flat |= {f"{table}.{key}": value for key, value in content.items()}
        else:
            flat[table] = content
    values = {}
    for name, value in flat.items():
        kind = option_for(name, path).kind
        if kind == "key":
            raise VeraError(f"{path} holds {name}, a secret.", f"Delete that line and run `vera config set {name}`.")
        if value != "" or kind == "text":
            values[name] = _validated(name, value, f"{name} in {path}", path.parent)
    return values


def environment_values(environ: Mapping[str, str]) -> dict[str, Any]:
    return {
        name: parse_text(name, environ[option.variable], option.variable)
        for name, option in OPTIONS.items()
        if option.variable and environ.get(option.variable, "").strip()
    }


def parse_text(name: str, text: str, label: str) -> Any:
    """A setting typed on a command line or in the environment. `label` names it in an error."""
    is_number = isinstance(option_for(name).kind, range) and re.fullmatch(r"\s*[0-9]{1,18}\s*", text)
    return _validated(name, int(text) if is_number else text, label, Path())


def option_for(name: str, in_file: Path | None = None) -> Option:
    if name.startswith("extensions."):
        return Option(None, "name")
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


def is_hub_name(model: str) -> bool:
    """Whether this has the shape `owner/name` or `owner/name@revision`."""
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*(@\w[\w.-]*)?", model, re.ASCII) is not None


def read_text(path: Path) -> str:
    """A settings file as any editor saves it; empty if there is none."""
    try:
        data = path.read_bytes()
        return data.decode(detect_encoding(data, only_unicode=True)).removeprefix("\ufeff")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except OSError as error:
        raise VeraError(f"Cannot read {path}: {error.strerror}.", "Make it a readable file, or delete it.") from None
    except UnicodeDecodeError:
        raise VeraError(f"{path} is neither UTF-8 nor UTF-16.", "Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    if not (text := read_text(path)):
        return {}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        remedy = "Correct that line: text needs quotes, and a path with backslashes needs 'single quotes'."
        raise VeraError(f"{path} is not valid TOML: {error}.", remedy) from None


def _home_folders(environ: Mapping[str, str]) -> tuple[Path, Path]:
    """The folders for settings and for caches."""
    if home := environ.get("VERA_HOME", "").strip():
        folder = Path(os.path.expanduser(home)).absolute()
        return folder, folder / "cache"
    import platformdirs

    return platformdirs.user_config_path("vera", False), platformdirs.user_cache_path("vera", False)


def _validated(name: str, value: object, label: str, base: Path) -> Any:
    """Errors never repeat the value: it may be a key pasted into the wrong place."""
    kind = option_for(name).kind
    if isinstance(kind, range):
        if type(value) is not int or value not in kind:
            raise VeraError(f"{label} is invalid.", f"Use a whole number from {kind[0]} to {kind[-1]}, unquoted.")
        return value
    if not isinstance(value, str):
        raise VeraError(f"{label} is not text.", "Put the value in quotes.")
    if kind == "text":
        return value
    text = value.strip()
    if not text or not text.isprintable():
        raise VeraError(f"{label} is blank or holds a control character.", "In TOML, put paths in 'single quotes'.")
    if isinstance(kind, tuple):
        if text.lower() not in kind:
            raise VeraError(f"{label} is invalid.", f"Use one of: {', '.join(kind)}.")
        return text.lower()
    if kind == "key" and not re.fullmatch(r"[!-~]+", text):
        raise VeraError(f"{label} holds a space or a character that no key has.", "Paste the key alone.")
    if kind == "url":
        return _base_url(text, label)
    if kind == "model" and text.lower() == NO_MODEL:
        return NO_MODEL if name in ("model", "rescorer") else ""
    if kind == "folder" or (kind == "model" and _names_folder(text, base)):
        return os.path.abspath(base / os.path.expanduser(text))
    return text


def _base_url(text: str, label: str) -> str:
    """Without the route, which people often paste along."""
    host = r"\[[0-9a-f:]+\]|[^\s/:@?#\[\]]+"
    if not re.fullmatch(rf"(?i)https?://({host})(:\d{{1,5}})?(/[^\s?#]*)?", text):
        remedy = "Write it like http://localhost:8080/v1, with no password or query in it."
        raise VeraError(f"{label} is not a service's base URL.", remedy)
    return re.sub(r"/(embeddings|rerank|systemone|chat/completions)$", "", text.rstrip("/"))


def _names_folder(model: str, base: Path) -> bool:
    # `models/typo` is a missing folder if `models` is there. No folder can stand in for a default model.
    is_default = model in (DEFAULT_MODEL, DEFAULT_RESCORER)
    return not is_hub_name(model) or (not is_default and os.path.isdir(base / model.split("/")[0]))


def _table(values: Mapping[str, Any], table: str) -> dict[str, Any]:
    return {name.partition(".")[2]: value for name, value in values.items() if name.startswith(f"{table}.")}


def _service(default: Service, values: Mapping[str, Any], environ: Mapping[str, str]) -> Service:
    if not (chosen := _table(values, default.name)):
        return default
    if "provider" in chosen:
        base_url, model_id, variable = JEV_PROVIDERS[chosen["provider"]]
        chosen = {"base_url": base_url, "model_id": model_id} | chosen
        if "api_key" not in chosen and environ.get(variable, "").strip():
            chosen["api_key"] = parse_text("jev.api_key", environ[variable], variable)
    if "base_url" in chosen and "api_key" not in chosen:
        chosen["api_key"] = _saved_key(config_folder(environ) / KEYS_FILE, chosen["base_url"])
    return replace(default, **chosen)


def _saved_key(path: Path, base_url: str) -> str:
    if not (key := read_toml(path).get(base_url)):
        return ""
    if os.name == "posix" and path.stat().st_mode & 0o077:
        raise VeraError(f"Other users can open {path}, which holds keys.", f"Run `chmod 600 {path}`.")
    return str(_validated("embedding.api_key", key, f"The key for {base_url} in {path}", path.parent))
