"""What a project is built with and how it is run and tested, read from its build files by `manifests.toml`."""

import json
import os
import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from vera.records import FileEntry
from vera.store.snapshot import Snapshot

MAX_MANIFESTS = 6
_RUN_TASKS = ("dev", "start", "serve", "run", "demo", "build", "all")
_TEST_TASKS = ("test", "tests", "check", "lint")


class Manifest(NamedTuple):
    path: str
    tool: str
    dependencies: list[str]
    entries: list[str]
    run: list[str]
    test: list[str]


def read_manifests(
    snapshot: Snapshot, files: Iterable[FileEntry], folder: str, imported: Counter[str]
) -> list[Manifest]:
    """Those in the folder, then one level down. `imported` counts modules, to list the most used dependencies first."""
    near = (file for file in files if file.scope == "source" and file.path.count("/", len(folder)) <= 1)
    found = [
        (file.path.count("/"), rank, file, row)
        for file in near
        for rank, (name, row) in enumerate(_table().items())
        if fnmatchcase(file.path.rpartition("/")[2].lower(), name.lower())
        and not file.path.startswith(".", len(folder))
    ]
    words: Counter[str] = Counter()
    for module, count in imported.items():
        words.update(dict.fromkeys(re.split(r"[./:\\]+", _plain(module)), count))
    found.sort(key=lambda each: (*each[:2], each[2].path))
    return [_read(snapshot, file, row, words) for _, _, file, row in found[:MAX_MANIFESTS]]


def _read(snapshot: Snapshot, file: FileEntry, row: dict[str, Any], imported: Counter[str]) -> Manifest:
    text = snapshot.source(file).decode()
    try:
        document = {"json": json.loads, "toml": tomllib.loads}[row["format"]](text) if "format" in row else None
    except (ValueError, RecursionError):
        document = {}

    def listed(field: str, with_values: bool = False) -> list[str]:
        if document is None:
            return [found for pattern in row.get(field, ()) for found in re.findall(pattern, text, re.MULTILINE)]
        return [found for key in row.get(field, ()) for found in _items(document, key, with_values)]

    def holds(condition: str) -> bool:
        if condition.startswith("+"):
            return os.path.lexists((snapshot.root / file.path).parent / condition[1:])
        if condition.startswith("/"):
            return any(os.path.lexists(snapshot.root / each / condition[1:]) for each in Path(file.path).parents)
        return bool(re.search(condition, text, re.MULTILINE))

    def chosen(field: str) -> list[str]:
        return [value for condition, value in row.get(field, ()) if holds(condition)][:1]

    runner, tasks = "".join(chosen("runner")), listed("tasks")

    def commands(field: str, usual_tasks: Iterable[str]) -> list[str]:
        named = [row["task"].format(runner=runner, task=task) for task in usual_tasks if task in tasks]
        return [*(command.format(runner=runner) for command in chosen(field)), *named[:2]]

    names = (
        re.split(r"[\s<>=!~;\[]|(?<=\w)/" if each[:1] == "@" else r"[\s<>=!~;\[]", each)[0]
        for each in listed("dependencies")
    )
    return Manifest(
        path=file.path,
        tool=row["tool"].format(runner=runner),
        dependencies=sorted(dict.fromkeys(names), key=lambda name: -imported[_plain(name)]),
        entries=listed("entries", with_values=True),
        run=commands("run", _RUN_TASKS),
        test=commands("test", _TEST_TASKS),
    )


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")


def _items(document: Any, dotted_key: str, with_values: bool) -> list[str]:
    for key in dotted_key.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    if isinstance(document, dict):
        return [f"{name} = {value}" if with_values else name for name, value in document.items()]
    return [each for each in (document if isinstance(document, list) else [document]) if isinstance(each, str)]


@cache
def _table() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
