"""The hits of `find_references` and of dead code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypedDict

from vera.records import Hit, LineHit


class CalleeDefinition(TypedDict):
    file_path: str
    line: int
    name: str


@dataclass(frozen=True, kw_only=True)
class ReferenceHit(LineHit):
    """A use of a symbol, or a call that it makes."""

    callee: str | None = None
    definitions: Sequence[CalleeDefinition] | None = None  # that the callee is, or may be
    refers_to: str | None = None  # which of several definitions is used, where that is certain
    route: str | None = None  # "METHOD /path", where an HTTP request or a route makes the link
    hop: str | None = None  # such as "event order.shipped", where no call makes the link
    serves: str | None = None  # "METHOD /path", where the symbol that it lies in is a route's handler
    depth: int | None = None  # this and the rest are set in a tree
    via: str | None = None  # the symbol that it uses, or that calls it
    parent: int | None = None  # the position of the hit that it was reached from

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.depth:  # a tree's first level says that it has no parent
            object.__setattr__(self, "details", {**self.details, "parent": self.parent})


@dataclass(frozen=True, kw_only=True)
class UnusedHit(Hit):
    """Its content is the signature, and these are the lines to delete."""

    symbol_start: int
    symbol_end: int
