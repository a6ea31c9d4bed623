"""Finds the credential files that a command could read, so that their values can be masked in its output."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vera.files.source import read_through_links
from vera.secrets.names import secret_by_name
from vera.secrets.values import values_in, without_values

_OTHERS_FOLDERS = {".git", ".vera", "node_modules", "site-packages", "__pycache__"}
_HOME_FOLDERS = ("", ".aws", ".kube", ".docker", ".config/gh")
_READ_BYTES = 1 << 20
_SETTLED_NS = 2_000_000_000  # within a tick of the clock, a second change would leave the time as it is


class _Listing(NamedTuple):
    changed: int
    folders: list[str]
    secrets: list[str]


class SecretFiles:
    """A folder is listed again only when it has changed. A value stays known after its file has lost it."""

    def __init__(self, root: Path, home: Path, config_folder: Path) -> None:
        self._root = str(root)
        self._outside = [str(config_folder), *(str(home / name) for name in _HOME_FOLDERS)]
        self._listings: dict[str, _Listing] = {}
        self._read: dict[str, int] = {}
        self._values: set[str] = set()
        self._guard = threading.Lock()

    def in_workspace(self) -> Iterator[str]:
        pending = [self._root]
        while pending:
            folder = pending.pop()
            listing = self._list(folder, os.path.dirname(self._root))
            pending += listing.folders
            yield from listing.secrets

    def masked(self, text: str) -> str:
        outside = [file for folder in self._outside for file in self._list(folder, "").secrets]
        files = [*self.in_workspace(), *(file for file in outside if not file.endswith("_history"))]
        with self._guard:
            for file in files:
                with suppress(OSError):
                    if self._read.get(file) != (changed := _changed(file)) or not changed:
                        self._values.update(values_in(read_through_links(file)[:_READ_BYTES].decode(errors="replace")))
                        self._read[file] = changed
            # A development password is often the project's name, which is in every path.
            public = {
                os.path.basename(each)
                for each in (self._root, *self._list(self._root, os.path.dirname(self._root)).folders)
            }
            masked = without_values(text, self._values - public, set(map(os.path.basename, files)))
        return masked if masked == text else f"{masked}\n[Asterisks mask values that are in credential files.]"

    def _list(self, folder: str, base: str) -> _Listing:
        listing = _Listing(0, [], [])
        with suppress(OSError):
            changed = _changed(folder)
            if changed and (known := self._listings.get(folder, listing)).changed == changed:
                return known
            listing = _Listing(changed, [], [])
            with os.scandir(folder) as entries:
                for entry in entries:
                    if entry.is_dir(follow_symlinks=False):
                        listing.folders.extend([entry.path] * (entry.name not in _OTHERS_FOLDERS))
                    elif secret_by_name(entry.path.removeprefix(f"{base}/")):
                        listing.secrets.append(entry.path)
            self._listings[folder] = listing
        return listing


secret_files = lru_cache(maxsize=16)(SecretFiles)


def _changed(path: str) -> int:
    """0 while it is too recent to rely on."""
    changed = os.stat(path).st_ctime_ns
    return changed if time.time_ns() - changed > _SETTLED_NS else 0
