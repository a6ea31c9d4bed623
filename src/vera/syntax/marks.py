"""Where a framework's query matches. What a match means may depend on other files, so the graph works that out."""

from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from vera.records import Injection, Names
from vera.syntax.embedded import SPACES, parsed_text
from vera.syntax.languages import Language, languages
from vera.syntax.nesting import Nesting
from vera.syntax.query_files import query_parts
from vera.syntax.trees import root_of

ROUTE_CAPTURES = ("route", "route.maybe", "route.resource")
PREFIX_CAPTURES = ("route.group", "route.router", "route.mount", "route.base")
# Of two marks at one place, that of the earlier capture counts.
LEADING_CAPTURES = (
    *ROUTE_CAPTURES,
    *PREFIX_CAPTURES,
    "env",
    "env.prefix",
    "env.automatic",
    "sql",
    "sql.any",
    "unlisted",
)
COMPANION_CAPTURES = ("path", "method", "handler", "router", "target", "label", "module", "options", "site")

Span = tuple[int, int]


class Mark(NamedTuple):
    kind: str  # its leading capture
    start: int
    end: int
    parts: dict[str, list[Span]]  # by capture
    settings: dict[str, str]


def find_marks(source: bytes, language: Language, names: Names, topic: str) -> list[Mark]:
    """Those whose capture starts with a topic: "route", "env" or "sql"."""
    text = parsed_text(source, language)[0]
    pieces = [Injection(0, len(source), language.name), *names.injections]
    found = [mark for piece in pieces for mark in _marks_in(source, text, piece, names, topic)]
    unlisted = Nesting((each.start, each.end) for each in found if each.kind == "unlisted")
    by_place: dict[object, Mark] = {}
    for mark in sorted(found, key=lambda each: each.kind == "route.maybe"):
        if mark.kind.startswith(topic) and not unlisted.around(mark.start):
            by_place.setdefault(_place_of(mark), mark)
    return sorted(by_place.values(), key=lambda each: each.start)


def _marks_in(source: bytes, text: bytes, piece: Injection, names: Names, topic: str) -> Iterator[Mark]:
    """Those of earlier patterns first."""
    parts = [each for each in query_parts(piece.language, "frameworks") if topic in each.finds]
    parts = [each for each in parts if each.is_set_off(source, piece.start, piece.end)]
    guest = languages()[piece.language]
    if not parts or not (root := root_of(text, guest.grammar, piece.start, piece.end)):
        return
    root = root_of(_without_comments_among_arguments(text, root, names), guest.grammar, piece.start, piece.end) or root
    for part in parts:
        for number, match in sorted(part.matches(root, source), key=lambda each: each[0]):
            spans = {name: [each.byte_range for each in match[name]] for name in COMPANION_CAPTURES if name in match}
            settings = {key: value or "" for key, value in part.settings[number].items() if key != "scan"}
            yield from (
                Mark(kind, *match[kind][0].byte_range, spans, settings) for kind in match if kind in LEADING_CAPTURES
            )


def _without_comments_among_arguments(source: bytes, root: Node, names: Names) -> bytes:
    """A pattern finds an argument by its position, and would count a comment as one."""
    text = bytearray(source)
    for start in names.inert[::2]:
        node = root.descendant_for_byte_range(start, start + 1)
        while node and node.parent and "comment" in node.parent.type:
            node = node.parent
        if node and "comment" in node.type and node.parent and source.startswith(b"(", node.parent.start_byte):
            text[node.start_byte : node.end_byte] = source[node.start_byte : node.end_byte].translate(SPACES)
    return bytes(text)


def _place_of(mark: Mark) -> object:
    """A call may mount, or declare, several things."""
    if mark.kind in ("route", "route.maybe"):
        return mark.start
    if "subclass" in mark.settings:
        return mark.kind, *mark.parts["options"]
    if mark.kind == "env":
        return mark.parts.get("target", [(mark.start, 0)])[0][0]
    subjects = mark.parts.get("path" if mark.kind == "route.resource" else "target", ())
    return mark.kind, mark.start, mark.end, *subjects
