"""Rust crates: `Cargo.lock` gives each version, and the code is in `vendor` or Cargo's home."""

import re
from collections.abc import Iterator
from glob import escape
from pathlib import Path
from typing import Any

from vera.workspace.dependencies.package import Package, data_of, field_of, first_folder, folders_in, variable_paths

MANIFESTS = ("Cargo.toml",)

_TABLES = (["dependencies"], ["dev-dependencies"], ["build-dependencies"], ["workspace", "dependencies"])


def installed(project: Path) -> Iterator[Package]:
    manifest = data_of(project / "Cargo.toml")
    renamed = {}
    for table in _TABLES:
        for alias, entry in field_of(manifest, *table, default={}).items():
            name = field_of(entry, "package", default=alias)
            renamed[name] = alias
            if path := field_of(entry, "path", default=""):
                yield Package(name, "", first_folder([project / path]), modules=(alias,), is_checkout=True)
    locked = field_of(data_of(project / "Cargo.lock"), "package", default=[])
    # Of two versions of a crate, the one that the project itself names comes first.
    members = (entry for entry in locked if not _text(entry, "source"))
    direct = {tuple(str(each).split()[:2]) for entry in members for each in field_of(entry, "dependencies", default=[])}
    home = [*variable_paths("CARGO_HOME"), Path.home() / ".cargo"][0]
    registries = folders_in(home, "registry/src/*")
    for entry in sorted(locked, key=lambda entry: (_text(entry, "name"), _text(entry, "version")) not in direct):
        name, version, source = (_text(entry, key) for key in ("name", "version", "source"))
        if not source:
            continue
        modules = (renamed.get(name, name),)
        if vendored := _crate_among(folders_in(project / "vendor", f"{escape(name)}*"), name, version):
            yield Package(name, version, vendored, modules=modules)
        elif source.startswith("git+"):
            yield Package(name, version, _crate_among(_git_checkouts(home, source), name), home, modules)
        else:
            yield Package(name, version, first_folder(each / f"{name}-{version}" for each in registries), home, modules)


def _git_checkouts(home: Path, source: str) -> list[Path]:
    """Each is named by the start of its commit, and may hold many crates."""
    commit = re.search("#([0-9a-f]{7})", source)
    depths = ("", "/*", "/*/*", "/*/*/*")
    return folders_in(home, *(f"git/checkouts/*/{commit[1]}*{depth}" for depth in depths)) if commit else []


def _crate_among(folders: list[Path], name: str, version: str = "") -> Path | None:
    for folder in folders:
        stated = field_of(data_of(folder / "Cargo.toml"), "package", default={})
        if stated.get("name") == name and version in ("", stated.get("version")):
            return folder
    return None


def _text(entry: Any, key: str) -> str:
    return str(field_of(entry, key, default=""))
