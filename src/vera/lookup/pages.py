"""Cut the page that was asked for from what was found."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from vera.arguments import ReferenceArguments, StructuralArguments
from vera.records import H, Page

T = TypeVar("T")


def page_of(
    found: Sequence[T],
    arguments: ReferenceArguments | StructuralArguments,
    to_hit: Callable[[T], H],
    notices: Sequence[str] = (),
) -> Page[H]:
    """Only what is on the page becomes a hit, since that reads its file."""
    on_page = found[arguments.offset : arguments.offset + arguments.limit]
    return Page(list(map(to_hit, on_page)), arguments.offset, len(found), list(notices))
