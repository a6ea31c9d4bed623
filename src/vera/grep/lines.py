"""Regex search over the working tree. The index only narrows which files are read, so it need not be ready."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from vera.arguments import RegexArguments
from vera.deadline import Deadline
from vera.files.roles import is_generated
from vera.files.source import read_source, split_lines
from vera.files.unwanted import content_exclusion
from vera.grep.matcher import LineMatcher
from vera.lookup.order import files_in_order
from vera.records import FileEntry, LineHit, Outline, Page, Symbol
from vera.store.protocols import Snapshot
from vera.store.view import View
from vera.syntax.languages import languages

LINES_PER_BLOCK = 64
MAX_KEPT_BYTES = 10_000_000
MAX_KEPT_FILE_BYTES = 50_000
MAX_COUNTED_LINES = 1000  # unless the page reaches further


def grep(views: Sequence[View], arguments: RegexArguments, matcher: LineMatcher, deadline: Deadline) -> Page[LineHit]:
    candidates = files_in_order(views, lambda view: [*_may_match(view, matcher), *view.unindexed])
    context = 0 if arguments.compact else arguments.context
    hits: list[LineHit] = []
    total, generated_files = 0, list[str]()
    for searched, (view, file) in enumerate(candidates):
        if total >= MAX_COUNTED_LINES and total > arguments.offset + arguments.limit:
            return Page(hits, arguments.offset, total, generated_files=generated_files, is_counted=False)
        source = view.snapshot.cached(_Scanned).text(view, file)
        starts = matcher.matching_lines(source, deadline)
        if deadline.has_passed():
            notice = f"Partial answer: time ran out after {searched:,} of {len(candidates):,} files. Narrow the path."
            return Page(hits, arguments.offset, total, [notice], generated_files)
        if not starts or (not file.encoding and _is_left_out(file, source, arguments)):
            continue
        if arguments.symbol_type:
            symbols = map(_symbol_finder(view, file), _line_numbers(source, starts))
            starts = [at for at, symbol in zip(starts, symbols, strict=True) if arguments.wants_symbol(symbol)]
        if view.hides_as_generated(file):
            generated_files += [view.shown_path(file)] if starts else []
            continue
        if on_page := starts[max(0, arguments.offset - total) :][: arguments.limit - len(hits)]:
            lines = view.lines(file) if file.encoding else split_lines(source)  # what is shown is checked on disk
            symbol_at = _symbol_finder(view, file)
            for number in _line_numbers(source, on_page):
                start, end = max(1, number - context), min(len(lines), number + context)
                symbol, column = symbol_at(number), (matcher.column(lines[number - 1]) or 0) + 1
                hits.append(LineHit.of(view.name, file, lines, start, end, symbol, line=number, column=column))
        total += len(starts)
    return Page(hits, arguments.offset, total, generated_files=generated_files)


class _Scanned:
    """The texts that searches of one revision have read. Opening a small file takes longer than searching it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._texts: dict[str, bytes] = {}
        self._size = 0

    def text(self, view: View, file: FileEntry) -> bytes:
        if not file.encoding:
            return read_source(view.snapshot.root, file.path)
        if (text := self._texts.get(file.path)) is None:
            text = view.snapshot.text(file)
            if len(text) < MAX_KEPT_FILE_BYTES and self._size < MAX_KEPT_BYTES:
                self._texts[file.path] = text
                self._size += len(text)
        return text


def _may_match(view: View, matcher: LineMatcher) -> list[FileEntry]:
    return list(filter(view.with_generated.admits, view.snapshot.files_that_may_hold(matcher.literals.clauses)))


def _is_left_out(file: FileEntry, source: bytes, arguments: RegexArguments) -> bool:
    """What the index would have found out about a file that still waits for it."""
    is_hidden = not arguments.include_generated and is_generated(file.path, source, languages()[file.language].category)
    return is_hidden or bool(content_exclusion(source))


def _symbol_finder(view: View, file: FileEntry) -> Callable[[int], Symbol | None]:
    """It looks only among the symbols near a line, as asking the whole outline for each would take quadratic time."""
    near: dict[int, list[Symbol]] = defaultdict(list)
    for symbol in view.snapshot.outline(file).symbols if file.encoding else ():
        for block in range(symbol.start // LINES_PER_BLOCK, symbol.end // LINES_PER_BLOCK + 1):
            near[block].append(symbol)
    return lambda line: Outline(near[line // LINES_PER_BLOCK], []).symbol_at(line)


def _line_numbers(source: bytes, offsets: list[int]) -> Iterator[int]:
    number, position = 1, 0
    for offset in offsets:
        number += source.count(b"\n", position, offset)
        position = offset
        yield number
