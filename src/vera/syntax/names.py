"""Captured calls and imports, and the spans of a file whose words are no references."""

from tree_sitter import Node

from vera.records import Import, Local, Names
from vera.syntax.captures import Captures
from vera.syntax.fields import Field
from vera.syntax.nesting import Nesting
from vera.syntax.spelling import spelled


def find_names(captures: Captures, definition_names: list[Node], fields: list[Field]) -> Names:
    defined_at = {node.start_byte for node in definition_names}
    not_called = defined_at.union(node.start_byte for node in captures.nodes("ignore"))
    comments = Nesting(
        node.byte_range for node in captures.nodes("comment") if captures.language.template_tags or captures.markup
    )
    calls: dict[str, list[int]] = {}
    matches = captures.in_reverse_priority("call")
    called = {node.start_byte: (node, number) for number, match in matches for node in match["call"]}
    for offset, (node, number) in sorted(called.items()):
        if offset not in not_called and not comments.innermost(offset)[1]:
            calls.setdefault(_as_defined(captures, node, number), []).append(offset)
    declared = [field.node for field in fields if not field.is_assigned and not field.owner]
    return Names(
        calls=calls,
        imports=_imports(captures),
        locals=[
            Local(match["local"][0].start_byte, captures.spelled(number, match, "local"), captures.value(match, "type"))
            for number, match in captures.matches["local"]
        ],
        fields=[Local(field.node.start_byte, field.name, field.type) for field in fields],
        injections=sorted(captures.injections),
        inert=_inert_spans(captures, definition_names + declared),
    )


def _as_defined(captures: Captures, node: Node, number: int) -> str:
    if not (settings := captures.settings[number]):
        return captures.text(node)
    name = spelled(captures.unquoted(node), settings.get("call"))
    suffix = settings.get("suffix") or ""
    return name.removesuffix(suffix) + suffix


def _imports(captures: Captures) -> list[Import]:
    by_offset = {}
    for capture in ("import.module", "import.all", "import"):
        for number, match in captures.in_reverse_priority(capture):
            offset, text = match[capture][0].start_byte, captures.value(match, capture).strip("<>")
            name = {"import": text, "import.all": "*"}.get(capture, "")
            module = captures.value(match, "module") if capture == "import" else text
            if within := captures.settings[number].get("within"):
                module = _inside_lists(captures, match.get("module") or match[capture], within, module)
            alias = captures.spelled(number, match, "alias")
            by_offset[offset, "" if module else alias] = Import(offset, name, alias, module)
    return sorted(by_offset.values())


def _inside_lists(captures: Captures, nodes: list[Node], list_type: str, module: str) -> str:
    """The whole path of a module that is named in nested lists, as `b` is in `use a::{b::{c, d}}`."""
    node: Node | None = nodes[0]
    while node := node and node.parent:
        if node.type == list_type and (path := node.child_by_field_name("path")) and path != nodes[0]:
            module = f"{captures.text(path)}::{module}"
    return module


def _inert_spans(captures: Captures, definition_names: list[Node]) -> list[int]:
    """Boundaries between code and the rest. Spans nest, as a string in an interpolation does: the innermost decides."""
    inert = [*captures.nodes("comment"), *captures.nodes("string"), *captures.nodes("ignore"), *definition_names]
    # Of equal spans, an injection is the outermost and other code the innermost.
    spans = [(node.start_byte, -node.end_byte, 1, False) for node in inert]
    spans += [(node.start_byte, -node.end_byte, 0, True) for node in captures.nodes("inject")]
    spans += [(node.start_byte, -node.end_byte, 2, True) for node in captures.nodes("code")]
    markup = zip(captures.markup[::2], captures.markup[1::2], strict=True)
    spans += [(start, -end, 1, False) for start, end in markup if start < end]
    boundaries: list[int] = []
    open_spans = [(len(captures.source) + 1, True)]

    def switch(offset: int, is_code: bool) -> None:
        if len(boundaries) % 2 != is_code:
            return
        if boundaries and boundaries[-1] >= offset:
            boundaries.pop()
        else:
            boundaries.append(offset)

    for start, negated_end, _, is_code in [*sorted(spans), (len(captures.source), -len(captures.source), 0, True)]:
        while open_spans[-1][0] <= start:
            switch(open_spans.pop()[0], open_spans[-1][1])
        switch(start, is_code)
        open_spans.append((-negated_end, is_code))
    return boundaries
