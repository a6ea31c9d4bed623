"""What an install found, so that a removal can put it back.

A file alone can't say whether it, its folder or its empty list of servers was there before, nor which clients share it.
A receipt keeps only the bytes that an edit replaced, never a copy of a file that may hold keys. Without a receipt a
removal still takes Vera out; it just can't be as exact.
"""

import hashlib
import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from vera.install import user_files


class Receipts:
    def __init__(self, path: Path) -> None:
        self.path = Path(os.path.realpath(path))
        try:
            saved = json.loads(self.path.read_bytes())
            self._edits = {key: _Edit(**edit) for key, edit in saved["edits"].items()}
            self._clients = {key: set(names) for key, names in saved["clients"].items()}
            self._folders = {Path(folder) for folder in saved["folders"]}
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            self._edits, self._clients, self._folders = {}, {}, set()

    def clients(self, key: str) -> set[str]:
        """The clients that a part of a file was installed for."""
        return self._clients.get(key, set())

    def original(self, key: str, data: bytes | None) -> bytes | None:
        """The file before Vera's edit (None: there was none), if nobody has changed it since. Otherwise `data`."""
        edit = self._edits.get(key)
        if edit is None or data is None or edit.digest != hashlib.sha256(data).hexdigest():
            return data
        if edit.replaced is None:
            return None
        return data[: edit.start] + bytes.fromhex(edit.replaced) + data[edit.end :]

    def note_edit(self, key: str, before: bytes | None, after: bytes) -> None:
        original = self.original(key, before)
        old = original or b""
        start = _shared_length(old, after)
        tail = _shared_length(old[start:][::-1], after[start:][::-1])
        replaced = None if original is None else old[start : len(old) - tail].hex()
        self._edits[key] = _Edit(hashlib.sha256(after).hexdigest(), start, len(after) - tail, replaced)

    def note_missing_folders(self, path: Path) -> None:
        """To be called before a file is written, which makes them."""
        self._folders.update(folder for folder in path.parents if not os.path.exists(folder))

    def note_clients(self, key: str, names: Iterable[str]) -> None:
        self._clients[key] = set(names)

    def forget(self, key: str) -> None:
        self._edits.pop(key, None)
        self._clients.pop(key, None)

    def save(self) -> None:
        """Also deletes the folders that Vera made and that are now empty, and the receipts once none is left."""
        if not self._clients:
            self.path.unlink(missing_ok=True)
        for folder in sorted(self._folders, reverse=True):
            with suppress(OSError):
                folder.rmdir()
                self._folders.remove(folder)
        if not self._clients:
            return
        self.note_missing_folders(self.path)
        saved = {
            "edits": {key: asdict(edit) for key, edit in self._edits.items()},
            "clients": {key: sorted(names) for key, names in self._clients.items()},
            "folders": sorted(map(str, self._folders)),
        }
        data = json.dumps(saved, indent=1).encode()
        if not self.path.is_file() or data != self.path.read_bytes():
            user_files.replace(self.path, data, private=True)


@dataclass(frozen=True)
class _Edit:
    digest: str
    start: int
    end: int
    replaced: str | None


def _shared_length(first: bytes, second: bytes) -> int:
    differences = (index for index, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))
