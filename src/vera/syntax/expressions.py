"""The expression form: one small tree for every language. `shapes/README.md` lists its kinds and roles."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, Protocol

from vera.records import FileEntry
from vera.syntax.languages import Language

CALL_KINDS = frozenset({"call", "new", "tag"})
_QUOTES = b"\"'`"
_START = attrgetter("start")


class Origin(Protocol):
    file: FileEntry
    language: Language
    source: bytes

    def forms(self, whole: "Expression") -> Sequence[Sequence[Any]]: ...


class Expression:
    """Two expressions are equal only if they are one object."""

    __slots__ = ("_forms", "_parts", "_words", "end", "grammar", "kind", "origin", "parent", "role", "start")

    def __init__(self, origin: Origin, form: Sequence[Any], parent: "Expression | None", grammar: str = "") -> None:
        self.kind: str = form[0]
        self.role: str = form[1]
        self.start: int = form[2]
        self.end: int = form[3]
        self._words: str = form[4]
        self.origin = origin
        self.parent = parent
        self.grammar: str = grammar or (parent.grammar if parent else "")  # the language that it was parsed as
        self._forms = form[5]
        self._parts: list[Expression] | None = None

    @property
    def file(self) -> FileEntry:
        return self.origin.file

    @property
    def language(self) -> Language:
        return self.origin.language

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def text(self) -> str:
        return self.origin.source[self.start : self.end].decode(errors="replace")

    @property
    def content(self) -> str:
        """Of a string or a symbol, without its quotes and with its holes as they are written."""
        if self.kind == "string" and self.parts:
            first, last = self.parts[0], self.parts[-1]
            opening = self.origin.source[self.start : first.start]
            # A hole's own brackets lie outside its expression.
            start = first.start if first.kind == "text" else self.start + max(map(opening.rfind, _QUOTES)) + 1
            closing = self.origin.source[last.end : self.end].rstrip(_QUOTES) if last.kind != "text" else b""
            return (self.origin.source[start : last.end] + closing).decode(errors="replace")
        text = self.text
        if self.kind == "string" and text[-1:] in "\"'`" and text:
            return text[text.index(text[-1]) :].strip(text[-1])
        return text.strip(":\"' ") if self.kind == "symbol" else text

    @property
    def entries(self) -> "dict[str, Expression]":
        """The labelled arguments of a call, or an object's values by their keys. `{ a }` stands for `{ a: a }`."""
        found, has_shorthands = {}, self.kind == "object" and not self.language.typed_literals
        for part in self.parts:
            if part.kind == "pair" and (key := part.part("key")):
                found[key.content] = part.part("value") or key
            elif has_shorthands and (name := part if part.kind == "name" else part.part("name")):
                found[name.text] = part
        return found

    @property
    def positional(self) -> "list[Expression]":
        return [each for each in self.arguments if each.kind != "pair"]

    @property
    def parts(self) -> "list[Expression]":
        if self._parts is None:
            forms = self._forms
            if forms is None or self.kind == "code":
                forms = self.origin.forms(self)
            if self._forms is None and self.kind == "function" and forms:  # it was put off as a whole
                self._words, forms = forms[0][4:]
            self._parts = [Expression(self.origin, form, self) for form in forms]
        return self._parts

    @property
    def words(self) -> list[str]:
        """Its keywords and signs."""
        if self._forms is None and self.kind == "function":
            _ = self.parts
        return self._words.split()

    def holding(self, parts: "list[Expression]") -> "Expression":
        """For one that is made up, to stand for some parts of another."""
        self._parts = parts
        return self

    def part(self, role: str) -> "Expression | None":
        for part in self.parts:
            if part.role == role:
                return part
        return None

    def each(self, role: str) -> "list[Expression]":
        return [part for part in self.parts if part.role == role]

    def inner(self, offset: int) -> "Expression":
        """The smallest expression in it that holds an offset."""
        found = self
        while (index := bisect_right(found.parts, offset, key=_START)) and offset < found.parts[index - 1].end:
            found = found.parts[index - 1]
        return found

    def path_to(self, offset: int, ends: frozenset[str]) -> "Iterator[Expression]":
        """Its parts, and theirs, that hold an offset. Nothing inside one of the kinds in `ends`."""
        parts = self.parts
        while (index := bisect_right(parts, offset, key=_START)) and offset < (found := parts[index - 1]).end:
            yield found
            parts = [] if found.kind in ends else found.parts

    def ancestors(self) -> "Iterator[Expression]":
        outer = self.parent
        while outer:
            yield outer
            outer = outer.parent

    def enclosing(self, *kinds: str) -> "Expression | None":
        return next((each for each in self.ancestors() if each.kind in kinds), None)

    def walk(self, *, skipping: frozenset[str] = frozenset()) -> "Iterator[Expression]":
        """What it holds, in order. Of the kinds in `skipping`, only the expression itself."""
        pending = self.parts[::-1]
        while pending:
            yield (each := pending.pop())
            if each.kind not in skipping:
                pending += each.parts[::-1]

    def holds(self, other: "Expression") -> bool:
        return self.file is other.file and self.start <= other.start and other.end <= self.end

    # What follows reads names, members and calls alike, as the links of a chain such as `a.b(c).d`.

    @property
    def callee(self) -> "Expression | None":
        """Without its type arguments."""
        callee = self.part("callee")
        is_generic = (
            callee
            and callee.kind == "index"
            and (self.kind == "new" or "<" in callee.words or self.language.static_modules)
        )
        return callee.part("receiver") if callee and is_generic else callee

    @property
    def head(self) -> "Expression | None":
        """The name that it ends in, or that it calls."""
        named = self.callee if self.kind in CALL_KINDS else self
        named = named.part("name") if named and named.kind == "member" else named
        return named if named and named.kind == "name" else None

    @property
    def name(self) -> str:
        return head.text if (head := self.head) else ""

    @property
    def receiver(self) -> "Expression | None":
        """What a member, its name or a call of it is taken from."""
        member = self.callee if self.kind in CALL_KINDS else self.parent if self.is_member_name else self
        return member.part("receiver") if member and member.kind == "member" else None

    @property
    def is_member_name(self) -> bool:
        return self.role == "name" and self.parent is not None and self.parent.kind == "member"

    @property
    def is_scoped(self) -> bool:
        """Whether it is the name after `::`."""
        return self.is_member_name and self.origin.source.endswith(b"::", 0, self.start)

    @property
    def whole(self) -> "Expression":
        """Of a member's name, the member."""
        return self.parent if self.parent and self.is_member_name else self

    @property
    def call(self) -> "Expression | None":
        """Of a name or a member, the call whose callee it is."""
        callee = self.whole
        if callee.role == "receiver" and callee.parent and callee.parent.role == "callee":
            return call if (call := callee.parent.parent) and call.callee is callee else None
        return callee.parent if callee.role == "callee" else None

    @property
    def arguments(self) -> "list[Expression]":
        """Also a macro's."""
        found = self.each("argument")
        if len(found) == 1 and found[0].kind == "code":
            found = found[0].parts
            return found[0].each("item") if len(found) == 1 and found[0].span == found[0].parent.span else found  # type: ignore[union-attr]
        return found

    @property
    def chain(self) -> "list[Expression]":
        """`a`, `a.b(c)` and `a.b(c).d`. Empty unless it is a name, a member or a call."""
        links: list[Expression] = []
        link: Expression | None = self
        while link and link.kind in ("name", "member", *CALL_KINDS):
            links.append(link)
            link = None if link.kind == "name" else link.receiver
        return links[::-1]

    @property
    def path(self) -> str:
        """The names of its chain, with dots between them."""
        return ".".join(link.name for link in self.chain)

    def later_calls(self) -> "Iterator[Expression]":
        """Those that are chained to it, as `.name("home")` is."""
        link = self
        while link.role == "receiver" and link.parent and (call := link.parent.call):
            yield (link := call)

    def __repr__(self) -> str:
        label = f"{self.role}:" * bool(self.role) + self.kind + f"[{' '.join(self.words)}]" * bool(self.words)
        return f"({label} {' '.join(map(repr, self.parts)) if self.parts else repr(self.text)})"
