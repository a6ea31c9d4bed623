"""How the lines of a piece of code nest: its statements, and the parts of a long one that have lines to themselves."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from vera.syntax.log_calls import is_log_call
from vera.syntax.trees import FileTree

MAX_DEPTH = 40
# What grammars call a run of statements. It is no part in itself, as it starts where its first statement does.
_SEQUENCE = re.compile(r"(?:block|body|body_statement|statements|_list|compound_statement|decorated_definition|^then)$")
_AFTER_A_PART = re.compile(rb"[\s,;]*(?:$|//|/\*|#|--)")


@dataclass(eq=False)
class Part:
    start: int
    end: int
    parent: "Part | None" = None
    is_remark: bool = False  # a comment, a doc string or a call that logs
    own_lines: list[int] = field(default_factory=list)  # in no smaller part: a condition, an `else`, a closing brace

    def lineage(self) -> Iterator["Part"]:
        """Itself, then each part around it."""
        part: Part | None = self
        while part:
            yield part
            part = part.parent


def parts_by_line(tree: FileTree, start: int, end: int) -> dict[int, Part]:
    """The smallest part that holds each line that is not blank. Without a tree, each line is a part."""
    end = min(end, len(tree.lines))
    holders: dict[int, Part] = {}
    root = tree.around(start, end)
    waiting: list[tuple[Node, Part | None]] = [(root, None)] if root else []
    while waiting:
        node, parent = waiting.pop()
        first, last, is_whole = _lines_of(node, tree.lines)
        if last < start or first > end:
            continue
        is_inside = start <= first and last <= end and (parent is None or first > parent.start)
        if is_whole and is_inside and node is not root and not _SEQUENCE.search(node.type):
            parent = Part(first, last, parent, _is_remark(node, tree.lines[first - 1]))
            holders.update(dict.fromkeys(range(first, last + 1), parent))
            if parent.is_remark or len(list(parent.lineage())) == MAX_DEPTH:
                continue
        if first < last or parent is None or first > parent.start or node is root:
            conditions = node.children_by_field_name("condition") if first < last else []
            waiting += [(child, parent) for child in node.named_children if child not in conditions]
    parts = {
        line: holders.get(line) or Part(line, line) for line in range(start, end + 1) if tree.lines[line - 1].strip()
    }
    for line, part in parts.items():
        part.own_lines.append(line)
    return parts


def _lines_of(node: Node, lines: Sequence[bytes]) -> tuple[int, int, bool]:
    """Its first and last line, and whether it has them to itself. Some grammars end a node after its line break."""
    (row, column), (end_row, end_column) = node.start_point, node.end_point
    if row >= len(lines):
        return row + 1, row + 1, False
    while end_row > row and (end_row >= len(lines) or not lines[end_row][:end_column].strip()):
        end_row -= 1
        end_column = len(lines[end_row]) if end_row < len(lines) else 0
    opens_line = len(lines[row]) - len(lines[row].lstrip()) >= column < len(lines[row])
    return row + 1, end_row + 1, opens_line and bool(_AFTER_A_PART.match(lines[end_row], end_column))


def _is_remark(node: Node, first_line: bytes) -> bool:
    text = first_line.strip().decode(errors="replace")
    is_doc_string = text.lstrip("r").startswith(('"""', "'''")) and bool(node.parent and node.parent.type == "block")
    return "comment" in node.type or is_doc_string or is_log_call(text)
