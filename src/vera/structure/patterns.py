"""Search by code shape. ast-grep can abort on odd input, so it runs in a process of its own."""

import re
import threading
from collections.abc import Sequence
from dataclasses import replace
from importlib.util import find_spec

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.errors import VeraError, reinstall_with
from vera.lookup.order import files_in_order
from vera.lookup.pages import generated_among, page_of
from vera.records import FileEntry, Hit, Page, Passage
from vera.store.view import View
from vera.syntax.languages import language_named, languages
from vera.system.process import Worker, WorkerDied

MAX_CRASHES = 5
_INDEXED_WORD = re.compile(r"(?<![$\w])\w{3,}")  # no hole, and long enough for a trigram

# A file's matches as first and last lines, or why the pattern does not parse in its language.
_Result = list[tuple[int, int]] | str


def list_pattern_matches(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    if find_spec("ast_grep_py") is None:
        raise VeraError("Pattern search needs the optional `pattern` extra.", reinstall_with("pattern"))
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
    shown = [match for match in found if match[0].admits(match[1])]
    page = page_of(shown, arguments, lambda match: _hit(*match, arguments.compact), notices, generated_among(found))
    on_page = () if arguments.compact else zip(page.hits, shown[arguments.offset :], strict=False)
    passages = [Passage(hit, file, view.lines(file), start, end) for hit, (view, file, start, end) in on_page]
    return replace(page, passages=passages)


def _hit(view: View, file: FileEntry, start: int, end: int, compact: bool) -> Hit:
    symbol = view.snapshot.outline(file).symbol_at(start)
    return Hit.of(view.name, file, view.lines(file), start, start if compact else end, symbol, line=start)


def _candidates(view: View, arguments: StructuralArguments) -> list[FileEntry]:
    """Files that hold every word of the pattern."""
    clauses = [[word.encode()] for word in _INDEXED_WORD.findall(arguments.query)]
    return [
        file
        for file in filter(view.with_generated.admits, view.snapshot.files_that_may_hold(clauses))
        if (row := languages()[file.language]).pattern_language and (arguments.lang or row.category == "code")
    ]


def _run_matcher(
    pattern: str, files: list[tuple[View, FileEntry]], deadline: Deadline
) -> tuple[list[_Result], list[str]]:
    """The files' results, and notices. After a crash, a new process goes on with the next file."""
    results: list[_Result] = []
    crashed: list[str] = []
    worker, is_done = Worker("vera.structure.pattern_process"), threading.Event()

    def kill_once_cancelled() -> None:  # one file can take long
        while not is_done.wait(0.1):
            if deadline.is_cancelled:
                worker.kill()

    threading.Thread(target=kill_once_cancelled, daemon=True).start()
    try:
        for view, file in files:
            if deadline.has_passed() or len(crashed) == MAX_CRASHES:
                break
            text, language = view.snapshot.text(file).decode(), languages()[file.language].pattern_language
            try:
                results.append(worker.call(pattern, text, language, seconds=deadline.remaining))
            except WorkerDied:
                if not deadline.has_passed():
                    crashed.append(file.path)
                    results.append([])
    finally:
        is_done.set()
        worker.close()
    notices = [f"These files could not be parsed and were not searched: {', '.join(crashed)}."] if crashed else []
    if len(results) < len(files):
        notices.append(f"Partial answer: {len(results):,} of {len(files):,} files were searched. Narrow the path.")
    return results, notices
