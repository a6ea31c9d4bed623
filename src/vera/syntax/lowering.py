"""A syntax tree to the expression form, by its grammar's table in `shapes/`, whose README describes both."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from vera.syntax.languages import FOLDER, Language

# A function that stands alone, a longer body, or a deeper node, is lowered when something first looks inside it.
MAX_EAGER_BODY_BYTES = 200
MAX_DEPTH = 60
LEAF_KINDS = frozenset({"name", "literal", "symbol", "text", "code"})
PREVIOUS = "<"
KEYWORD = "^"
_OPENING = re.compile(rb"""\w{0,3}#*(?:"{3}|["'`])""")  # a quote that the grammar gives no token
_PUNCTUATION = frozenset("(){},;\n")
_HAVE_WORDS = frozenset(
    {"member", "index", "operation", "assign", "bind", "function", "type", "export", "return", "spread"}
)


class Form(NamedTuple):
    """An expression as plain data. It holds offsets and keywords, and none of the file's own text."""

    kind: str
    role: str
    start: int
    end: int
    words: str
    parts: "Sequence[Form] | None"  # None until they are lowered


class Shape(NamedTuple):
    kind: str
    roles: Sequence[tuple[str, Sequence[Sequence[str]]]]  # each with its alternative paths
    previous: str  # the role of the expression before it, if it takes that in


_NO_SHAPE = Shape("other", (), "")


@cache
def shapes_of(grammar: str) -> dict[str, dict[str, Shape]]:
    """By the node's type, then by the token that tells its variants apart, or ""."""
    path = FOLDER / "shapes" / f"{grammar}.toml"
    rows = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    shapes = {key: dict(variants) for key, variants in shapes_of(rows.pop("like")).items()} if "like" in rows else {}
    for key, row in rows.items():
        (types, *tokens), (kind, *selectors) = key.split(), row.split()
        selected = [each.split(":", 1) for each in selectors]
        roles = [
            (role, [path.split("/") for path in paths.split("|")]) for role, paths in selected if paths != PREVIOUS
        ]
        previous = next((role for role, paths in selected if paths == PREVIOUS), "")
        for node_type in types.split(","):
            shapes.setdefault(node_type, {}).update(dict.fromkeys(tokens or [""], Shape(kind, roles, previous)))
    return shapes


@cache
def _has_whole_functions(grammar: str) -> bool:
    """Some grammars put a body beside its head, so neither can wait."""
    return all(shape.kind != "body" for variants in shapes_of(grammar).values() for shape in variants.values())


class Lowering:
    def __init__(self, language: Language, source: bytes) -> None:
        self._shapes = shapes_of(language.grammar)
        self._source = source
        self._defers_functions = _has_whole_functions(language.grammar)

    def forms(self, node: Node, kind: str = "") -> list[Form]:
        """A function may lie in wrappers that have its span."""
        while kind == "function" and (self._shape(node) or _NO_SHAPE).kind != kind and node.child_count:
            node = node.children[0]
        return self._lower(node, self._shape(node), "", 0)

    def _shape(self, node: Node) -> Shape | None:
        if (variants := self._shapes.get(node.type)) is None or (len(variants) == 1 and "" in variants):
            return (variants and variants[""]) or None
        for token, variant in variants.items():
            if len(token) > 2 and token.endswith(")") and _select(node, token.split("/"), {}):
                return variant
        for position, child in enumerate(node.children):
            is_token = position < 2 or not child.is_named
            if is_token and (
                shape := variants.get(self._source[child.start_byte : child.end_byte][:40].decode(errors="replace"))
            ):
                return shape
        return variants.get("")

    def _lower(self, node: Node, shape: Shape | None, role: str, depth: int) -> list[Form]:
        start, end = node.byte_range
        kind = shape.kind if shape else "other"
        if kind in LEAF_KINDS:
            return [Form(kind, role, start, end, "", ())]
        if kind == "skip" or (shape is None and "comment" in node.type):
            return []
        if shape is None and not node.named_child_count:
            kind = "name" if node.type.endswith(("identifier", "name", "_type")) else "literal"
            return [Form(kind, role, start, end, "", ())] if start < end and (role or kind == "name") else []
        is_long_body = role == "body" and kind in ("block", "other") and end - start > MAX_EAGER_BODY_BYTES
        if depth > MAX_DEPTH or (depth and is_long_body):
            return [Form("other", role, start, end, "", None)]
        if depth and kind == "function" and not role and self._defers_functions:
            return [Form(kind, role, start, end, "", None)]
        if kind == "string":
            return [Form(kind, role, start, end, "", list(self._pieces(node, depth)) or self._blank(node))]
        roles: dict[int, str] = {}
        for name, paths in shape.roles if shape else ():
            for selected in next(filter(None, (_select(node, path, roles) for path in paths)), ()):
                roles[selected.id] = roles.get(selected.id) or name
        words: list[str] | None = [] if kind in _HAVE_WORDS else None
        parts = self._parts(node, roles, words, depth + 1)
        if kind == "same":
            return [part._replace(role=role if part.role else "") for part in parts]
        if kind == "other" and not role:
            return parts
        if kind == "other" and len(parts) == 1 and role != "body" and parts[0][2:4] == (start, end):
            return [parts[0]._replace(role=role)]
        return [_finished(Form(kind, role, start, end, " ".join(words or ()), parts))]

    def _parts(self, node: Node, roles: dict[int, str], words: list[str] | None, depth: int) -> list[Form]:
        """`roles` has "" for a node that a path only passes through."""
        parts: list[Form] = []
        for child in node.named_children if words is None and not roles else node.children:
            role = roles.get(child.id)
            if role == "sign" and words is not None:
                words.append(self._source[child.start_byte : child.end_byte].decode(errors="replace"))
            elif not child.is_named:
                if words is not None and child.type not in _PUNCTUATION:
                    words.append(child.type)
                if role:
                    parts.append(Form("name", role, *child.byte_range, "", ()))
            elif role == "" or (role is None and "modifier" in child.type and child.type not in self._shapes):
                parts += self._parts(child, roles, words, depth + 1)
                if words is not None and role is None and not child.child_count:
                    words.append(self._source[child.start_byte : child.end_byte].decode(errors="replace"))
            elif (shape := self._shape(child)) and shape.previous and parts:
                if len(steps := [each for each in parts if each.role == "step"]) > 1 and steps == parts:
                    parts = [_finished(Form("path", "step", parts[0].start, parts[-1].end, "", parts))]
                parts[-1:] = self._joined(parts[-1], child, shape, depth)
            else:
                parts += self._lower(child, shape, role or "", depth)
        return parts

    def _joined(self, before: Form, node: Node, shape: Shape, depth: int) -> list[Form]:
        """Some grammars put a member, a call's arguments or a body beside what they belong to."""
        if shape.kind == "body":
            body = self._lower(node, None, "body", depth)
            return [before._replace(end=node.end_byte, parts=[*(before.parts or ()), *body])]
        own = self._lower(node, shape._replace(kind="other"), "body", 0)
        parts = [before._replace(role=shape.previous), *((own and own[0].parts) or ())]
        return [_finished(Form(shape.kind, before.role, before.start, node.end_byte, "", parts))]

    def _pieces(self, string: Node, depth: int) -> Iterator[Form]:
        """Its text and its holes. What no token covers is text too."""
        start, end = string.byte_range
        offset = start + len(opening[0]) if (opening := _OPENING.match(self._source, start, end)) else start
        for child in string.children:
            if offset < child.start_byte:
                yield Form("text", "text", offset, child.start_byte, "", ())
            offset = max(offset, child.end_byte)
            if child.is_named and (shape := self._shape(child)) and shape.kind == "string":
                yield from self._pieces(child, depth + 1)
            elif child.is_named:
                lowered = self._lower(child, shape, "hole", depth + 1)
                yield from (each._replace(role="text") if each.kind == "text" else each for each in lowered)
        if string.child_count and (rest := self._source[offset:end].rstrip(b"\"'`#")):
            yield Form("text", "text", offset, offset + len(rest), "", ())

    def _blank(self, string: Node) -> list[Form]:
        """A string that is one token keeps its quotes, and has no parts. One of quotes alone is empty."""
        return [Form("text", "text", string.start_byte, string.start_byte, "", ())] if string.child_count else []


def _select(node: Node, path: Sequence[str], roles: dict[int, str]) -> list[Node]:
    """The nodes at the end of a path. Those on the way to one are noted in `roles`."""
    step, *rest = path
    if step.isidentifier():
        found = [each for each in node.children_by_field_name(step) if each.type != ","]
    elif step == KEYWORD:
        found = [each for each in node.children if not each.is_named and each.type.isidentifier()][:1]
    else:
        found = [each for each in node.named_children if "comment" not in each.type]
        if step.startswith("("):
            found = [each for each in found if each.type in step[1:-1].split(",")]
        elif step.endswith("+"):
            found = found[int(step[:-1]) :]
        elif step != "*":
            found = found[int(step) :][:1]
    if not rest:
        return found
    ends = []
    for each in found:
        if inner := _select(each, rest, roles):
            roles.setdefault(each.id, "")
            ends += inner
    return ends


def _finished(form: Form) -> Form:
    """A path becomes members, and a call that has a receiver and a name gets a member for its callee."""
    parts = list(form.parts or ())
    if form.kind == "new":  # `new Cart { Total = 1 }`
        parts = [_as_pair(part) if part.kind == "assign" else part for part in parts]
        form = form._replace(parts=parts)
    if form.kind == "onto" and len(parts) == 2:
        return _grafted(*parts)._replace(role=form.role)
    steps = [part for part in parts if part.role in ("step", "receiver", "name")]
    if form.kind not in ("path", "call", "new", "member") or not steps or (form.kind == "member" and len(steps) == 2):
        return form._replace(kind="other") if form.kind == "path" else form
    whole, *names = steps
    for name in names:
        if name.kind == "call" and name.parts:  # `a.b(c)`, parsed as `a` and `b(c)`
            callee, *arguments = name.parts
            inner = [whole._replace(role="receiver"), callee._replace(role="name")]
            member = Form("member", "callee", whole.start, callee.end, form.words, inner)
            whole = name._replace(start=whole.start, parts=[member, *arguments])
            continue
        inner = [whole._replace(role="receiver"), name._replace(role="name")]
        whole = Form("member", "", whole.start, name.end, form.words, inner)
    others = [part for part in parts if part not in steps]
    if form.kind in ("call", "new"):
        return form._replace(parts=sorted([whole._replace(role="callee"), *others], key=lambda part: part.start))
    if form.kind == "member" and not names and whole.role == "name":  # `.init`, whose receiver is implied
        return form
    if any(part.role for part in others):  # a path that has type arguments
        return form._replace(kind="index", parts=[whole._replace(role="receiver"), *others])
    return whole._replace(role=form.role)


def _as_pair(assignment: Form) -> Form:
    parts = [part._replace(role="key") if part.role == "target" else part for part in assignment.parts or ()]
    return assignment._replace(kind="pair", parts=parts)


def _grafted(receiver: Form, chain: Form) -> Form:
    """The first link of the chain lacks its receiver."""
    first, *rest = chain.parts or [receiver._replace(role="")]
    parts = (
        [_grafted(receiver, first), *rest]
        if first.role in ("callee", "receiver")
        else [receiver._replace(role="receiver"), *(chain.parts or ())]
    )
    return chain._replace(start=receiver.start, parts=parts)
