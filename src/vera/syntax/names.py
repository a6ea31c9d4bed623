"""Captured calls, imports and variables, and the spans of a file whose words are no references."""

from bisect import bisect_left
from collections import defaultdict

from tree_sitter import Node

from vera.records import Import, Local, Names
from vera.syntax.captures import Captures
from vera.syntax.definitions import import_nodes
from vera.syntax.nesting import Nesting

MAX_TYPE_LENGTH = 100


def find_names(captures: Captures, definition_names: list[Node]) -> Names:
    defined_at = {node.start_byte for node in definition_names}
    not_called = defined_at.union(node.start_byte for node in captures.nodes("ignore"))
    calls: dict[str, list[int]] = {}
    called = {node.start_byte: (node, number) for number, match in captures.matches["call"] for node in match["call"]}
    for offset, (node, number) in sorted(called.items()):
        if offset not in not_called:
            name, settings = captures.text(node), captures.settings[number]
            calls.setdefault(_as_defined(name, settings) if settings else name, []).append(offset)
    imported_at = {node.start_byte for node in import_nodes(captures)}
    variables = _variables(captures, "local")
    return Names(
        calls=calls,
        imports=_imports(captures),
        locals=[v for v in variables if v.offset not in imported_at and (v.type or v.offset not in defined_at)],
        fields=_fields(captures, variables),
        inert=_inert_spans(captures, definition_names),
    )


def _as_defined(name: str, settings: dict[str, str | None]) -> str:
    if settings.get("spelling") == "pascal":
        name = "".join(word.capitalize() for word in name.split("-"))
    suffix = settings.get("suffix") or ""
    return name.removesuffix(suffix) + suffix


def _imports(captures: Captures) -> list[Import]:
    by_offset = {}
    for capture in ("import.module", "import.all", "import"):
        for number, match in captures.in_reverse_priority(capture):
            offset, text = match[capture][0].start_byte, captures.value(match, capture).strip("<>")
            name = {"import": text, "import.all": "*"}.get(capture, "")
            module = captures.value(match, "module") if capture == "import" else text
            alias = captures.value(match, "alias") or captures.settings[number].get("alias") or ""
            by_offset[offset] = Import(offset, name, alias, module)
    return sorted(by_offset.values())


def _variables(captures: Captures, capture: str) -> list[Local]:
    by_offset: dict[int, Local] = {}
    bounds = Nesting(node.byte_range for node in captures.nodes("locals") if capture == "local")
    for _, match in captures.in_reverse_priority(capture):
        stated_type = captures.value(match, "type")[:MAX_TYPE_LENGTH] if "type" in match else ""
        for node in match[capture]:
            if (offset := node.start_byte) not in by_offset or stated_type:
                by_offset[offset] = Local(offset, captures.text(node), stated_type, *bounds.innermost(offset))
    declared_outside = captures.nodes("outer") if capture == "local" else []
    outer = {(captures.text(node), *bounds.innermost(node.start_byte)) for node in declared_outside}
    return sorted(each for each in by_offset.values() if not outer or (each.name, each.start, each.end) not in outer)


def _fields(captures: Captures, variables: list[Local]) -> list[Local]:
    """A field that is assigned a variable, as in a constructor, has the type of that variable."""
    fields = {field.offset: field for field in _variables(captures, "field")}
    by_name = defaultdict(list)
    for variable in variables:
        by_name[variable.name].append(variable)
    for _, match in captures.matches["field"]:
        field, candidates = fields[match["field"][0].start_byte], by_name[captures.value(match, "value")]
        if not field.type and (earlier := bisect_left(candidates, (field.offset,))):
            fields[field.offset] = field._replace(type=candidates[earlier - 1].type)
    return list(fields.values())


def _inert_spans(captures: Captures, definition_names: list[Node]) -> list[int]:
    """Boundaries between code and the rest. Spans nest, as a string in an interpolation does: the innermost decides."""
    inert = [*captures.nodes("comment"), *captures.nodes("string"), *captures.nodes("ignore"), *definition_names]
    # Of two equal spans, code counts as the inner one.
    spans = [(node.start_byte, -node.end_byte, False) for node in inert]
    spans += [(node.start_byte, -node.end_byte, True) for kind in ("code", "inject") for node in captures.nodes(kind)]
    boundaries: list[int] = []
    open_spans = [(len(captures.source) + 1, True)]

    def switch(offset: int, is_code: bool) -> None:
        if len(boundaries) % 2 != is_code:
            return
        if boundaries and boundaries[-1] >= offset:
            boundaries.pop()
        else:
            boundaries.append(offset)

    for start, negated_end, is_code in [*sorted(spans), (len(captures.source), -len(captures.source), True)]:
        while open_spans[-1][0] <= start:
            switch(open_spans.pop()[0], open_spans[-1][1])
        switch(start, is_code)
        open_spans.append((-negated_end, is_code))
    return boundaries
