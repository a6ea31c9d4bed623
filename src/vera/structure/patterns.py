"""Search by code shape. ast-grep can abort on odd input, so it runs in a process of its own."""

import json
import os
import re
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.errors import VeraError
from vera.lookup.order import files_in_order
from vera.lookup.pages import count_generated, page_of
from vera.records import FileEntry, Hit, Page
from vera.store.view import View
from vera.syntax.languages import language_named, languages

MAX_CRASHES = 5
_INDEXED_WORD = re.compile(r"(?<![$\w])\w{3,}")  # no hole, and long enough for a trigram

# A file's matches as first and last lines, or why the pattern does not parse in its language.
_Result = list[list[int]] | str


def list_pattern_matches(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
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
        (view, file, start, end)
        for (view, file), spans in zip(files, results, strict=False)
        if not isinstance(spans, str)
        for start, end in spans
        if not arguments.symbol_type or arguments.wants_symbol(view.snapshot.outline(file).symbol_at(start))
    ]
    shown = [match for match in found if match[1].id in match[0].ids]
    return page_of(shown, arguments, lambda match: _hit(*match, arguments.compact), notices, count_generated(found))


def _hit(view: View, file: FileEntry, start: int, end: int, compact: bool) -> Hit:
    symbol = view.snapshot.outline(file).symbol_at(start)
    return Hit.of(view.name, file, view.lines(file), start, start if compact else end, symbol, line=start)


def _candidates(view: View, arguments: StructuralArguments) -> list[FileEntry]:
    """Files that hold every word of the pattern."""
    ids = {*view.ids, *view.generated}
    for word in _INDEXED_WORD.findall(arguments.query):
        ids &= view.snapshot.trigrams().files_that_may_hold(word.encode())
    return [
        file
        for file in map(view.snapshot.file, ids)
        if (row := languages()[file.language]).pattern_language and (arguments.lang or row.category == "code")
    ]


def _run_matcher(
    pattern: str, files: list[tuple[View, FileEntry]], deadline: Deadline
) -> tuple[list[_Result], list[str]]:
    """The files' results, and notices. After a crash, a new process goes on with the next file."""
    tasks = [
        (str(view.snapshot.root), file.path, file.encoding, languages()[file.language].pattern_language)
        for view, file in files
    ]
    results: list[_Result] = []
    crashed: list[str] = []
    while len(results) < len(tasks) and len(crashed) < MAX_CRASHES and not deadline.has_passed():
        command = [sys.executable, "-P", "-m", "vera.structure.pattern_process"]
        request = json.dumps([pattern, tasks[len(results) :]]).encode()
        try:
            timeout = deadline.remaining
            process = subprocess.run(command, input=request, capture_output=True, env=os.environ, timeout=timeout)
        except subprocess.TimeoutExpired as late:
            results += _whole_results(late.stdout or b"")
            break
        results += _whole_results(process.stdout)
        if len(results) < len(tasks):
            _, culprit = files[len(results)]
            crashed.append(culprit.path)
            results.append([])
    notices = [f"These files could not be parsed and were not searched: {', '.join(crashed)}."] if crashed else []
    if len(results) < len(tasks):
        notices.append(f"Partial answer: {len(results):,} of {len(tasks):,} files were searched. Narrow the path.")
    return results, notices


def _whole_results(output: bytes) -> list[_Result]:
    """The last line may be cut short."""
    return [json.loads(line) for line in output.split(b"\n")[:-1]]
