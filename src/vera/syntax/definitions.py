"""Captured definitions to symbols: their nesting, their owners, and the comments and decorators that belong to them."""

import re
from bisect import bisect_left
from typing import NamedTuple

from tree_sitter import Node

from vera.records import CALLABLE_KINDS, SYMBOL_KINDS, TYPE_KINDS, VALUE_KINDS, Symbol
from vera.syntax.captures import Captures, Match

MAX_NAME_LENGTH = 200
MAX_SIGNATURE_LINES = 12
MAX_OWNER_LENGTH = 400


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
    found = [
        (number, kind, capture, match)
        for kind in (*SYMBOL_KINDS, "scope")
        for capture in ["scope" if kind == "scope" else f"definition.{kind}"]
        for number, match in captures.matches[capture]
    ]
    by_name_offset: dict[int, Extent] = {}
    for _, kind, capture, match in sorted(found, key=lambda entry: entry[0]):
        name = " ".join(captures.value(match, "name").split())[:MAX_NAME_LENGTH]
        if name and (name_node := match["name"][0]).start_byte not in by_name_offset:
            node = match[capture][0]
            start, end = min(node.start_byte, name_node.start_byte), (match.get("end") or [node])[-1].end_byte
            by_name_offset[name_node.start_byte] = Extent(start, end, kind, name, name_node, match)
    return sorted(by_name_offset.values(), key=lambda extent: (extent.start, -extent.end, extent.name_node.start_byte))


def build_symbols(captures: Captures, extents: list[Extent]) -> list[tuple[Extent, Symbol]]:
    roles = {node.start_byte: role for role in ("entry", "override", "test") for node in captures.nodes(role)}
    preamble = _Preamble(captures)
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
        if stated_owner := _dotted(captures.value(extent.match, "owner")):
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
        signature_end = min(_signature_end(captures, extent, line), end)
        symbols.append((extent, Symbol(name, kind, owner, line, start, end, signature_end, role)))
    return symbols


class _Preamble:
    """Comments and decorators that stand directly above a definition."""

    def __init__(self, captures: Captures) -> None:
        self._captures = captures
        self._decorators = sorted(node.start_byte for node in captures.nodes("decorator"))
        self._ending_on = {
            captures.last_line(node.start_byte, node.end_byte): (node.start_byte, capture)
            for capture in ("comment", "decorator")
            for node in captures.nodes(capture)
        }

    def of(self, extent: Extent) -> tuple[int, bool]:
        """The definition's first line, and whether it is decorated."""
        captures = self._captures
        start = captures.line(extent.start)
        decorated = bisect_left(self._decorators, extent.start) < bisect_left(
            self._decorators, extent.name_node.start_byte
        )
        while (above := self._ending_on.get(start - 1)) and captures.starts_line(above[0]):
            start = captures.line(above[0])
            decorated |= above[1] == "decorator"
        return start, decorated


def _signature_end(captures: Captures, extent: Extent, line: int) -> int:
    if not (body := extent.match.get("body")):
        return line
    last = captures.last_line(extent.start, body[0].start_byte)
    return max(line, min(last, line + MAX_SIGNATURE_LINES))


def _dotted(name: str) -> str:
    """`*ns::Store<T>` as `ns.Store`."""
    return name and ".".join(re.findall(r"[\w$-]+", re.sub(r"<[^<>]*>+|[<\[(].*", "", name)))
