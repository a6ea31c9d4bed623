"""One step of a call tree, and the definition and the test that it lies in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vera.graph.edges import Edge
from vera.graph.evaluator.resolution import Place
from vera.records import TYPE_KINDS, FileEntry, Symbol
from vera.store.protocols import Snapshot
from vera.store.view import View

_TEST_FILE = re.compile(r"(?i)(?:(?<!conf)test|spec)[^/]*$|__tests__/")


class Link(NamedTuple):
    view: View
    edge: Edge
    depth: int = 1
    via: str = ""  # the symbol that it uses, or that calls it
    parent: int | None = None  # the position of the link that it was reached from
    callee: str = ""
    definitions: Sequence[Place] = ()  # of the callee

    @property
    def file(self) -> FileEntry:
        return self.edge.file

    @property
    def symbol(self) -> Symbol | None:
        return self.view.snapshot.cached(_symbols_by_line, self.file)[0].get(self.edge.line)

    @property
    def test_or_symbol(self) -> Symbol | None:
        """The test that it is part of, or else its enclosing symbol."""
        return self.view.snapshot.cached(_symbols_by_line, self.file)[1].get(self.edge.line) or self.symbol


def tests_among(links: Sequence[Link]) -> list[tuple[str, str]]:
    """The files and names of the tests among some links. A test that is only a callback has no name."""
    found = set()
    for link in links:
        symbol = link.test_or_symbol
        path = link.view.shown_path(link.file)
        if symbol and symbol.role == "test":
            found.add((path, symbol.name))
        elif link.file.scope == "tests" and _TEST_FILE.search(link.file.path):
            found.add((path, ""))
    return sorted(found)


def _symbols_by_line(snapshot: Snapshot, file: FileEntry) -> tuple[dict[int, Symbol], dict[int, Symbol]]:
    """The innermost definition, and the innermost test."""
    symbols = [each for each in snapshot.outline(file).symbols if each.holds_lines]
    tests = [each for each in symbols if each.role == "test" and each.kind not in TYPE_KINDS]
    return _by_line(symbols), _by_line(tests)


def _by_line(symbols: list[Symbol]) -> dict[int, Symbol]:
    return {line: each for each in symbols for line in range(each.start, each.end + 1)}
