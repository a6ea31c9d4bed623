"""A folder map of a few rows, which goes deepest where the source is."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from vera.records import FileEntry

MAX_ROWS = 20
MAX_MINOR_ROWS = 6
MAX_NAMES_IN_ROW = 4
MAX_FILE_WEIGHT = 1000
MIN_SUBFOLDER_PERCENT = 1
# Top folders come before any subfolder that is not this many times larger.
SUBFOLDER_HANDICAP = 2


class Folder(NamedTuple):
    path: str
    files: int
    scope: str  # of most of its files
    largest: list[str]  # names of its biggest subfolders and files that have no row


def folder_map(files: Sequence[FileEntry], top: str, source: set[str]) -> list[Folder]:
    """`top` is "" or ends in a slash. `source` holds the paths of the project's own code."""
    groups = _subfolders([file for file in files if file.path[len(top)] != "."], top)
    weights = {folder: _weight(inside, source) for folder, inside in groups.items()}
    minor = sorted((each for each in groups if not weights[each]), key=lambda each: (-len(groups[each]), each))
    shown = minor[:MAX_MINOR_ROWS]
    waiting = {folder for folder in groups if weights[folder]}
    least = sum(weights.values()) * MIN_SUBFOLDER_PERCENT / 100
    while waiting and len(shown) < MAX_ROWS:
        folder = max(waiting, key=lambda each: (weights[each], each))
        waiting.remove(folder)
        shown.append(folder)
        for child, inside in _subfolders(groups[folder], folder).items():
            if len(inside) > 1 and (weight := _weight(inside, source)) > least:
                groups[child], weights[child] = inside, weight // SUBFOLDER_HANDICAP
                waiting.add(child)
    return [_row(folder, groups[folder], shown, source) for folder in sorted(shown)]


def file_weight(file: FileEntry) -> int:
    """One huge file is usually data, and should not outweigh a folder of code."""
    return min(file.lines, MAX_FILE_WEIGHT)


def _subfolders(files: Sequence[FileEntry], top: str) -> dict[str, list[FileEntry]]:
    """A chain of folders that hold nothing else counts as one."""
    groups = defaultdict(list)
    for file in files:
        if (slash := file.path.find("/", len(top))) >= 0:
            groups[file.path[: slash + 1]].append(file)
    return {_common_folder(inside): inside for inside in groups.values()}


def _common_folder(files: list[FileEntry]) -> str:
    paths = [file.path for file in files]
    return posixpath.commonpath([posixpath.dirname(min(paths)), posixpath.dirname(max(paths))]) + "/"


def _row(folder: str, inside: list[FileEntry], shown: list[str], source: set[str]) -> Folder:
    listed_below = tuple(each for each in shown if each != folder and each.startswith(folder))
    sizes: Counter[str] = Counter()
    for file in inside:
        if file.path in source and not file.path.startswith(listed_below):
            name, slash, _ = file.path[len(folder) :].partition("/")
            sizes[name + slash] += file_weight(file)
    scope = "source" if sizes or listed_below else Counter(file.scope for file in inside).most_common(1)[0][0]
    return Folder(folder, len(inside), scope, [name for name, _ in sizes.most_common(MAX_NAMES_IN_ROW)])


def _weight(files: list[FileEntry], source: set[str]) -> int:
    return sum(file_weight(file) for file in files if file.path in source)
