"""Draw a project's edits, and keep those that the compiler rejects, with its errors."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.breaks.checkers import FOLLOW_ON, FOLLOW_ON_PARAMETERS, UNITS, Checker, started
from benchmarks.breaks.edits import KINDS, applies, edited, splices_of
from benchmarks.breaks.projects import Project
from benchmarks.quality.clones import git

NOT_SAMPLED = re.compile(r"(^|/)(test[\w-]*|__tests__|_?examples?)/|_test\.go$|\.(test|spec|config)\.|\.pb\.go$")


def make(project: Project, kinds: list[str], root: Path, work: Path, seed: int) -> dict[str, Any]:
    files = git("-C", root, "ls-files", *project.pathspecs).splitlines()
    edits: list[Any] = []
    with started(project.language, root, files, work) as checker:
        for kind in KINDS:
            found = _breaking(kind, project.language, root, checker, random.Random(f"{seed} {project.name} {kind}"))
            edits += (edit for _, edit in zip(range(kinds.count(kind)), found, strict=False))
    edits = [{"id": f"{project.name}-{number}", **edit} for number, edit in enumerate(edits, 1)]
    return {"files": checker.unedited["files"], "edits": edits}


def _breaking(kind: str, language: str, root: Path, checker: Checker, draw: random.Random) -> Iterator[Any]:
    definitions = [each for each in checker.unedited["definitions"] if not NOT_SAMPLED.search(each["path"])]
    for definition in draw.sample(definitions, len(definitions)):
        if applies(kind, definition) and (edit := _judged(kind, definition, language, root, checker, draw)):
            yield edit


def _judged(kind: str, definition: Any, language: str, root: Path, checker: Checker, draw: random.Random) -> Any:
    path, name = definition["path"], definition["name"]
    text = (root / path).read_bytes().decode()
    encoding, width = UNITS[language]

    def at(offset: int) -> int:
        return len(text.encode(encoding)[: offset * width].decode(encoding))

    def line_of(index: int) -> int:
        return text.count("\n", 0, index) + 1

    splices = splices_of(kind, definition, text, at, draw)
    with edited(root / path, splices) as after:
        errors = checker.errors(path, name)
    if errors is None:
        return None
    lost = text.count("\n") - after.count("\n")  # only an edit of a single splice loses lines
    start, end = line_of(splices[0][0]), line_of(splices[0][1])
    known: Counter[tuple[str, int, str]] = Counter()
    for error in checker.unedited["errors"]:
        if error["path"] != path or not start <= error["line"] < end or kind != "remove":
            is_shifted = error["path"] == path and error["line"] > start
            known[error["path"], max(start, error["line"] - lost) if is_shifted else error["line"], error["code"]] += 1
    # Of a line's errors with one code, those with an unseen message are the new ones.
    messages = {(error["path"], error["message"]) for error in checker.unedited["errors"]}
    errors.sort(key=lambda error: (error["path"], error["message"]) not in messages)

    first, line, last = (line_of(at(each)) for each in (definition["start"], definition["names"][0], definition["end"]))
    own = range(0) if kind == "remove" else range(first, last - lost + 1)
    follow_on = FOLLOW_ON | FOLLOW_ON_PARAMETERS if kind.endswith("parameter") else FOLLOW_ON
    verdict: dict[str, list[Any]] = {"broken": [], "left_out": [], "masked": []}
    for error in errors:
        known[key := (error["path"], error["line"], error["code"])] -= 1
        if known[key] >= 0:
            continue
        is_own = error["path"] == path and error["line"] in own
        is_use = not is_own or (
            error["line"] > line
            and re.search(rf"\b{re.escape(name)}\b", after.split("\n")[error["line"] - 1]) is not None
            and (kind == "rename" or name in error["message"] or error["code"] == "TS2554")
        )
        group = "broken" if is_use and error["code"] not in follow_on else "left_out"
        verdict["masked" if error["code"] == "masked" else group].append(error)
    if all(error["path"] == path and error["line"] in own for error in verdict["broken"]):
        return None
    described = {"kind": kind, "what": definition["what"], "path": path, "line": line, "name": name}
    return {**described, "splices": splices, **verdict}
