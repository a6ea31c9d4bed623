"""The files and the definitions that a `path:line` means."""

import re
from collections.abc import Sequence

from vera.records import FileEntry, Outline, Symbol
from vera.store.view import View

_PLACE = re.compile(r"(.+?):(\d{1,9})(?:-(\d{1,9})|:\d+)?", re.DOTALL)


def read_place(text: str) -> tuple[str, int, int] | None:
    """The path, first line and last line of `path:line`, `path:line:column` or `path:start-end`."""
    if not (parts := _PLACE.fullmatch(text)):
        return None
    start, end = sorted((int(parts[2]), int(parts[3] or parts[2])))
    return parts[1], start, end


def files_at(views: Sequence[View], path: str) -> list[tuple[View, FileEntry]]:
    """Those with that path, as an answer shows it, or else those whose absolute path ends in it."""
    path = path.replace("\\", "/").removeprefix("./")
    spellings = ((view, each) for view in views for each in {path, path.removeprefix(f"{view.name}/")})
    if exact := [(view, file) for view, each in spellings if (file := view.snapshot.file_at(each))]:
        return exact
    name = path.rpartition("/")[2]
    return [
        (view, file)
        for view in views
        for root in [view.snapshot.root.as_posix()]
        for file in view.snapshot.files()
        if file.path.endswith(name) and f"/{root}/{file.path}".endswith(f"/{path}")
    ]


def symbol_on(outline: Outline, line: int) -> Symbol | None:
    """The field that a line declares, or else the definition around it."""
    around = outline.symbol_at(line)
    fields = (each for each in outline.symbols if each.kind == "field" and each.line == line)
    return around if around and around.line == line else next(fields, around)
