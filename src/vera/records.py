"""Plain data that passes between layers.

Lines are 1-based and inclusive. Offsets count bytes of a file's text as UTF-8 with `\\n` line ends.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Generic, NamedTuple, Self, TypeVar

CALLABLE_KINDS = frozenset({"function", "method"})
TYPE_KINDS = frozenset({"class", "struct", "enum", "trait", "interface"})
VALUE_KINDS = frozenset({"constant", "variable", "field"})
NAMESPACE_KINDS = TYPE_KINDS | {"module", "type_alias"}
SYMBOL_KINDS = CALLABLE_KINDS | NAMESPACE_KINDS | VALUE_KINDS | {"block"}
BUNDLE_LINE_BYTES = 120


class Symbol(NamedTuple):
    """A definition. `start` includes its doc comment and decorators; `line` holds its name."""

    name: str
    kind: str
    owner: str  # dotted names of what encloses it: "" at the top level
    line: int
    start: int
    end: int
    signature_end: int
    role: str  # "", or why it needs no caller: "entry", "override", "callback", "test" or "decorated"

    @property
    def holds_lines(self) -> bool:
        """`self.x = f()` is a line of its method, and so is a line of the `onError` that the method hands on."""
        return self.kind != "field" and self.role != "callback"

    @property
    def qualified_name(self) -> str:
        return f"{self.owner}.{self.name}" if self.owner else self.name

    @property
    def signature(self) -> range:
        return range(self.line, self.signature_end + 1)


class Chunk(NamedTuple):
    """A unit of search. A file's chunks cover it without overlap."""

    start: int
    end: int
    symbol: int  # index into the file's symbols, or -1


class Site(NamedTuple):
    """A place that structural search lists, or a fact that one is worked out from."""

    kind: str  # "supertype", "package", "env", "sql", or "may.KIND" for a file that may hold such marks
    line: int
    end: int
    value: str  # the supertype, the package, the variable or the statement
    subject: str  # the subtype


class Import(NamedTuple):
    offset: int
    name: str  # "" where a whole module is imported, "*" where all its names are
    alias: str
    module: str


class Local(NamedTuple):
    """A field, or a variable that markup declares."""

    offset: int
    name: str
    type: str  # where a convention gives it, and no expression does: `Order` or `Order[]`


class Injection(NamedTuple):
    """Code in another language than its file's."""

    start: int
    end: int
    language: str


class Names(NamedTuple):
    """How a file uses names. Every word outside the inert spans is a use of that name."""

    calls: dict[str, list[int]]
    imports: list[Import]
    locals: list[Local]
    fields: list[Local]
    injections: list[Injection]
    inert: list[int]  # sorted start, end, start, end...: comments, strings, labels and the names of definitions

    def code_in(self, source: bytes) -> bytes:
        """A file's text without its inert spans."""
        bounds = [0, *self.inert, len(source)]
        return b" ".join(source[start:end] for start, end in zip(bounds[::2], bounds[1::2], strict=False))


class Parsed(NamedTuple):
    symbols: list[Symbol]
    sites: list[Site]
    names: Names
    comments: list[tuple[int, int]]
    phrases: list[bytes]  # the strings that hold several words
    has_errors: bool


class Outline(NamedTuple):
    symbols: list[Symbol]
    chunks: list[Chunk]

    def symbol_at(self, line: int) -> Symbol | None:
        """The innermost definition that holds a line."""
        around = (symbol for symbol in reversed(self.symbols) if symbol.start <= line <= symbol.end)
        return next((symbol for symbol in around if symbol.holds_lines), None)


class IndexOptions(NamedTuple):
    """The choices that an index remembers."""

    full_text_only: bool = False
    exclude: tuple[str, ...] = ()
    no_ignore: bool = False
    no_default_excludes: bool = False


class FileEntry(NamedTuple):
    """An indexed file."""

    id: int  # the store's own handle, which nothing else reads
    path: str
    language: str
    scope: str  # "source", "tests", "docs" or "runtime"
    generated: bool
    size: int
    lines: int
    chunk_count: int
    encoding: str
    problem: str  # "", "parse_error" (parsed around a syntax error) or "fallback" (indexed by lines only)
    digest: int = 0  # of its bytes

    @property
    def is_bundle(self) -> bool:
        """Generated, with lines too long for anyone to read."""
        return bool(self.generated) and self.size > BUNDLE_LINE_BYTES * self.lines

    @property
    def folder(self) -> str:
        return self.path.rpartition("/")[0]


@dataclass(frozen=True)
class Hit:
    """A place in an answer. `content` is the file's own text from `line_start` to `line_end`."""

    file_path: str
    line_start: int
    line_end: int
    content: str
    symbol_name: str | None = None
    symbol_type: str | None = None
    line: int | None = None  # the matching line, or the line of a definition's name
    repo: str | None = None  # set when several repositories are searched
    kind: str | None = None  # of a reference: "call", "import" or "use"
    certain: bool | None = None  # of a reference
    owner: str = ""  # of the symbol
    details: Mapping[str, object] = field(default_factory=dict)  # further JSON fields
    key_lines: Sequence[int] = ()  # its signature, then the lines that match best

    def __post_init__(self) -> None:
        """A subclass's fields that are set make up `details`."""
        names = islice(self.__dataclass_fields__, len(Hit.__dataclass_fields__), None)
        if own := {name: value for name in names if (value := getattr(self, name)) is not None}:
            object.__setattr__(self, "details", {**self.details, **own})

    @classmethod
    def of(
        cls,
        repo: str | None,
        file: FileEntry,
        lines: Sequence[bytes],
        start: int,
        end: int,
        symbol: Symbol | None,
        **fields: Any,
    ) -> Self:
        """`lines` are all the file's."""
        if symbol:
            fields |= {"symbol_name": symbol.name, "symbol_type": symbol.kind, "owner": symbol.owner}
        return cls(file.path, start, end, b"\n".join(lines[start - 1 : end]).decode(), repo=repo, **fields)


@dataclass(frozen=True, kw_only=True)
class SearchHit(Hit):
    score: float
    signals: Mapping[str, float] | None = None  # each one's share of the score, if that was asked for


@dataclass(frozen=True, kw_only=True)
class LineHit(Hit):
    """A match or a use within one line."""

    column: int  # in characters, from 1


class Passage(NamedTuple):
    """A hit as text shows it: headed by the whole range of its function, with gaps where it lacks lines of that."""

    hit: Hit
    file: FileEntry
    lines: Sequence[bytes]  # all the file's
    start: int
    end: int
    signature: range = range(0)
    quoted: Sequence[int] = ()  # lines that the query points at or quotes, which stay even if they only log
    max_chars: int = 0  # past which it is cut to an excerpt, whatever the budget
    is_compact: bool = False


H = TypeVar("H", bound=Hit, covariant=True)


@dataclass(frozen=True)
class Page(Generic[H]):
    """The hits from `offset` on, of `total` in all."""

    hits: Sequence[H]
    offset: int = 0
    total: int = 0
    notices: Sequence[str] = ()
    generated_files: Sequence[str] = ()  # that were left out, and would have held a hit
    more: Sequence[H] = ()  # the hits that follow, for text that takes little room for each
    passages: Sequence[Passage] = ()  # the hits as text shows them, where that is with their bodies
    is_counted: bool = True  # else there may be more than `total`
