"""The settings of a JavaScript runner, be they data or code."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from vera.graph.code import Code
from vera.impact.runners.folders import all_in, data_of, files_in, without_comments
from vera.impact.runners.records import Call, Suite
from vera.impact.runners.scripts import unquoted
from vera.manifests.imports import joined
from vera.records import FileEntry
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression

UNKNOWN = "\0"  # for a value that is no plain string
Settings = dict[str, list[str]]  # by their dotted keys. A regex is written as `/.../`


def flag_values(call: Call | None, pattern: str) -> list[str]:
    """Those that a script gives to some flags, of its runner or of Node.js."""
    text = " ".join([call.program, *call.flags]) if call else ""
    words = re.findall(r"""[^\s='"]+""", text)
    return [unquoted(value) for flag, value in pairwise(words) if re.fullmatch(pattern, flag)]


def config_of(snapshot: Snapshot, suite: Suite) -> FileEntry | None:
    named = flag_values(suite.call, "--config" if suite.runner.name in ("mocha", "ava") else "--config|-c")
    if named:
        return snapshot.file_at(joined(suite.folder, named[0]))
    return max(files_in(snapshot, suite.folder, suite.runner.configs), key=lambda file: file.path, default=None)


def settings_of(snapshot: Snapshot, suite: Suite) -> tuple[str, Settings]:
    """With the folder that their paths start from."""
    file = config_of(snapshot, suite)
    entries: Iterator[tuple[str, str]]
    if not file:
        package = snapshot.cached(data_of, posixpath.join(suite.folder, "package.json"))
        entries = _in_data(package.get("jest" if suite.runner.name == "react-scripts" else suite.runner.name), "")
    elif file.path.endswith((".json", ".jsonc", ".toml")):
        entries = _in_data(data_of(snapshot, file.path), "")
    elif file.path.endswith((".yml", ".yaml")):
        blocks = all_in(without_comments(snapshot, file), r"(?m)^([\w-]+):(.*(?:\n[ -].*)*)")
        entries = ((key, value) for key, block in blocks for value in re.findall(r"[\w.@*][^\s'\",\]]*", block))
    else:
        entries = _in_code(Code(snapshot, file).root)
    settings: Settings = defaultdict(list)
    for key, value in entries:
        settings[key].append(value)
    is_beside_config = file and suite.runner.name in ("jest", "playwright")
    folder = file.folder if file and is_beside_config else suite.folder
    root = next((each for key in ("rootDir", "test.root", "root") for each in settings.get(key, ())), "")
    return joined(folder, root.replace(UNKNOWN, "")), dict(settings)


def _in_data(data: Any, key: str) -> Iterator[tuple[str, str]]:
    pending = [(key, data)]
    while pending:
        key, data = pending.pop()
        if isinstance(data, dict):
            yield key, UNKNOWN
            pending += [(f"{key}.{name}".removeprefix("."), value) for name, value in data.items()]
        elif isinstance(data, list):
            pending += [(key, value) for value in data]
        elif isinstance(data, str):
            yield key, data


def _in_code(root: Expression) -> Iterator[tuple[str, str]]:
    for pair in root.walk():
        if pair.kind == "pair" and (value := pair.part("value")):
            keys = (each.part("key") for each in (pair, *pair.ancestors()) if each.kind == "pair")
            key = ".".join(reversed([each.content for each in keys if each]))
            for item in value.parts if value.kind == "list" else [value]:
                if item.kind == "call" and item.name in ("resolve", "join") and item.arguments:
                    item = item.arguments[-1]
                if item.kind == "string" and all(part.kind == "text" for part in item.parts):
                    yield key, re.sub(r"\\(.)", r"\1", item.content)
                else:
                    yield key, item.text if item.kind == "literal" else UNKNOWN
