"""The one order of every list: source first, then by repository and path. Several lists take turns."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from typing import TypeVar

from vera.files.roles import SCOPES
from vera.records import FileEntry
from vera.store.view import View

T = TypeVar("T")


def file_order(view: View, file: FileEntry) -> tuple[bool, int, str, str]:
    return bool(file.generated), SCOPES.index(file.scope), view.name or "", file.path


def files_in_order(
    views: Sequence[View], choose: Callable[[View], Iterable[FileEntry]]
) -> list[tuple[View, FileEntry]]:
    return sorted(((view, file) for view in views for file in choose(view)), key=lambda pair: file_order(*pair))


def in_turns(lists: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each, then the second of each, and so on."""
    return (each for each in chain.from_iterable(zip_longest(*lists)) if each is not None)
