"""A change, and what it reaches, as plain data."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple

from vera.lookup.names import last_name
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
    is_cosmetic: bool = False  # the syntax trees are equal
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
        return self.status == "modified" and self.comparison.is_cosmetic


class ChangedSymbol(NamedTuple):
    file_path: str
    symbol: Symbol
    kind: Kind
    moved_to: str = ""  # the changed file that defines it now


class Version(NamedTuple):
    """A file as it is not on disk."""

    entry: FileEntry
    text: bytes
    parsed: Parsed


class Change(NamedTuple):
    title: str  # such as "uncommitted"
    files: Sequence[ChangedFile]
    old_texts: Mapping[str, bytes] = {}  # of every file that differs, also outside the paths that were asked about
    notices: Sequence[str] = ()
    staged: Mapping[str, Version | None] = {}  # where the change is in git's index alone; None for a deletion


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
    generated_callers: Sequence[str] = ()  # the files that were left out of `callers`
    notices: Sequence[str] = ()

    @property
    def names(self) -> set[str]:
        """Those by which other code can reach the change: its symbols', and those of files that are gone."""
        gone = (
            PurePosixPath(each.old_path).stem for each in self.change.files if each.status in ("deleted", "renamed")
        )
        used = [
            *(each.symbol.name for each in self.symbols if each.kind != "added"),
            *(each.target for each in self.callers),
        ]
        return {*gone, *map(last_name, used)}


def shown_name(name: str) -> str:
    """A symbol with its nearest owner. A path or a route stays whole."""
    return name if "/" in name else ".".join(name.split(".")[-2:])
