"""The settings of Vera's own agent, with their defaults, and the denials that a workspace may add."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple

from vera.errors import VeraError, unknown_name
from vera.settings.loading import file_values
from vera.settings.options import AGENT, keys_of
from vera.settings.storage import AGENT_FILE, read_toml
from vera.settings.validation import validated

WORKSPACE_FILE = ".vera-agent.toml"

Mode = Literal["readonly", "ask", "auto"]


class NamedModel(NamedTuple):
    model_id: str = ""
    provider: str = "openai"
    base_url: str = ""
    api_key_env: str = ""
    context_tokens: int | None = None
    reply_tokens: int | None = None


class Limits(NamedTuple):
    steps: int = 200
    turn_tokens: int = 10_000_000
    context_tokens: int = 128_000
    compact_percent: int = 75
    command_seconds: int = 120
    output_chars: int = 24_000
    model_seconds: int = 300
    retries: int = 4
    delegation_depth: int = 2
    idle_seconds: int = 300


class Permissions(NamedTuple):
    allow_commands: tuple[str, ...] = ()
    deny_commands: tuple[str, ...] = ()
    deny_paths: tuple[str, ...] = ()


class Extension(NamedTuple):
    command: tuple[str, ...] = ()
    url: str = ""
    env: Mapping[str, str] = {}
    allow: tuple[str, ...] = ()
    headers: Mapping[str, str] = {}
    is_editors: bool = False


class AgentSettings(NamedTuple):
    model: str = ""
    classifier: str = ""
    mode: Mode = "ask"
    agent: str = "build"
    limits: Limits = Limits()
    permissions: Permissions = Permissions()
    models: Mapping[str, NamedModel] = {}
    extensions: Mapping[str, Extension] = {}


def saved_values(config_folder: Path) -> dict[str, Any]:
    return file_values(read_toml(config_folder / AGENT_FILE), config_folder / AGENT_FILE)


def in_tables(values: Mapping[str, Any]) -> dict[str, Any]:
    """From dotted names to the nesting of a file."""
    document: dict[str, Any] = {}
    for name, value in values.items():
        *tables, key = keys_of(name)
        holder = document
        for table in tables:
            holder = holder.setdefault(table, {})
        holder[key] = value
    return document


def load_agent_settings(config_folder: Path) -> AgentSettings:
    path, chosen = config_folder / AGENT_FILE, in_tables(saved_values(config_folder)).get("agent", {})
    settings = AgentSettings(
        limits=Limits(**chosen.pop("limits", {})),
        permissions=Permissions(**chosen.pop("permissions", {})),
        models={name: NamedModel(**table) for name, table in chosen.pop("models", {}).items()},
        extensions={name: Extension(**table) for name, table in chosen.pop("extensions", {}).items()},
        **chosen,
    )
    for name, model in settings.models.items():
        if not model.model_id:
            raise VeraError(f"{path}: models.{name} has no model_id.", "Give it one, or delete the model.")
    for name, extension in settings.extensions.items():
        if not re.fullmatch(r"[A-Za-z0-9-]{1,24}", name):
            raise VeraError(f"{path}: extensions.{name} is misnamed.", "Use up to 24 letters, digits and hyphens.")
        if bool(extension.command) == bool(extension.url):
            raise VeraError(f"{path}: extensions.{name} needs one address.", "Give either command or url.")
    return settings


def load_denials(root: Path) -> Permissions:
    """All that a workspace can set. Whatever else its file holds is ignored."""
    path, denials = root / WORKSPACE_FILE, dict.fromkeys(("deny_commands", "deny_paths"), tuple[str, ...]())
    document = read_toml(path) if path.is_file() else {}
    if not isinstance(permissions := document.get("permissions", {}), dict):
        raise VeraError(f"{path}: permissions is not a table.", "Start it with a line `[permissions]`.")
    for name, value in [*document.items(), *permissions.items()]:
        if name in denials:
            denials[name] += validated(f"{AGENT}permissions.{name}", value, f"{name} in {path}", root)
        elif name.startswith("deny"):
            raise VeraError(f"{path}:", str(unknown_name("setting", name, denials)))
    return Permissions(**denials)
