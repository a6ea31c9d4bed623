"""What a project is built with and how it is run and tested, read from its build files by `builds.toml`."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, Protocol

import re2

from vera.manifests.data import manifest_data
from vera.manifests.imports import normalized
from vera.records import FileEntry

MAX_MANIFESTS = 6
MAX_TASKS = 2
_RUN_TASKS = ("dev", "start", "serve", "run", "demo", "build", "all")
_TEST_TASKS = ("test", "tests", "check", "lint")


class Files(Protocol):
    def text(self, file: FileEntry) -> bytes: ...

    def exists(self, path: str) -> bool: ...


class Manifest(NamedTuple):
    path: str
    tool: str
    dependencies: list[str]
    entries: list[str]
    run: list[str]
    test: list[str]


def read_manifests(snapshot: Files, files: Iterable[FileEntry], folder: str, imported: Counter[str]) -> list[Manifest]:
    """Those in the folder, then one level down. `imported` counts modules, to list the most used dependencies first."""
    near = (file for file in files if file.scope == "source" and file.path.count("/", len(folder)) <= 1)
    found = sorted(
        (file.path.count("/"), rank, file.path, file, row)
        for file in near
        for rank, (name, row) in enumerate(_table().items())
        if fnmatchcase(file.path.rpartition("/")[2].lower(), name.lower())
        and not file.path.startswith(".", len(folder))
    )
    words: Counter[str] = Counter()
    for module, count in imported.items():
        words.update(dict.fromkeys(re.split(r"[./:\\]+", normalized(module)), count))
    return [_read(snapshot, file, row, words) for *_, file, row in found[:MAX_MANIFESTS]]


def _read(snapshot: Files, file: FileEntry, row: dict[str, Any], imported: Counter[str]) -> Manifest:
    text, folders = snapshot.text(file).decode(), PurePosixPath(file.path).parents
    document = manifest_data(file.path, snapshot.text(file)) if "format" in row else None

    def listed(field: str, with_values: bool = False) -> list[str]:
        if document is None:
            return [found for pattern in row.get(field, ()) for found in re2.findall(f"(?m){pattern}", text)]
        return [found for key in row.get(field, ()) for found in _items(document, key, with_values)]

    def holds(condition: str) -> bool:
        if condition.startswith("+"):
            return snapshot.exists(str(folders[0] / condition[1:]))
        if condition.startswith("/"):
            return any(snapshot.exists(str(each / condition[1:])) for each in folders)
        return bool(re2.search(f"(?m){condition}", text))

    def chosen(field: str) -> list[str]:
        return [value for condition, value in row.get(field, ()) if holds(condition)][:1]

    runner, tasks = "".join(chosen("runner")), listed("tasks")

    def commands(field: str, usual_tasks: Iterable[str]) -> list[str]:
        named = [row["task"].format(runner=runner, task=task) for task in usual_tasks if task in tasks]
        return [*(command.format(runner=runner) for command in chosen(field)), *named[:MAX_TASKS]]

    names = map(_dependency_name, listed("dependencies"))
    return Manifest(
        path=file.path,
        tool=row["tool"].format(runner=runner),
        dependencies=sorted(dict.fromkeys(names), key=lambda name: -imported[normalized(name)]),
        entries=listed("entries", with_values=True),
        run=commands("run", _RUN_TASKS),
        test=commands("test", _TEST_TASKS),
    )


def _dependency_name(requirement: str) -> str:
    """Without its version. The packages of one `@scope` count as one."""
    name = re.split(r"[\s<>=!~;\[]", requirement)[0]
    return re.split(r"(?<=\w)/", name)[0] if name.startswith("@") else name


def _items(document: Any, dotted_key: str, with_values: bool) -> list[str]:
    for key in dotted_key.split("."):
        document = document.get(key) if isinstance(document, dict) else None
    if isinstance(document, dict):
        return [f"{name} = {value}" if with_values else name for name, value in document.items()]
    return [each for each in (document if isinstance(document, list) else [document]) if isinstance(each, str)]


@cache
def _table() -> dict[str, dict[str, Any]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
