"""Where a name occurs in any kind of text: code, comments, strings or docs."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from vera.deadline import Deadline
from vera.files.source import split_lines
from vera.lookup.order import file_order
from vera.records import FileEntry, LineHit
from vera.store.protocols import Snapshot
from vera.store.view import View
from vera.terms import terms

MAX_MENTIONS = 5
MAX_FILES_WITH_MENTIONS = 200


def files_mentioning(snapshot: Snapshot, name: str) -> list[FileEntry]:
    """Those that may hold a name in any kind of text."""
    return snapshot.files_with("text", terms(name))


def mentions(views: Sequence[View], name: str, deadline: Deadline) -> list[LineHit]:
    """The first few lines that hold a whole word, in any kind of text."""
    return list(islice((hit for view in views for hit in _mentions(view, name, deadline)), MAX_MENTIONS))


def _mentions(view: View, name: str, deadline: Deadline) -> Iterator[LineHit]:
    spelt = name.encode(errors="replace")
    word = re.compile(rb"(?<!\w)%b(?!\w)" % re.escape(spelt))
    files = (file for file in files_mentioning(view.snapshot, name) if view.admits(file))
    for file in deadline.checked(sorted(files, key=lambda file: file_order(view, file))[:MAX_FILES_WITH_MENTIONS]):
        if spelt not in (source := view.snapshot.text(file)):
            continue
        lines, outline = split_lines(source), view.snapshot.outline(file)
        defined = {each.line for each in outline.symbols if each.name == name}
        for number, line in enumerate(lines, 1):
            if (found := word.search(line)) and number not in defined:
                symbol, column = outline.symbol_at(number), len(line[: found.start()].decode(errors="replace")) + 1
                yield LineHit.of(view.name, file, lines, number, number, symbol, line=number, column=column)
