"""The files around a test, and what their text says."""

import posixpath
import re
from collections import defaultdict
from functools import lru_cache
from typing import Any

import re2

from vera.manifests.data import manifest_data
from vera.manifests.imports import folder_and_above
from vera.records import FileEntry
from vera.store.protocols import Snapshot

_STRING_OR_COMMENT = r"""(?m)("(?:[^"\\\n]|\\.)*"|'[^'\n]*')|(?:^|\s)(?:#.*|//.*|/\*(?s:.*?)\*/)|<!--(?s:.*?)-->"""
_GLOB_PART = re.compile(r"\*\*/|[?*+@]?\(|\[[^\]]+\]|.", re.DOTALL)
_GLOB_SIGNS = {"**/": "(?:.*/)?", "*": "[^/]*", "?": "[^/]", "|": "|"}


def files_in(snapshot: Snapshot, folder: str, pattern: str) -> list[FileEntry]:
    """Those whose name matches."""
    matches = re.compile(pattern).fullmatch
    return [file for name, file in snapshot.cached(_by_folder).get(folder, ()) if matches(name)]


def is_folder(snapshot: Snapshot, path: str) -> bool:
    return path in snapshot.cached(_by_folder)


def is_under(path: str, folder: str) -> bool:
    return not folder or path == folder or path.startswith(f"{folder}/")


def is_near(snapshot: Snapshot, folder: str, name: str) -> bool:
    """Whether a file, indexed or not, is in a folder or above it."""
    return any(snapshot.exists(posixpath.join(each, name)) for each in folder_and_above(folder))


def data_of(snapshot: Snapshot, path: str) -> dict[str, Any]:
    file = snapshot.file_at(path)
    return manifest_data(path, snapshot.text(file)) if file else {}


def value_at(data: Any, *keys: str) -> Any:
    for key in keys:
        data = data.get(key) if isinstance(data, dict) else None
    return data


def without_comments(snapshot: Snapshot, file: FileEntry) -> str:
    text: str = _compiled(_STRING_OR_COMMENT).sub(lambda found: found[1] or "", snapshot.text(file).decode())
    return text


def holds(text: str | bytes, pattern: str) -> bool:
    """A regex that RE2 cannot read matches nothing."""
    compiled = _compiled(pattern)
    return bool(compiled and compiled.search(text.encode(errors="replace") if isinstance(text, str) else text))


def is_regex(pattern: str) -> bool:
    return _compiled(pattern) is not None


def all_in(text: str, pattern: str) -> list[Any]:
    return list(_compiled(pattern).findall(text))


@lru_cache(maxsize=256)
def glob_regex(glob: str) -> str:
    """For a path that a glob names, or that lies in a folder that it names. Braces and `+(a|b)` are understood."""
    parts, closers = [], []
    for part in _GLOB_PART.findall(re.sub(r"\*\*$", "*", glob.removeprefix("./").rstrip("/"))):
        if part == "{" or part.endswith("("):
            parts.append("(?:")
            closers.append(")" + part[:-1].strip("@"))
        elif closers and part in ("}", ")", ","):
            parts.append("|" if part == "," else closers.pop())
        else:
            parts.append(_GLOB_SIGNS.get(part) or (part if part[1:] else re2.escape(part)))
    return "" if glob in ("", ".", "./") else f"(?:{''.join(parts)})(?:/|$)"


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except (re2.error, UnicodeError):
        return None


def _by_folder(snapshot: Snapshot) -> dict[str, list[tuple[str, FileEntry]]]:
    found: dict[str, list[tuple[str, FileEntry]]] = defaultdict(list)
    for file in snapshot.files():
        folder, _, name = file.path.rpartition("/")
        found[folder].append((name, file))
    return {above: found.get(above, []) for folder in found for above in folder_and_above(folder)}
