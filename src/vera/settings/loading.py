"""Layers the environment over `config.toml` over the defaults.

pydantic-settings would do this, but importing it takes as long as a whole search from the command line.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from vera.errors import VeraError
from vera.settings.options import AGENT, JEV_PROVIDERS, OPTIONS, SERVICES, alternatives, find_option, option_for
from vera.settings.storage import AGENT_FILE, CONFIG_FILE, KEYS_FILE, config_folder, home_folders, read_toml, saved_key
from vera.settings.validation import parse_text, validated
from vera.settings.values import CatalogSettings, CloneLimits, Service, Settings


def load_settings(environ: Mapping[str, str]) -> Settings:
    path = config_folder(environ) / CONFIG_FILE
    saved, given = file_values(read_toml(path), path), environment_values(environ)
    outranked = alternatives(given)
    return settings_from({name: value for name, value in saved.items() if name not in outranked} | given, environ)


def settings_from(values: Mapping[str, Any], environ: Mapping[str, str]) -> Settings:
    """Validated values over the defaults, with each service's key."""
    defaults = Settings(*home_folders(environ))
    services: dict[str, Any] = {name: _service(getattr(defaults, name), values, environ) for name in SERVICES}
    return replace(
        defaults,
        index_dir=Path(values["index_dir"]) if "index_dir" in values else None,
        model=values.get("model", defaults.model),
        rescorer=values.get("rescorer", defaults.rescorer),
        max_output_chars=values.get("retrieval.max_output_chars", defaults.max_output_chars),
        extensions=_table(values, "extensions"),
        clones=CloneLimits(**_table(values, "clones")),
        catalog=_catalog(_table(values, "catalog"), environ),
        **services,
    )


def file_values(document: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """The settings in a parsed config file, validated, by their dotted names."""
    values = {}
    for name, value in _flattened(document, AGENT if path.name == AGENT_FILE else ""):
        kind = option_for(name, path).kind
        if name.startswith(AGENT) and path.name != AGENT_FILE:
            raise VeraError(f"{path} holds {name}.", f"Move it to {AGENT_FILE}, without `{AGENT}`.")
        if kind == "key":
            raise VeraError(f"{path} holds {name}, a secret.", f"Delete that line and run `vera config set {name}`.")
        if value != "" or kind == "text":
            values[name] = validated(name, value, f"{name} in {path}", path.parent)
    return values


def _flattened(table: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and not find_option(prefix + key):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def environment_values(environ: Mapping[str, str]) -> dict[str, Any]:
    return {
        name: parse_text(name, environ[option.variable], option.variable)
        for name, option in OPTIONS.items()
        if option.variable and environ.get(option.variable, "").strip()
    }


def _table(values: Mapping[str, Any], table: str) -> dict[str, Any]:
    return {name.partition(".")[2]: value for name, value in values.items() if name.startswith(f"{table}.")}


def _catalog(chosen: dict[str, Any], environ: Mapping[str, str]) -> CatalogSettings:
    if "base_url" in chosen and "password" not in chosen:
        chosen["password"] = saved_key(config_folder(environ) / KEYS_FILE, chosen["base_url"], "catalog.password")
    return CatalogSettings(**chosen)


def _service(default: Service, values: Mapping[str, Any], environ: Mapping[str, str]) -> Service:
    if not (chosen := _table(values, default.name)):
        return default
    if "provider" in chosen:
        base_url, model_id, variable = JEV_PROVIDERS[chosen["provider"]]
        chosen = {"base_url": base_url, "model_id": model_id} | chosen
        if "api_key" not in chosen and environ.get(variable, "").strip():
            chosen["api_key"] = parse_text("jev.api_key", environ[variable], variable)
    if "base_url" in chosen and "api_key" not in chosen:
        chosen["api_key"] = saved_key(config_folder(environ) / KEYS_FILE, chosen["base_url"])
    return replace(default, **chosen)
