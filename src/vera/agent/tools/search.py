"""Vera's seven tools, from their declarations and through the dispatch that every front end uses."""

import asyncio
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from vera.agent.citations import as_spans, digest, find_places
from vera.agent.permissions.paths import Paths, resolved
from vera.agent.permissions.policy import Access
from vera.agent.records import Seen
from vera.agent.tools.base import Context, Output, Plan, Tool
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.files.source import read_bytes, read_source
from vera.tools import operations
from vera.tools.dispatch import dispatch
from vera.tools.schemas import input_schema, read_arguments, without_nulls
from vera.workspace.call import Call
from vera.workspace.workspace import Workspace

_ANSWER_SECONDS, _MAX_HITS = 60, 1000
_SAMPLE_CHARS = 100  # of a line, since answers cut long ones
# A trace's step is a line with the rows below it.
_BLOCK_OR_LINE = re.compile(r"^(`{3,})(.+)\n((?s:.*?))^\1$|^(.+)((?:\n *[|=] .*)*)$", re.MULTILINE)
_LINES_OF_A_FILE = re.compile(r": \d+(?:, \d+)*$")
_PROOF = re.compile(r"^ *\| (\d+): .*[^…\n]$", re.MULTILINE)
_ROW = re.compile(r"^ *(\d+)(?:-(\d+))?(?:[ :-]|$)", re.MULTILINE)


def _plan(name: str, context: Context, given: dict[str, Any]) -> Plan:
    paths = context.setup.paths
    given = without_nulls(operations.TOOLS[name].arguments, given)
    arguments = read_arguments(operations.TOOLS[name].arguments, given)
    others = [each for each in arguments.repository_names if not _is_workspace(each, paths)]
    if not others:  # by its path, since a name could also mean a repository that was approved once
        given = {key: value for key, value in given.items() if key not in ("repos", "also")} | {"repo": str(paths.root)}
    path = getattr(arguments, "path", "")
    # Only a denial applies to it: the tools themselves keep to the root and leave out secrets.
    is_denied = isinstance(path, str) and paths.is_denied(paths.named(path))

    async def run() -> Output:
        workspace = context.workspace()
        call = Call(Deadline(_ANSWER_SECONDS), max_hits=_MAX_HITS)
        try:
            result = await asyncio.to_thread(_answer, workspace, name, given, call, paths, bool(others))
        finally:
            call.deadline.cancel()
        if (text := context.fitted(result.text)) != result.text:
            return Output(text=text)
        return result

    return Plan(Access(paths.named(path) if is_denied else None, repositories=others), run)


def _is_workspace(name: str, paths: Paths) -> bool:
    folder = resolved(paths.named(name))
    if paths.root in folder.parents and os.path.isdir(folder) and name != paths.root.name:
        raise VeraError(f"{name} is part of the workspace.", "Give it as path, and leave out repo.")
    return name == paths.root.name or folder == paths.root


def _answer(
    workspace: Workspace, name: str, given: dict[str, Any], call: Call, paths: Paths, is_elsewhere: bool
) -> Output:
    text = _without_denied(dispatch(workspace, name, given, call).text, paths)
    return Output(text=text, seen=[] if is_elsewhere else list(_seen(text, paths.root)))


def _without_denied(text: str, paths: Paths) -> str:
    """Drops each block that comes from a denied file, and each other line that names one."""

    def kept(part: re.Match[str]) -> str:
        heading = part[2] or part[4]
        names = [re.split(r":\d", heading)[0], *re.findall(r"[^\s:,()`]+", heading)]
        is_denied = any(os.path.lexists(paths.root / name) and paths.is_denied(paths.root / name) for name in names)
        return "[Left out: a rule denies this path.]" if is_denied else part[0]

    return _BLOCK_OR_LINE.sub(kept, text)


def _seen(text: str, root: Path) -> Iterator[Seen]:
    """Judged by the text and not the hits, since the budget leaves out hits and the middle of long ones."""
    for part in _BLOCK_OR_LINE.finditer(text):
        heading, body = part[2] or part[4], part[3] or ""
        places = find_places(_LINES_OF_A_FILE.sub(lambda row: row[0].replace(" ", ""), heading), root)
        if body and not places:  # a list, in which each row starts with its line numbers
            rows = [(int(start), int(end or start)) for start, end in _ROW.findall(body)]
            lines = as_spans(start for start, _ in rows)
            yield from _with_digest(Seen(path=heading, digest="", lines=lines, places=rows), root)
        for path, start, end in places:
            source = read_source(root, path).decode().split("\n") if body else []
            numbered = enumerate(source[start - 1 : end], start)
            lines = as_spans(number for number, line in numbered if line.strip()[:_SAMPLE_CHARS] in body)
            lines = lines or as_spans(int(number) for number in _PROOF.findall(part[5] or ""))
            yield from _with_digest(Seen(path=path, digest="", lines=lines, places=[(start, end)]), root)


def _with_digest(seen: Seen, root: Path) -> Iterator[Seen]:
    """Nothing, if it is not a place in one of the workspace's files."""
    with suppress(OSError, ValueError):
        if resolved(root / seen.path).is_relative_to(root):
            data, _ = read_bytes(root, seen.path)
            yield seen.model_copy(update={"digest": digest(data)})


TOOLS = [
    Tool(name, tool.description, partial(input_schema, tool.arguments), partial(_plan, name))
    for name, tool in operations.TOOLS.items()
]
