"""The rows of `runners.toml` and `rules.toml`, whose headers explain the fields."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any


@dataclass(frozen=True, eq=False)
class Runner:
    name: str
    family: str
    files: str
    command: str
    content: str = ""
    reader: str = ""
    configs: str = ""
    loads: str = ""
    program: Sequence[Sequence[str]] = ()
    calls: str = ""
    several: str = ""
    whole: str = ""
    target: Sequence[str] = ("{name}",)
    slash: str = "/"
    folder: Sequence[str] = ()
    merged: str = ""
    escape: str = ""
    loose: bool = False
    join: str = ""
    prefix: str = ""
    alone: str = ""
    cases: str = ""
    mark: str = ""
    unless: str = ""
    depth: int = 20
    never: str = ""
    case: Sequence[str] = ()
    by_class: bool = False
    nesting: str = "."
    filter: Sequence[str] = ()
    test: str = "{name}"
    group: str = ""
    regex: str = "{}"


@dataclass(frozen=True, eq=False)
class Rule:
    runner: Runner
    manifest: Mapping[str, str] = field(default_factory=dict)
    imports: str = ""
    script: str = ""
    outermost: bool = False
    fallback: bool = False


@cache
def runners() -> dict[str, Runner]:
    rows = dict(_table("runners.toml"))
    for name, row in rows.items():
        rows[name] = rows.get(row.get("like"), {}) | {key: value for key, value in row.items() if key != "like"}
    return {name: Runner(name, **row) for name, row in rows.items()}


@cache
def rules() -> list[Rule]:
    return [Rule(**row | {"runner": runners()[row["runner"]]}) for row in _table("rules.toml")["rules"]]


def families() -> dict[str, list[str]]:
    return dict(_table("rules.toml")["families"])


@cache
def _table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(name).read_text(encoding="utf-8"))
