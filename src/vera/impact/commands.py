"""Shell commands that run some test files, by the rows of `runners.toml`. Vera only prints them."""

import os
import posixpath
import re
import shlex
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import re2

from vera.records import FileEntry
from vera.store.protocols import Snapshot

MAX_TARGET_CHARS = 2000
MAX_COMMANDS_OF_A_RUNNER = 12
_TEST_SCRIPT = re.compile(r'"test"\s*:\s*"((?:[^"\\]|\\.)*)"')


class Runner(NamedTuple):
    """One row of `runners.toml`, whose header explains the fields."""

    files: re.Pattern[str]
    command: str
    manifest: Mapping[str, str]
    imports: str = ""
    options: str = ""
    outermost: bool = False
    program: Sequence[Sequence[str]] = ()
    target: Sequence[str] = ()
    slash: str = "/"
    join: str = ""
    prefix: str = ""
    alone: bool = False
    whole: str = ""


def is_runnable(snapshot: Snapshot, file: FileEntry) -> bool:
    """Whether some runner would take it for a test, as it would not a fixture or a helper."""
    patterns = sorted({runner.imports for runner in _runners().values() if runner.files.fullmatch(file.path)})
    return any(_holds(snapshot, file, pattern) for pattern in patterns)


def commands_for(snapshot: Snapshot, tests: Sequence[FileEntry]) -> list[str]:
    """One for each runner and folder, in the order of the tests."""
    projects = _Projects(snapshot)
    rows: dict[tuple[str, str], Runner] = {}  # those that differ only in how they are recognised share a command
    targets: dict[tuple[str, str], dict[tuple[str, ...], None]] = defaultdict(dict)
    for file in tests:
        if found := projects.runner_of(file):
            runner, folder = found
            rows.setdefault((runner.command, folder), runner)
            targets[runner.command, folder][_target(runner, _relative(file.path, folder))] = None
    commands = (
        f"(cd {shlex.quote(_as_path(folder))} && {command})" if folder else command
        for (form, folder), runner in rows.items()
        for command in _commands(runner, projects.fields(runner, folder), list(targets[form, folder]))
    )
    return list(dict.fromkeys(commands))


class _Projects:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._named: dict[str, list[str]] = {}
        self._by_folder: dict[str, list[FileEntry]] = defaultdict(list)
        for file in snapshot.files():
            self._by_folder[file.folder].append(file)

    def runner_of(self, file: FileEntry) -> tuple[Runner, str] | None:
        """With the folder to run it in."""
        folders = _folder_and_above(file.folder)
        named = [(name, folder) for folder in folders for name in self._named_in(folder)]
        for name, folder in named + [(name, "") for name, runner in _runners().items() if not runner.manifest]:
            runner = _runners()[name]
            if runner.files.fullmatch(_relative(file.path, folder)) and _holds(self._snapshot, file, runner.imports):
                outer = (each for each in reversed(folders) if name in self._named_in(each))
                return runner, next(outer) if runner.outermost else folder
        return None

    def fields(self, runner: Runner, folder: str) -> dict[str, str]:
        return {"program": self._program(runner, folder), "options": self._options(runner, folder)}

    def _options(self, runner: Runner, folder: str) -> str:
        """The tests may not run without the set-up that the project's own script gives its runner."""
        manifest = self._snapshot.file_at(posixpath.join(folder, "package.json")) if runner.options else None
        script = _TEST_SCRIPT.search(self._snapshot.text(manifest).decode(errors="replace")) if manifest else None
        program = runner.command.split()[1].removesuffix("{options}")
        call = re.search(rf"(?:^|[\s/]){program}(\s[^&|;]*)", script[1]) if script else None
        flags = re.findall(rf"\s({runner.options})[= ]+([\w.@][\w./@-]*)(?!\S)", call[1]) if call else []
        return "".join(f" {flag} {shlex.quote(value)}" for flag, value in flags)

    def _program(self, runner: Runner, folder: str) -> str:
        for marker, program in runner.program:
            for steps, each in enumerate(_folder_and_above(folder)):
                if os.path.lexists(self._snapshot.root / each / marker):  # lock files are not indexed
                    return program.format(found=("../" * steps or "./") + marker)
        return ""

    def _named_in(self, folder: str) -> list[str]:
        """The runners whose manifests a folder holds."""
        if folder not in self._named:
            files = {posixpath.basename(file.path): file for file in self._by_folder.get(folder, ())}

            def has(pattern: str, content: str) -> bool:
                names = filter(re.compile(pattern).fullmatch, files)
                return any(_holds(self._snapshot, files[name], content) for name in names)

            rows = ((name, runner.manifest) for name, runner in _runners().items() if runner.manifest)
            self._named[folder] = [name for name, manifest in rows if all(starmap(has, manifest.items()))]
        return self._named[folder]


def _holds(snapshot: Snapshot, file: FileEntry, pattern: str) -> bool:
    return not pattern or bool(re2.search(pattern.encode(), snapshot.text(file)))


def _target(runner: Runner, path: str) -> tuple[str, ...]:
    found = runner.files.fullmatch(path)
    assert found
    name = (found.groups() or [path])[0].rstrip("/").replace("/", runner.slash)
    return tuple(word.format(name=name) for word in runner.target) or (_as_path(path),)


def _commands(runner: Runner, fields: Mapping[str, str], targets: Sequence[tuple[str, ...]]) -> Iterator[str]:
    is_long = sum(len(word) for target in targets for word in target) > MAX_TARGET_CHARS
    if is_long or (runner.alone and len(targets) > MAX_COMMANDS_OF_A_RUNNER):
        yield (runner.whole or runner.command).format(**fields, targets="").strip()
        return
    for some in [[target] for target in targets] if runner.alone else [targets]:
        words = [word for target in some for word in target]
        words = [runner.prefix + runner.join.join(words)] if runner.join else words
        yield runner.command.format(**fields, targets=shlex.join(words))


def _as_path(path: str) -> str:
    """A program would read a leading `-` as an option, and some read `@` or `+` so too."""
    return path if path[0].isalnum() or path[0] in "_." else f"./{path}"


def _relative(path: str, folder: str) -> str:
    return path[len(folder) + 1 :] if folder else path


def _folder_and_above(folder: str) -> list[str]:
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:count]) for count in range(len(parts), -1, -1)]


@cache
def _runners() -> dict[str, Runner]:
    rows = tomllib.loads(Path(__file__).with_name("runners.toml").read_text(encoding="utf-8"))
    for name, row in rows.items():
        rows[name] = (rows[row.pop("like")] if "like" in row else {}) | row
    return {name: Runner(**row | {"files": re.compile(row["files"], re.DOTALL)}) for name, row in rows.items()}
