"""Search by code shape. ast-grep can abort on odd input, so it runs in a process of its own."""

import json
import re
import subprocess
import sys
import time
from collections.abc import Sequence
from importlib.util import find_spec

from vera.arguments import StructuralArguments
from vera.errors import VeraError
from vera.navigate.order import files_in_order
from vera.records import FileEntry, Page
from vera.store.view import View
from vera.syntax.languages import language_named, languages

MAX_CRASHES = 5


def list_pattern_matches(views: Sequence[View], arguments: StructuralArguments, deadline: float) -> Page:
    if find_spec("ast_grep_py") is None:
        remedy = "Reinstall Vera with the extra, as in `pip install '.[pattern]'` in its checkout."
        raise VeraError("Pattern search needs the optional `pattern` extra.", remedy)
    if arguments.lang and not language_named(arguments.lang).pattern_language:
        supported = ", ".join(name for name, row in languages().items() if row.pattern_language)
        raise VeraError(
            f"Pattern search does not support {arguments.lang}.", f"Use regex_search, or one of: {supported}."
        )
    files = files_in_order(views, lambda view: _candidates(view, arguments))
    results, notices = _run_matcher(arguments.query, files, deadline)
    if results and all(isinstance(result, str) for result in results):
        raise VeraError(f"The pattern is not valid code: {results[0]}", "Give one whole expression or statement.")
    found = [
        (view, file, start, end, symbol)
        for (view, file), spans in zip(files, results, strict=False)
        if not isinstance(spans, str)
        for start, end in spans
        if arguments.wants_symbol(symbol := view.snapshot.outline(file).symbol_at(start))
    ]
    hits = [
        view.hit(file, view.lines(file), start, start if arguments.compact else end, symbol, line=start)
        for view, file, start, end, symbol in found[arguments.offset :][: arguments.limit]
    ]
    return Page(hits, arguments.offset, len(found), notices)


def _candidates(view: View, arguments: StructuralArguments) -> list[FileEntry]:
    """Files that hold every word of the pattern."""
    ids = set(view.files)
    for word in re.findall(r"(?<![$\w])\w{3,}", arguments.query):
        ids &= view.snapshot.trigrams().files_that_may_hold(word.encode())
    return [
        file
        for file in map(view.files.__getitem__, ids)
        if (row := languages()[file.language]).pattern_language and (arguments.lang or row.category == "code")
    ]


def _run_matcher(
    pattern: str, files: list[tuple[View, FileEntry]], deadline: float
) -> tuple[list[list[list[int]] | str], list[str]]:
    """For each file its matches' first and last lines, or why the pattern does not parse in its language."""
    tasks = [
        (str(view.snapshot.root), file.path, file.encoding, languages()[file.language].pattern_language)
        for view, file in files
    ]
    results: list[list[list[int]] | str] = []
    crashed: list[str] = []
    while len(results) < len(tasks) and len(crashed) < MAX_CRASHES and time.monotonic() < deadline:
        command = [sys.executable, "-P", "-m", "vera.navigate.pattern_process"]
        request = json.dumps([pattern, tasks[len(results) :]]).encode()
        try:
            output = subprocess.run(
                command, input=request, capture_output=True, timeout=deadline - time.monotonic()
            ).stdout
        except subprocess.TimeoutExpired as late:
            results += map(json.loads, (late.stdout or b"").split(b"\n")[:-1])
            break
        results += map(json.loads, output.split(b"\n")[:-1])
        if len(results) < len(tasks):
            crashed.append(tasks[len(results)][1])
            results.append([])
    notices = [f"These files could not be parsed and were not searched: {', '.join(crashed)}."] if crashed else []
    if len(results) < len(tasks):
        notices.append(f"Partial answer: {len(results):,} of {len(tasks):,} files were searched. Narrow the path.")
    return results, notices
