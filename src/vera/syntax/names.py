"""Captured calls, imports and variables, and the spans of a file whose words are no references."""

from tree_sitter import Node

from vera.records import Import, Local, Names
from vera.syntax.captures import Captures


def find_names(captures: Captures, definition_names: list[Node]) -> Names:
    defined_at = {node.start_byte for node in definition_names}
    not_called = defined_at.union(node.start_byte for node in captures.nodes("ignore"))
    calls: dict[str, list[int]] = {}
    for offset, node in {node.start_byte: node for node in captures.nodes("call")}.items():
        if offset not in not_called:
            calls.setdefault(captures.text(node), []).append(offset)
    return Names(
        calls=calls,
        imports=_imports(captures),
        locals=_variables(captures, "local", defined_at),
        fields=_variables(captures, "field", set()),
        inert=_inert_spans(captures, definition_names),
    )


def _imports(captures: Captures) -> list[Import]:
    by_offset = {}
    for capture in ("import.module", "import.all", "import"):
        for _, match in captures.in_reverse_priority(capture):
            offset, text = match[capture][0].start_byte, captures.value(match, capture).strip("<>")
            name = {"import": text, "import.all": "*"}.get(capture, "")
            module = captures.value(match, "module") if capture == "import" else text
            by_offset[offset] = Import(offset, name, captures.value(match, "alias"), module)
    return sorted(by_offset.values())


def _variables(captures: Captures, capture: str, defined_at: set[int]) -> list[Local]:
    by_offset: dict[int, Local] = {}
    for _, match in captures.matches[capture]:
        for node in match[capture]:
            offset = node.start_byte
            if "type" in match:
                by_offset[offset] = Local(offset, captures.text(node), captures.value(match, "type")[:100])
            elif offset not in by_offset and offset not in defined_at:
                by_offset[offset] = Local(offset, captures.text(node), "")
    return sorted(by_offset.values())


def _inert_spans(captures: Captures, definition_names: list[Node]) -> list[int]:
    """Boundaries between code and the rest. Spans nest, as a string in an interpolation does: the innermost decides."""
    inert = [*captures.nodes("comment"), *captures.nodes("string"), *captures.nodes("ignore"), *definition_names]
    spans = [(node.start_byte, -node.end_byte, True) for node in inert]
    spans += [(node.start_byte, -node.end_byte, False) for kind in ("code", "inject") for node in captures.nodes(kind)]
    boundaries: list[int] = []
    open_spans = [(len(captures.source) + 1, False)]

    def switch(offset: int, is_inert: bool) -> None:
        if len(boundaries) % 2 == is_inert:
            return
        if boundaries and boundaries[-1] >= offset:
            boundaries.pop()
        else:
            boundaries.append(offset)

    for start, negated_end, is_inert in [*sorted(spans), (len(captures.source), -len(captures.source), False)]:
        while open_spans[-1][0] <= start:
            switch(open_spans.pop()[0], open_spans[-1][1])
        switch(start, is_inert)
        open_spans.append((-negated_end, is_inert))
    return boundaries
