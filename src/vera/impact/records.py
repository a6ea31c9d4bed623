"""A change, and what it reaches, as plain data."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath
from typing import Literal, NamedTuple, get_args

from vera.impact.overlay import Layer
from vera.lookup.names import last_name
from vera.records import FileEntry, Symbol

Kind = Literal["removed", "renamed", "signature", "modified", "added"]
MOST_URGENT_FIRST: Sequence[Kind] = get_args(Kind)
BREAKING = MOST_URGENT_FIRST[:3]


class Edit(NamedTuple):
    symbol: Symbol  # as it is now, unless it was removed
    kind: Kind
    before: Symbol | None = None
    heads: tuple[str, str] = ("", "")  # the old signature and the new, where they differ by more than the name

    @property
    def gone(self) -> Symbol | None:
        """The symbol that no longer has its name."""
        return self.before if self.kind in ("removed", "renamed") else None


class Comparison(NamedTuple):
    edits: Sequence[Edit] = ()
    added_lines: Sequence[int] = ()  # of the new text; comments and format don't count
    removed_lines: Sequence[int] = ()  # of the old text
    touched_lines: Sequence[int] = ()  # the added ones, and the first that differs, which marks a pure deletion
    runs_differently: bool = False  # its top level changed, beyond the imports that its symbols need
    is_cosmetic: bool = False  # the syntax trees are equal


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


class Subject(NamedTuple):
    """What changed: a symbol, a file that is gone, or a contract."""

    file_path: str
    name: str


class ChangedSymbol(NamedTuple):
    file_path: str
    edit: Edit
    moved_to: str = ""  # the changed file that defines it now
    is_tested: bool | None = None  # whether a test is known to reach it, where that is a question


class Contract(NamedTuple):
    """A name that two sides agree on without a compiler, and that one of them gave up."""

    kind: str  # "route", "serialised name", "environment variable", or a hop's: "event", "job" or "rpc"
    file_path: str
    line: int
    old: str
    new: str = ""

    @property
    def subject(self) -> Subject:
        return Subject(self.file_path, self.old)


class Change(NamedTuple):
    title: str  # such as "uncommitted"
    files: Sequence[ChangedFile]
    old_texts: Mapping[str, bytes] = {}  # of every file that differs, also outside the paths that were asked about
    notices: Sequence[str] = ()
    layer: Layer = Layer()  # where it ends elsewhere than on disk: in a commit, or in git's index
    commit: str = ""  # at which a range ends
    is_partial: bool = False


class Caller(NamedTuple):
    file: FileEntry
    line: int
    symbol: Symbol | None  # that holds the line
    kind: str  # "call", "import" or "use"
    target: str  # the name that it uses
    origin: Subject  # that it leads to
    depth: int
    is_certain: bool
    route: str = ""  # that it sends a request to
    problem: str = ""  # why it is likely broken
    content: str = ""


class ReachedRoute(NamedTuple):
    file_path: str
    line: int
    method: str
    path: str
    handler: str
    origin: Subject
    depth: int
    is_certain: bool


class RankedFile(NamedTuple):
    path: str
    score: float
    reasons: Sequence[str]
    is_guess: bool  # only its folder, or how often it changes, speaks for it
    test_names: Sequence[str] = ()
    is_run: bool = False  # by the commands


class Tests(NamedTuple):
    listed: Sequence[RankedFile] = ()
    commands: Sequence[str] = ()
    suites: Sequence[str] = ()  # the commands for all tests that the doubtful parts may affect
    doubts: Sequence[str] = ()  # the changed files and functions whose tests are not known


class Impact(NamedTuple):
    change: Change
    symbols: Sequence[ChangedSymbol] = ()
    contracts: Sequence[Contract] = ()
    callers: Sequence[Caller] = ()  # likely breaks first, then the nearest
    routes: Sequence[ReachedRoute] = ()
    tests: Tests = Tests()
    related: Sequence[RankedFile] = ()
    generated_callers: Sequence[str] = ()  # the files that were left out of `callers`
    notices: Sequence[str] = ()
    is_partial: bool = False  # a break may be missing

    @property
    def names(self) -> set[str]:
        """Those by which other code can reach the change: its symbols', and those of files that are gone."""
        gone = (
            PurePosixPath(each.old_path).stem for each in self.change.files if each.status in ("deleted", "renamed")
        )
        used = [
            *((each.edit.before or each.edit.symbol).name for each in self.symbols if each.edit.kind != "added"),
            *(each.target for each in self.callers),
        ]
        return {*gone, *map(last_name, used)}


def shown_name(name: str) -> str:
    """A symbol with its nearest owner. A path or a route stays whole."""
    return name if "/" in name else ".".join(name.split(".")[-2:])
