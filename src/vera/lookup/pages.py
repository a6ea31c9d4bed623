"""Cut the page that was asked for from what was found."""

from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from vera.arguments import ReferenceArguments, StructuralArguments
from vera.records import FileEntry, H, Page
from vera.store.view import View

T = TypeVar("T")


def page_of(
    found: Sequence[T],
    arguments: ReferenceArguments | StructuralArguments,
    to_hit: Callable[[T], H],
    notices: Sequence[str] = (),
    generated_files: Sequence[str] = (),
    listed: int = 0,
) -> Page[H]:
    """Only what is on the page becomes a hit, since that reads its file. With no limit, text has `listed`."""
    hits = list(map(to_hit, found[arguments.offset : arguments.offset + page_size(arguments, listed)]))
    return Page(
        hits[: arguments.limit], arguments.offset, len(found), notices, generated_files, hits[arguments.limit :]
    )


def page_size(arguments: ReferenceArguments | StructuralArguments, listed: int) -> int:
    return arguments.limit if "limit" in arguments.stated else max(listed, arguments.limit)


def generated_among(found: Iterable[tuple[View, FileEntry, *tuple[object, ...]]]) -> list[str]:
    """The files of some findings that only their being generated keeps out of the answer."""
    return sorted({view.shown_path(file) for view, file, *_ in found if view.hides_as_generated(file)})
