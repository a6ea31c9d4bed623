"""Edits the user's settings: their TOML files, with the comments kept, and the owner-only file of keys."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Any

import click
import tomlkit

from vera.errors import VeraError
from vera.install import user_files
from vera.settings import OPTIONS
from vera.settings.loading import file_values
from vera.settings.options import AGENT, alternatives, keys_of
from vera.settings.storage import AGENT_FILE, CONFIG_FILE, KEYS_FILE, config_folder, read_text, read_toml


class SettingsFile:
    """Changes stay in memory until `save`. Invalid settings don't get in the way, so they can be corrected."""

    def __init__(self, name: str = CONFIG_FILE) -> None:
        self.path = config_folder(os.environ) / name
        read_toml(self.path)  # Explains a syntax error.
        text = read_text(self.path)
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self._document: Any = tomlkit.parse(text.replace("\r\n", "\n"))

    def values(self) -> dict[str, Any]:
        return file_values(self._document.unwrap(), self.path)

    @classmethod
    def holding(cls, setting: str) -> "SettingsFile":
        return cls(AGENT_FILE if setting.startswith(AGENT) else CONFIG_FILE)

    def set(self, name: str, value: object) -> None:
        *tables, key = _keys_in_file(name)
        holder = self._document
        for table in tables:
            if not isinstance(holder.get(table), dict):
                holder.pop(table, None)
                holder[table] = tomlkit.table()
            holder = holder[table]
        holder[key] = value

    def remove(self, name: str) -> bool:
        *tables, key = _keys_in_file(name)
        holder = self._document
        for table in tables:
            holder = holder.get(table) if isinstance(holder, dict) else None
        if not isinstance(holder, dict) or key not in holder:
            return False
        del holder[key]
        return True

    def save(self) -> None:
        _replace(self.path, tomlkit.dumps(self._document).replace("\n", self._line_end))


def save_key(base_url: str, key: str | None) -> Path:
    """File a key under its service's URL, or with None delete it."""
    path = config_folder(os.environ) / KEYS_FILE
    keys = read_toml(path) | {base_url: key}
    _replace(path, tomlkit.dumps({url: key for url, key in keys.items() if key}))
    return path


def warn_of_overrides(names: Collection[str]) -> None:
    """Say which variables in this shell outrank settings that were just saved."""
    related = {*names, *alternatives(names)}
    for name, option in OPTIONS.items():
        if name in related and option.variable and os.environ.get(option.variable, "").strip():
            click.echo(f"Note: {option.variable} is set in this shell, and outranks the saved settings.", err=True)


def _keys_in_file(name: str) -> list[str]:
    return keys_of(name)[name.startswith(AGENT) :]


def _replace(path: Path, text: str) -> None:
    """All or nothing, through a link if there is one. Keys are owner-only from the first byte."""
    try:
        if path.name == KEYS_FILE and path.exists():
            path.chmod(0o600)
        user_files.replace(path.resolve(), text.encode(), private=True)
    except OSError as error:
        raise VeraError(f"Cannot write {path}: {error.strerror}.", "Set VERA_HOME to a writable folder.") from None
    except UnicodeEncodeError:
        raise VeraError(f"Cannot write {path}: a value is not valid Unicode.", "Type it again.") from None
