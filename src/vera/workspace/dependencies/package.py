"""An installed dependency, and the lenient readers of the metadata that describes one. Nothing here runs a program."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass
from glob import glob
from pathlib import Path
from typing import Any

from vera.errors import VeraError
from vera.manifests.data import loaded
from vera.settings.storage import read_text

MAX_METADATA_BYTES = 32 << 20


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    folder: Path | None  # None if a lock file names it, but it is not on this machine
    store: Path | None = None  # the user's own folder of packages that it lies in, if it is not the project's
    modules: tuple[str, ...] = ()  # what imports of it start with, besides its name
    is_checkout: bool = False  # a workspace member or a path dependency, whose own ignore rules hold
    only: tuple[str, ...] = ()  # its paths in a folder that it shares with other packages
    misfit: str = ""  # why the one that is installed is not the project's

    @property
    def short_name(self) -> str:
        return re.sub(r"[/.]v\d+$", "", self.name).rpartition("/")[2]

    def in_full(self) -> "Package":
        """With the fields that are too slow to read for every package of a listing."""
        return self


def text_of(path: Path) -> str:
    """Empty for what is missing, unreadable, huge or no regular file."""
    try:
        return read_text(path) if os.path.isfile(path) and path.stat().st_size <= MAX_METADATA_BYTES else ""
    except (VeraError, OSError):
        return ""


def data_of(path: Path) -> Any:
    """Empty if the file is missing or broken."""
    return loaded(path.name, text_of(path).encode())


def field_of(data: Any, *keys: str, default: Any) -> Any:
    """A nested value, if it has the default's type."""
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data if isinstance(data, type(default)) else default


def folders_in(parent: Path, *patterns: str) -> list[Path]:
    """For each pattern in turn, the highest version first."""
    found = (glob(pattern, root_dir=parent) for pattern in patterns)
    paths = (parent / name for names in found for name in sorted(names, key=_version_order, reverse=True))
    return list(filter(os.path.isdir, paths))


def first_folder(candidates: Iterable[Path]) -> Path | None:
    return next(filter(os.path.isdir, candidates), None)


def variable_paths(*names: str) -> list[Path]:
    """The folders that these environment variables list."""
    return [Path(each).expanduser() for name in names for each in os.environ.get(name, "").split(os.pathsep) if each]


def _version_order(name: str) -> str:
    return re.sub(r"\d+", lambda number: number[0].zfill(9), name)
