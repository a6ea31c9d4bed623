"""A change, and what it reaches, as plain data."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from vera.records import FileEntry, Parsed, Symbol

Kind = Literal["removed", "signature", "modified", "added"]
MOST_URGENT_FIRST: Sequence[Kind] = ("removed", "signature", "modified", "added")


class Edit(NamedTuple):
    symbol: Symbol  # as it is now, unless it was removed
    kind: Kind


class Comparison(NamedTuple):
    edits: Sequence[Edit] = ()
    added_lines: Sequence[int] = ()  # of the new text; comments and format don't count
    removed_lines: Sequence[int] = ()  # of the old text
    touched_lines: Sequence[int] = ()  # the added ones, and the first that differs, which marks a pure deletion
    runs_differently: bool = False  # its top level changed, beyond the imports that its symbols need
    before: Parsed | None = None


class ChangedFile(NamedTuple):
    path: str
    status: Literal["added", "modified", "renamed", "deleted", "named"]
    old_path: str
    entry: FileEntry | None = None  # None where it is deleted or not indexed
    language: str = ""
    old_text: bytes = b""
    comparison: Comparison = Comparison()

    @property
    def is_cosmetic(self) -> bool:
        """Whether only comments or format changed."""
        found = self.comparison
        return self.status == "modified" and bool(found.before) and not (found.edits or found.runs_differently)


class ChangedSymbol(NamedTuple):
    file_path: str
    symbol: Symbol
    kind: Kind
    moved_to: str = ""  # the changed file that defines it now


class Change(NamedTuple):
    title: str  # such as "uncommitted"
    files: Sequence[ChangedFile]
    old_texts: Mapping[str, bytes] = {}  # of every file that differs, also outside the paths that were asked about
    notices: Sequence[str] = ()


class Caller(NamedTuple):
    file: FileEntry
    line: int
    symbol: Symbol | None  # that holds the line
    kind: str  # "call", "import" or "use"
    target: str  # the name that it uses
    origin: str  # the changed symbol that it leads to
    depth: int
    is_certain: bool
    route: str = ""  # that it sends a request to
    breaks: str = ""  # why it is likely broken
    content: str = ""


class ReachedRoute(NamedTuple):
    file_path: str
    line: int
    method: str
    path: str
    handler: str
    origin: str
    depth: int
    is_certain: bool


class RankedFile(NamedTuple):
    path: str
    score: float
    reasons: Sequence[str]
    is_guess: bool  # only its folder, or how often it changes, speaks for it
    test_names: Sequence[str] = ()


class Impact(NamedTuple):
    change: Change
    symbols: Sequence[ChangedSymbol] = ()
    callers: Sequence[Caller] = ()  # likely breaks first, then the nearest
    routes: Sequence[ReachedRoute] = ()
    tests: Sequence[RankedFile] = ()
    related: Sequence[RankedFile] = ()
    commands: Sequence[str] = ()
    untested: Sequence[str] = ()  # edited functions that no test is known to reach
    notices: Sequence[str] = ()


def shown_name(name: str) -> str:
    """A symbol with its nearest owner. A path or a route stays whole."""
    return name if "/" in name else ".".join(name.split(".")[-2:])
