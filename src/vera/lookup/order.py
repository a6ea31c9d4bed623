"""The one order of every list: source first, then by repository and path."""

from collections.abc import Callable, Iterable, Sequence

from vera.files.roles import SCOPES
from vera.records import FileEntry
from vera.store.view import View


def file_order(view: View, file: FileEntry) -> tuple[bool, int, str, str]:
    return bool(file.generated), SCOPES.index(file.scope), view.name or "", file.path


def files_in_order(
    views: Sequence[View], choose: Callable[[View], Iterable[FileEntry]]
) -> list[tuple[View, FileEntry]]:
    return sorted(((view, file) for view in views for file in choose(view)), key=lambda pair: file_order(*pair))
