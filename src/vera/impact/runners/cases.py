"""The tests in a file, and those of them that some lines select."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vera.graph.code import Code
from vera.impact.runners.folders import all_in, holds
from vera.impact.runners.records import Home
from vera.records import CALLABLE_KINDS, Symbol
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression
from vera.syntax.nesting import grouped

MAX_NESTING = 40
_TESTS = frozenset({"it", "test", "specify", "example", "scenario", "property", "testWidgets"})
_GROUPS = frozenset({"describe", "context", "suite", "group", "feature"})
_MODIFIERS = frozenset({"only", "concurrent", "serial", "sequential", "parallel", "failing", "fails"})
_NOT_AS_WRITTEN = frozenset({"each", "for", "skip", "todo", "fixme", "skipIf", "runIf", "if", "ignore"})
_NO_TESTS_OF_THEIR_OWN = re.compile(r"shared_\w+|before\w*|after\w*|let!?|setup\w*|quote")


class Case(NamedTuple):
    """A test, or a group of them."""

    names: tuple[str, ...]  # of the groups around it, and its own
    line: int
    lines: range
    can_be_named: bool
    inner: "Sequence[Case] | None" = None  # `None` for a test

    def tests(self) -> "list[Case]":
        return [self] if self.inner is None else [test for each in self.inner for test in each.tests()]


def cases_in(snapshot: Snapshot, home: Home) -> list[Case]:
    runner = home.suite.runner
    if runner.cases == "blocks":
        code = Code(snapshot, home.file)
        return list(_blocks(code, home, code.root, (), 0))
    return _Symbols(snapshot, home).cases(None, home.module) if runner.cases else []


def chosen(cases: Sequence[Case], lines: Sequence[int]) -> list[Case]:
    """The fewest that hold all the lines. None if it takes them all, or most of them."""
    found: list[Case] = []
    for case in cases:
        if inside := [line for line in lines if line in case.lines]:
            inner = chosen(case.inner, inside) if case.inner else []
            if not inner and not case.can_be_named:
                return []
            found += inner or [case]
    if not all(any(line in case.lines for case in found) for line in lines):
        return []
    return [] if 2 * _count(found) > _count(cases) else found


def all_of(cases: Sequence[Case]) -> list[Case]:
    """The fewest that stand for them all, or none if one of them cannot be named."""
    parts = [[case] if case.can_be_named else all_of(case.inner or ()) for case in cases]
    return [case for part in parts for case in part] if all(parts) else []


def _count(cases: Sequence[Case]) -> int:
    return sum(len(case.tests()) or 1 for case in cases)


def _blocks(code: Code, home: Home, outer: Expression, names: tuple[str, ...], nesting: int) -> Iterator[Case]:
    """Tests that are calls with a title and a block. One that a condition or a helper defines may not exist."""
    runner = home.suite.runner
    for part in outer.parts if nesting < MAX_NESTING else ():
        words = _callee_words(part) if part.kind == "call" else []
        is_test, is_group = not _TESTS.isdisjoint(words[:2]), not _GROUPS.isdisjoint(words[:2])
        lines = range(code.line(part.start), code.line(part.end - 1) + 1)
        is_defining = set(words[1:]) <= _TESTS | _GROUPS | _MODIFIERS | _NOT_AS_WRITTEN
        has_block = any(each.kind in ("function", "other", "object") for each in part.arguments) if words else False
        if (is_test or is_group) and is_defining and has_block and outer.kind != "pair":
            title = _title(part)
            own = (*names, title or f"line {lines[0]}")
            can_be_named = _NOT_AS_WRITTEN.isdisjoint(words) and len(own) <= runner.depth and bool(title or runner.case)
            inner = list(_blocks(code, home, part, own, nesting + 1)) if is_group else None
            if inner and not _NOT_AS_WRITTEN.isdisjoint(words):
                inner = [test._replace(can_be_named=False) for each in inner for test in each.tests()]
            yield Case(own, lines[0], lines, can_be_named and (inner is None or bool(inner)), inner)
        elif part.kind == "function" and (name := part.part("name")) and name.text != "main":
            if name.text.startswith("test_") and runner.family == "ruby":
                yield Case((*names, name.text), lines[0], lines, True)
        elif part.kind not in ("branch", "bind") and not any(map(_NO_TESTS_OF_THEIR_OWN.fullmatch, words)):
            yield from _blocks(code, home, part, names, nesting + 1)


def _callee_words(call: Expression) -> list[str]:
    """`it.each(rows)("x")` gives `it` and `each`."""
    while (callee := call.callee) and callee.kind == "call":
        call = callee
    return [link.name for link in call.chain]


def _title(call: Expression) -> str:
    """Empty unless it is one plain string."""
    title = call.arguments[0]
    title = title.entries.get("name", title) if title.kind == "object" else title
    if title.kind != "string" or any(part.kind != "text" for part in title.parts):
        return ""
    text = re.sub(r"\\(['\"`])", r"\1", title.content)
    is_one_literal = title.text[1:-1] == title.content and title.text[0] not in re.sub(r"\\.", "", title.content)
    is_plain = "\\" not in text and text.isprintable() and text == text.strip() and not text.startswith("!")
    return text if is_one_literal and is_plain and not ("$" in text and call.grammar == "dart") else ""


class _Symbols:
    """Tests that are functions and methods."""

    def __init__(self, snapshot: Snapshot, home: Home) -> None:
        self._runner = home.suite.runner
        self._lines = snapshot.text(home.file).decode().split("\n")
        symbols = snapshot.outline(home.file).symbols
        self._members = grouped(symbols, lambda symbol: symbol.owner)
        self._types = {each.name: each for each in symbols if each.kind not in (*CALLABLE_KINDS, "field", "module")}
        self._bases = {name: self._bases_of(each) for name, each in self._types.items()}
        self._inherited = {base for bases in self._bases.values() for base in bases}

    def cases(self, outer: Symbol | None, names: tuple[str, ...]) -> list[Case]:
        found: list[Case] = []
        is_rust = self._runner.family == "rust"
        members = self._members.get(outer.qualified_name if outer else "", [])
        if self._runner.family == "go":  # a method stands outside its type
            members = [] if outer else [each for group in self._members.values() for each in group]
        for symbol in members if len(names) < MAX_NESTING else ():
            if outer and not outer.start <= symbol.line <= outer.end:  # it is in a namesake, such as an extension
                continue
            own, lines, head = (*names, symbol.name), range(symbol.start, symbol.end + 1), self._head(symbol)
            is_near = len(own) <= self._runner.depth
            if symbol.kind in CALLABLE_KINDS:
                if self._is_test(symbol, head):
                    is_plain = not self._runner.unless or not holds(head, self._runner.unless)
                    found.append(Case(own, symbol.line, lines, is_near and is_plain and self._is_unconditional(symbol)))
            elif symbol.kind == "module" and not is_rust and self._runner.family != "ruby":
                found += self.cases(symbol, names)  # a namespace
            elif inner := self.cases(symbol, own):
                if not self._runs_its_own_tests(symbol, head):
                    inner = [test._replace(can_be_named=False) for each in inner for test in each.tests()]
                    is_near = False
                # Cargo matches anywhere in a name, so a crate's own `tests::` would run those of all its modules.
                is_named = bool(self._runner.case or self._runner.group) and not (is_rust and len(own) == 1)
                found.append(
                    Case(own, symbol.line, lines, is_near and is_named and len(own) < self._runner.depth, inner)
                )
        return found

    def _head(self, symbol: Symbol) -> str:
        return "\n".join(self._lines[symbol.start - 1 : symbol.signature_end])

    def _is_test(self, symbol: Symbol, head: str) -> bool:
        if self._runner.cases != "python":
            return holds(head, self._runner.mark) and symbol.name != "TestMain"
        is_collected = bool(symbol.owner) or self._runner.name == "pytest"
        return is_collected and symbol.name.startswith("test") and not holds(head, r"@[\w.]*(?:fixture|property)\b")

    def _is_unconditional(self, symbol: Symbol) -> bool:
        return self._runner.cases != "python" or bool(symbol.owner) or not self._lines[symbol.line - 1][:1].isspace()

    def _runs_its_own_tests(self, symbol: Symbol, head: str) -> bool:
        """Those of a mixin or a base class run under other names."""
        if symbol.kind == "module":
            return self._is_namespace(symbol) if self._runner.family == "ruby" else not holds(head, r"cfg\(.*feature")
        if symbol.name in self._inherited or holds(head, r"\b(?:abstract|interface|trait) "):
            return False
        if self._runner.cases != "python":
            return True
        if re.search(r"Mixin|Abstract|^(?:Test)?Base(?:Tests?(?:Case)?)?$", symbol.name):
            return False
        has_init = any(each.name == "__init__" for each in self._members.get(symbol.qualified_name, ()))
        is_pytests = self._runner.name == "pytest" and symbol.name.startswith("Test") and not has_init
        return self._is_unconditional(symbol) and (is_pytests or self._is_test_case(symbol.name))

    def _is_namespace(self, symbol: Symbol) -> bool:
        """A Ruby module that holds tests itself is a mixin."""
        members = self._members.get(symbol.qualified_name, ())
        return all(each.kind not in CALLABLE_KINDS for each in members)

    def _is_test_case(self, name: str) -> bool:
        pending, seen = [name], {name}
        while pending:
            for base in self._bases[pending.pop()]:
                if base not in self._bases and base.endswith("TestCase"):
                    return True
                if base in self._bases and base not in seen:
                    seen.add(base)
                    pending.append(base)
        return False

    def _bases_of(self, symbol: Symbol) -> list[str]:
        signature = " ".join(self._lines[symbol.line - 1 : symbol.signature_end])
        return all_in(signature.partition(symbol.name)[2].partition("{")[0], r"\w+")
