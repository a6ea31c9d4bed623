"""The clones and indexes in Vera's cache folder. Each has a folder of its own, and all can be made again."""

import json
import os
import re
import shutil
import stat
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from vera.settings import Settings

# Each kind and its folder. The store keeps an `index` here for a repository that it cannot write to.
KINDS = {"clone": "clones", "dependency": "dependencies", "index": "indexes"}
LOCK_FILE = "lock"
_LABEL_FILE = "label.json"


class Entry(NamedTuple):
    kind: str
    name: str  # as `repo` takes it
    path: Path
    size_bytes: int
    last_used: float


def entry_folder(settings: Settings, kind: str, name: str, key: str) -> Path:
    """`name` is for people who look at the folder, and `key` tells namesakes apart."""
    return settings.cache_dir / KINDS[kind] / f"{folder_name(name)}-{xxhash.xxh3_64_hexdigest(ascii(key).encode())}"


def folder_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "_", name)[-60:].strip(".") or "_"


def note_use(folder: Path, name: str) -> None:
    with suppress(OSError):  # what needs the folder reports the cause
        folder.mkdir(parents=True, exist_ok=True)
        for each in (folder.parent, folder):  # a clone may be private, and an earlier version left it open
            each.chmod(stat.S_IRWXU)
        (folder / _LABEL_FILE).write_text(json.dumps(name))


def is_named(entry: Entry, given: str) -> bool:
    """By a part of its name. `dep:click` is a part of `dep:python:click@8.1`, and `_` may stand for `-`."""
    name, wanted = (text.strip().lower().replace("_", "-") for text in (entry.name, given))
    return wanted in name or (entry.kind == "dependency" and wanted.removeprefix("dep:") in name.split(":", 2)[-1])


def entries(settings: Settings) -> list[Entry]:
    """The last used first."""
    found = []
    for kind, name in KINDS.items():
        for folder in filter(Path.is_dir, (settings.cache_dir / name).glob("*")):
            files = list(file_statuses(folder))
            last_used = max((status.st_mtime for status in files), default=0)
            found.append(Entry(kind, _name_of(folder), folder, sum(status.st_size for status in files), last_used))
    return sorted(found, key=lambda entry: -entry.last_used)


def remove(folder: Path) -> bool:
    """False if a fetch into it is under way. Raises `OSError`."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(folder / LOCK_FILE, blocking=False):
            pass
    except Timeout:
        return False
    # Renamed first, so that no call can take half a clone for a whole one.
    remove_tree(folder.rename(folder.with_name(f"pruned-{time.time_ns()}")))
    return True


def remove_tree(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():  # Windows deletes no read-only file, and git's packs are
        for path in folder.rglob("*.*"):
            if not path.is_symlink():
                path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder)


def file_statuses(folder: Path) -> Iterator[os.stat_result]:
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                yield os.lstat(os.path.join(parent, name))


def _name_of(folder: Path) -> str:
    try:
        return str(json.loads((folder / _LABEL_FILE).read_bytes()))
    except (OSError, ValueError):
        return folder.name.rpartition("-")[0]
