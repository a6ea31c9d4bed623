"""Captured definitions to symbols: their nesting, their owners, and the comments and decorators that belong to them."""

import re
from bisect import bisect_left
from typing import NamedTuple

from tree_sitter import Node

from vera.records import CALLABLE_KINDS, SYMBOL_KINDS, TYPE_KINDS, VALUE_KINDS, Symbol
from vera.syntax.captures import Captures
from vera.syntax.nesting import Nesting
from vera.syntax.query_files import Match

MAX_NAME_LENGTH = 200
MAX_SIGNATURE_LINES = 12
MAX_OWNER_LENGTH = 400
_GAP = re.compile(rb"[ \t]*\n?[ \t]*")


class Extent(NamedTuple):
    """A definition or a scope, by offsets."""

    start: int
    end: int
    kind: str
    name: str
    name_node: Node
    match: Match


def find_extents(captures: Captures) -> list[Extent]:
    """Definitions and scopes in source order, outer ones first."""
    kinds = {f"definition.{kind}": kind for kind in sorted(SYMBOL_KINDS)} | {"scope": "scope"}
    found = [(number, capture, match) for capture in kinds for number, match in captures.matches[capture]]
    imported = {node.start_byte for node in import_nodes(captures)}
    by_name_offset: dict[int, Extent] = {}
    clause_parents = {}
    for number, capture, match in sorted(found, key=lambda each: ("first" not in captures.settings[each[0]], each[0])):
        if "name" not in match or (offset := (name_node := match["name"][0]).start_byte) in by_name_offset:
            continue
        name = " ".join(captures.unquoted(name_node).split())[:MAX_NAME_LENGTH]
        if not name or captures.is_markup(offset) or (kinds[capture] in VALUE_KINDS and offset in imported):
            continue
        node, settings = match[capture][0], captures.settings[number]
        end = max((match.get("end") or [node])[-1].end_byte, name_node.end_byte)
        if until := settings.get("until"):
            closing = re.compile(until.encode(), re.MULTILINE).search(captures.source, end)
            end = closing.end() if closing else end
        if "clauses" in settings and (parent := node.parent):
            clause_parents[offset] = parent.id
        by_name_offset[offset] = Extent(min(node.start_byte, offset), end, kinds[capture], name, name_node, match)
    extents = sorted(by_name_offset.values(), key=lambda each: (each.start, -each.end, each.name_node.start_byte))
    return _join_clauses(extents, clause_parents) if clause_parents else extents


def build_symbols(captures: Captures, extents: list[Extent], preamble: "Preamble") -> list[tuple[Extent, Symbol]]:
    roles = {node.start_byte: role for role in ("entry", "override", "test") for node in captures.nodes(role)}
    callbacks = {node.start_byte for node in captures.nodes("callback")}
    functions = Nesting(node.byte_range for node in captures.nodes("function") if callbacks)
    symbols = []
    enclosing: list[tuple[Extent, str]] = []
    for extent in extents:
        # Names declared together (`a, b = ...`) share one node, and neither owns the other.
        while enclosing and (enclosing[-1][0].end < extent.end or enclosing[-1][0][:2] == extent[:2]):
            enclosing.pop()
        parent_kind, owner = (enclosing[-1][0].kind, enclosing[-1][1]) if enclosing else ("", "")
        kind = extent.kind
        if kind in VALUE_KINDS and parent_kind in CALLABLE_KINDS:
            continue
        # `run = function run() {}` is one definition.
        if parent_kind in CALLABLE_KINDS and (enclosing[-1][0].name, enclosing[-1][0].end) == (extent.name, extent.end):
            continue
        owner_nodes = extent.match.get("owner") or []
        if stated_owner := ".".join(_dotted(captures.unquoted(node)) for node in owner_nodes):
            owner = f"{owner}.{stated_owner}" if parent_kind == "module" else stated_owner
        if kind == "function" and (stated_owner or parent_kind in TYPE_KINDS or parent_kind == "scope"):
            kind = "method"
        name = _dotted(extent.name) if kind == "scope" else extent.name
        enclosing.append((extent, (f"{owner}.{name}" if owner else name)[-MAX_OWNER_LENGTH:]))
        if kind == "scope":
            continue
        name_offset = extent.name_node.start_byte
        line = captures.line(name_offset)
        end = max(line, captures.last_line(extent.start, extent.end))
        start, decorated = preamble.of(extent)
        role = roles.get(name_offset, "decorated" if decorated else "")
        if name_offset in callbacks and parent_kind and functions.around(extent.start - 1):
            role = "callback"
        signature_end = min(_signature_end(captures, extent, line), end)
        symbols.append((extent, Symbol(name, kind, owner, line, start, end, signature_end, role)))
    return symbols


def import_nodes(captures: Captures) -> list[Node]:
    """The names that imports bind. They are neither definitions nor variables."""
    matches = (match for capture in ("import", "import.module") for _, match in captures.matches[capture])
    return [node for match in matches for node in match.get("alias") or match.get("import") or []]


def _join_clauses(extents: list[Extent], parents: dict[int, int]) -> list[Extent]:
    """A clause extends the definition before it, if that has the same name and parent node."""
    joined: list[Extent] = []
    latest: dict[int, int] = {}
    for extent in extents:
        parent = parents.get(extent.name_node.start_byte, 0)
        if parent and parent in latest and (first := joined[latest[parent]]).name == extent.name:
            joined[latest[parent]] = first._replace(end=max(first.end, extent.end))
        else:
            latest[parent] = len(joined)
            joined.append(extent)
    return joined


class Preamble:
    """Comments and decorators that stand directly before a definition."""

    def __init__(self, captures: Captures, extents: list[Extent]) -> None:
        self._captures = captures
        plain = {node.start_byte for node in captures.nodes("modifier")}
        self._decorators = sorted({node.start_byte for node in captures.nodes("decorator")} - plain)
        # A doc string opens a body, and belongs to the definition around it.
        doc_strings = {extent.match["body"][0].start_byte for extent in extents if "body" in extent.match}
        doc_strings &= {node.start_byte for node in captures.nodes("comment")}
        spans = {node.byte_range for name in ("comment", "decorator", "modifier") for node in captures.nodes(name)}
        # Runs of them that open a line, by the offset of whatever follows. A blank line ends a run.
        self._run_before: dict[int, int] = {}
        for start, end in sorted(spans):
            if start not in doc_strings and (start in self._run_before or captures.line_opening(start) >= start):
                gap = _GAP.match(captures.source, end - (captures.source[end - 1 : end] == b"\n"))
                self._run_before.setdefault(gap.end() if gap else end, self._run_before.get(start, start))

    def of(self, extent: Extent) -> tuple[int, bool]:
        """The definition's first line, and whether it is decorated."""
        first = self._start(extent.start)
        decorated = bisect_left(self._decorators, first) < bisect_left(self._decorators, extent.name_node.start_byte)
        return self._captures.line(first), decorated

    def first_line(self, offset: int) -> int:
        return self._captures.line(self._start(offset))

    def _start(self, offset: int) -> int:
        """Words such as `export` may stand between a preamble and the definition's node."""
        if offset in self._run_before:
            return self._run_before[offset]
        return self._run_before.get(self._captures.line_opening(offset), offset)


def _signature_end(captures: Captures, extent: Extent, line: int) -> int:
    if not (body := extent.match.get("body")):
        return line
    last = captures.last_line(extent.start, body[0].start_byte)
    return max(line, min(last, line + MAX_SIGNATURE_LINES - 1))


def _dotted(name: str) -> str:
    """`*ns::Store<T>` as `ns.Store`."""
    return name and ".".join(re.findall(r"[\w$-]+", re.sub(r"<[^<>]*>+|[<\[(](?s:.*)", "", name)))
