"""A syntax tree, flattened, without its comments and what `formatting.toml` lets a formatter change."""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tree_sitter import Node

from vera.syntax.captures import Captures
from vera.syntax.languages import Language

OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
LAYOUT = b"\0"  # starts a leaf that stands for white space

_NOTHING = "(?!)"
_VERBATIM = re.compile(
    r"(?!concatenated).*(?:string|char|heredoc|nowdoc|regex|sigil|scalar|symbol|template_literal|subshell|shell_command)"
)
_NEEDS_PARENTHESES = ("yield", "named_expression", "sequence_expression", "list_splat", "as_pattern")
_CONTINUATION = re.compile(rb" *\\\n[ \t]*[^\s#\\]")
_BLOCK = re.compile(r"block|body|declaration_list|_statement$|lambda|when_expression|interface_type")
# Comments that a compiler, a runtime, a generator or a test runner reads.
_DIRECTIVE = re.compile(
    rb"""^\#!|coding[:=]|^\#\s*(?:type:\s*(?!\s|ignore)|cython:|distutils:|syntax=|escape=|[Rr]equires\b|SBATCH|PBS|')
    |frozen_string_literal|shareable_constant_value|^\#\s*typed:|\#cloud-config
    |^//(?:go:|export\ |line\ |extern\ |>|\#|\s*\+\w|\s*swift-tools|\s*@dart)
    |^///\s*<(?:reference|amd)|^/\*[!+]|__PURE__|webpack[A-Z]|^!\$|^<!--\s*(?:\#|\[if|/?ko\b)
    |^--\s*(?:\+\w|name:|migrate:|changeset|liquibase|!)
    |@(?:ts-|jsx|flow|\w+-environment|vite-|ngInject|dataProvider|depends|test\b|before|after|group|requires|\w+[\\(])""",
    re.VERBOSE,
)
# With one of these the comments around it count too: a doc test, a Go example's output, a script's dependencies.
_PART_OF_A_DIRECTIVE = re.compile(rb"```|^//\s*(?i:unordered output|output):|^# ///")


class Formatting(NamedTuple):
    """One table of `formatting.toml`, whose header explains the fields."""

    layout: str = "exact"
    ends_after: str = _NOTHING
    ends_before: str = _NOTHING
    commas: str = _NOTHING
    semicolons: str = _NOTHING
    parentheses: str = _NOTHING
    own_parentheses: str = _NOTHING
    quotes: bool = False


class Leaf(NamedTuple):
    line: int
    text: bytes
    parent: str  # its node's type
    start: int = 0
    end: int = 0


class FlatTree:
    """Two texts are the same program if each `is_proof`, and their `shape` and the text of their `leaves` are equal."""

    def __init__(self, source: bytes, language: Language, captures: Captures | None) -> None:
        self.leaves: list[Leaf] = []
        self.shape: list[str] = []  # each node's type as it opens, and "" as it closes
        # Around a template's code there is text, of which a tree knows nothing.
        self.is_proof = not (captures is None or language.embedded or language.notebook or language.sections)
        if captures is None:
            lines = enumerate(source.split(b"\n"), 1)
            self.leaves = [Leaf(number, line.strip(), "") for number, line in lines if line.strip()]
            return
        self._source, self._line = source, captures.line
        self._scripts = [root for root in captures.roots[1:] if language.component and root.type == "program"]
        self._keeps_comments = b'import "C"' in source  # cgo compiles them
        self._end, self._last, self._gap = 0, b"", b"\n"
        self._depth, self._indents = 0, [b""]
        self._rules = formatting_of(language.name)
        self._add_tree(captures.roots[0])
        self._skip_to(len(source), "")
        self._gap += b"\n"
        self._add_layout(b"", "", len(source))

    def _add_tree(self, root: Node) -> None:
        self.is_proof &= not root.has_error
        pending = [self._children(root, root.type)]
        while pending:
            node, parent, kind = next(pending[-1], (None, "", ""))
            if node is None:
                pending.pop()
                self.shape.append("")
            elif kind == "optional":
                self._add(node, parent, None)
            elif script := self._scripts and self._script_in(node):
                outer, self._rules = self._rules, formatting_of("javascript")
                self._add_tree(script)
                self._rules = outer
            elif kind == "leaf" or not node.child_count or _is_verbatim(node.type):
                self.shape.append(node.type)
                self._add(node, parent, self._text(node, parent))
            else:
                self.shape.append(node.type)
                pending.append(self._children(node, node.type))

    def _children(self, node: Node, parent: str) -> Iterator[tuple[Node, str, str]]:
        """Each with its parent's type, and "optional" or "leaf" where that is not the node's own affair."""
        rules, children = self._rules, node.children
        code = [each for each in children if not each.is_extra] if _matches(rules.commas, parent) else []
        has_trailing_comma = len(code) > 3 and code[-2].type == "," and code[-1].type in (")", "]", "}", ">")
        comments: list[Node] = []
        for child in children:
            kind = child.type
            if "comment" in kind:
                comments.append(child)
                continue
            if comments:
                yield from self._directives(comments, parent)
            if kind == "line_continuation" or (not child.is_named and not kind.strip()):
                continue
            if (
                (kind == ";" and _matches(rules.semicolons, parent))
                or (has_trailing_comma and child == code[-2] and code[-3].is_named)
                or (kind in ("(", ")") and _matches(rules.own_parentheses, parent))
            ):
                yield child, parent, "optional"
            elif value := self._in_optional_parentheses(child, parent):
                yield from ((child.children[0], parent, "optional"), (value, parent, ""))
                yield child.children[-1], parent, "optional"
            else:
                yield child, parent, ""
        yield from self._directives(comments, parent)

    def _directives(self, comments: list[Node], parent: str) -> Iterator[tuple[Node, str, str]]:
        """Those of a run of comments that a tool reads. It passes over the others, and empties the list."""
        texts = [self._source[each.start_byte : each.end_byte] for each in comments]
        is_read_whole = self._keeps_comments or any(map(_PART_OF_A_DIRECTIVE.search, texts))
        for comment, text in zip(comments, texts, strict=True):
            if is_read_whole or _DIRECTIVE.search(text):
                self.shape += ["first"] * (comment.start_byte == 0)  # as a shebang must be
                yield comment, parent, "leaf"
            else:
                self._skip_to(comment.start_byte, parent)
                self._gap += b"\n" if b"\n" in text else b" "
                self._end = comment.end_byte
        comments.clear()

    def _in_optional_parentheses(self, node: Node, parent: str) -> Node | None:
        if node.child_count != 3 or not _matches(self._rules.parentheses, parent):
            return None
        value = node.children[1]
        if node.type == "formal_parameters":  # `(x) => y`
            name = value.children[0] if value.child_count == 1 else value
            return name if name.type == "identifier" else None
        return value if node.type == "parenthesized_expression" and value.type not in _NEEDS_PARENTHESES else None

    def _script_in(self, node: Node) -> Node | None:
        is_script = not node.child_count and node.parent and node.parent.type in ("script_element", "frontmatter")
        return next(
            (each for each in self._scripts if is_script and node.start_byte <= each.start_byte < node.end_byte), None
        )

    def _text(self, node: Node, parent: str) -> bytes:
        text = self._source[node.start_byte : node.end_byte]
        if node.type == "jsx_text":
            return re.sub(rb"[ \t]*\n[ \t\n]*", b"\n", text).strip(b"\n")
        if not self._rules.quotes or node.type != "string":
            return text
        quoted = re.fullmatch(rb"""([A-Za-z]*)('''|"{3}|['"])(.*)\2""", text, re.DOTALL)
        if quoted is None or (re.search(rb"""['"]""", quoted[3]) and (quoted[1] or parent == "jsx_attribute")):
            return text
        body = re.sub(rb"""\\(['"])|(\\.)""", rb"\1\2", quoted[3], flags=re.DOTALL)
        return quoted[1] + b'"' * len(quoted[2]) + b":" + body

    def _add(self, node: Node, parent: str, text: bytes | None) -> None:
        self._skip_to(node.start_byte, parent)
        self._add_text(node.start_byte, node.end_byte, parent, text)

    def _add_text(self, start: int, end: int, parent: str, text: bytes | None) -> None:
        """Text that is None is optional, and counts only for the layout around it."""
        written = self._source[start:end]
        if not written:
            return
        self._add_layout(written, parent, start)
        if text:
            self.leaves.append(Leaf(self._line(start), text, parent, start, end))
        self._depth += (written in OPENERS) - (written in CLOSERS)
        self._end, self._last, self._gap = max(end, self._end), written, b""

    def _skip_to(self, offset: int, parent: str) -> None:
        """A grammar may keep some tokens out of its tree. They count as they are written."""
        start, gap = self._end, self._source[self._end : offset]
        if self._rules.layout == "indent" and b"\n" not in self._gap and _CONTINUATION.match(self._source, start):
            gap = gap.replace(b"\\\n", b"  ", 1)
        if hidden := gap.strip():
            before = len(gap) - len(gap.lstrip())
            self._gap += gap[:before]
            self._add_text(start + before, start + before + len(hidden), parent, hidden)
            gap = gap[before + len(hidden) :]
        self._gap += gap
        self._end = max(offset, self._end)

    def _add_layout(self, upcoming: bytes, parent: str, offset: int) -> None:
        rules, (_, newline, space) = self._rules, self._gap.rpartition(b"\n")
        # A block's last statement is over, be the brace on its line or on the next.
        is_ended = newline or (upcoming == b"}" and rules.ends_before == _NOTHING and _BLOCK.search(parent))
        if (
            is_ended
            and self.leaves
            and (_has(rules.ends_after, self._last[-20:]) or _starts(rules.ends_before, upcoming))
        ):
            self.leaves.append(Leaf(self.leaves[-1].line, LAYOUT + b"end", ""))
        if not upcoming or not self._gap:
            return
        if rules.layout == "exact":
            layout = newline + space
        elif rules.layout == "words":
            layout = newline or b" "
        elif rules.layout == "indent":
            layout = self._level(space) if newline and self._depth <= 0 else b""
        else:  # between JSX's elements, a space is text
            is_text = "jsx" in parent and self._last in (b">", b"/>", b"}") and upcoming in (b"<", b"</", b"{")
            layout = space if is_text and not newline else b""
        if layout:
            self.leaves.append(Leaf(self._line(offset), LAYOUT + layout, ""))

    def _level(self, indent: bytes) -> bytes:
        """An indent that fits no outer one stays as it is."""
        is_deeper = indent != self._indents[-1] and indent.startswith(self._indents[-1])
        if is_deeper:
            self._indents.append(indent)
        elif indent in self._indents:
            del self._indents[self._indents.index(indent) + 1 :]
        else:
            return b"\n" + indent
        return b"%d" % len(self._indents)


def formatting_of(language: str) -> Formatting:
    return _table().get(language, Formatting())


@cache
def _table() -> dict[str, Formatting]:
    rows = tomllib.loads(Path(__file__).with_name("formatting.toml").read_text(encoding="utf-8")).values()
    return {name: Formatting(**row) for row in rows for name in row.pop("languages")}


@cache
def _matches(pattern: str, node_type: str) -> bool:
    return bool(re.fullmatch(pattern, node_type))


@cache
def _is_verbatim(node_type: str) -> bool:
    return bool(_VERBATIM.match(node_type.lower()))


def _has(pattern: str, text: bytes) -> bool:
    return bool(re.search(pattern, text.decode(errors="replace")))


def _starts(pattern: str, text: bytes) -> bool:
    return bool(re.match(pattern, text[:20].decode(errors="replace")))
