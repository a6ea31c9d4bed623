"""Captured fields, and the symbols that they are."""

from typing import NamedTuple

from tree_sitter import Node

from vera.records import NAMESPACE_KINDS, VALUE_KINDS, Symbol
from vera.syntax.captures import Captures
from vera.syntax.definitions import MAX_NAME_LENGTH, MAX_OWNER_LENGTH, Extent, Preamble
from vera.syntax.nesting import Nesting


class Field(NamedTuple):
    node: Node
    name: str
    type: str
    body: Node | None  # a type that is written out for it, whose fields are its own
    owner: str  # where that is not what encloses it
    is_assigned: bool  # in a method, rather than declared


def find_fields(captures: Captures) -> list[Field]:
    """In source order. Of the patterns that capture one, the first with a type wins."""
    found: dict[int, Field] = {}
    for number, match in captures.in_reverse_priority("field", "field.assigned"):
        is_assigned = "field" not in match
        stated_type = captures.spelled(number, match, "type")[:MAX_NAME_LENGTH] if "type" in match else ""
        body = match["body"][0] if "body" in match else None
        owner = captures.spelled(number, match, "owner").rpartition(".")[2]
        for node in match["field.assigned" if is_assigned else "field"]:
            name = captures.spelled(number, match, "name") or captures.unquoted(node)
            known = found.get(node.start_byte)
            if name and (known is None or stated_type or body):
                found[node.start_byte] = Field(node, name[:MAX_NAME_LENGTH], stated_type, body, owner, is_assigned)
    return [found[offset] for offset in sorted(found)]


def field_symbols(
    captures: Captures, fields: list[Field], defined: list[tuple[Extent, Symbol]], preamble: Preamble
) -> list[Symbol]:
    """One for each name of a type that is no symbol yet: its declaration, or else its first assignment."""
    if not fields:
        return []
    around = {extent[:2]: symbol for extent, symbol in defined}
    nesting = Nesting(around)
    # Ruby's `@level` is what `attr_reader :level` reads.
    taken = {(s.owner, sign + s.name) for _, s in defined if s.kind in VALUE_KINDS for sign in ("", "@")}
    properties = {(symbol.owner, symbol.name) for _, symbol in defined}
    named_at = {extent.name_node.start_byte for extent, _ in defined}
    symbols: list[Symbol] = []
    outer: list[tuple[int, str]] = []  # the fields whose types are being written out, with their ends
    for field in sorted(fields, key=lambda each: each.is_assigned):
        offset = field.node.start_byte
        if offset in named_at:
            continue
        while outer and (outer[-1][0] <= offset or field.is_assigned):
            outer.pop()
        enclosing = [around[span] for span in nesting.around(offset)]
        owner = field.owner or (outer[-1][1] if outer else _owner(field, enclosing))[-MAX_OWNER_LENGTH:]
        is_of_component = captures.language.component and not field.is_assigned
        if not (owner or is_of_component) or (owner, field.name) in taken:
            continue
        if field.is_assigned and (owner, field.name) in properties:
            continue
        taken.add((owner, field.name))
        start, end = (field.node.parent or field.node).byte_range
        if field.body and field.body.child_count and captures.source.find(b"{", *field.body.byte_range) >= 0:
            outer.append((field.body.end_byte, f"{owner}.{field.name}"))
        line = captures.line(offset)
        first, last = min(line, preamble.first_line(start)), max(line, captures.last_line(start, end))
        symbols.append(Symbol(field.name, "field", owner, line, first, last, line, ""))
    return symbols


def _owner(field: Field, enclosing: list[Symbol]) -> str:
    """A type, or the function in whose head an unnamed type is written out, or a constructor function."""
    for symbol in enclosing:
        if symbol.kind in NAMESPACE_KINDS:
            return symbol.qualified_name
        if symbol.kind == "method" and (field.is_assigned or symbol.role == "entry"):
            return symbol.owner
        if not field.is_assigned or symbol.name[0].isupper():
            return symbol.qualified_name
    return ""
