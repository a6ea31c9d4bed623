"""A model's Markdown, drawn by rich. It is imported with the first reply, so that the prompt need not wait for it."""

import re
from functools import lru_cache
from io import StringIO

from markdown_it import MarkdownIt
from markdown_it.token import Token
from prompt_toolkit.styles import ANSI_COLOR_NAMES
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import Markdown, TableElement
from rich.style import Style
from rich.table import Table
from rich.theme import Theme

from vera.agent.clients.terminal.rows import Row
from vera.agent.clients.wording import safe

# With these rules on, `List<String>`, an image's address, a line `[1]: a.py` and the backslash of `\.` would vanish.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_PARSER.disable(["image", "reference", "escape"])
_TABLE_ROW, _CODE_SPAN = re.compile(r"(?m)^\|.*\|$"), re.compile(r"`[^`]+`")
_THEME = Theme({"markdown.code": "cyan", "markdown.link_url": "underline"})
_COLOURS = ANSI_COLOR_NAMES[1:]  # by their numbers; the first name is the default's


class _FoldedTable(TableElement):
    """rich would cut a long path in a cell short."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for table in super().__rich_console__(console, options):
            for column in table.columns if isinstance(table, Table) else ():
                column.overflow = "fold"
            yield table


class _Markdown(Markdown):
    elements = Markdown.elements | {"table_open": _FoldedTable}


@lru_cache(maxsize=1)  # the live area asks again for each key
def rendered(text: str, width: int) -> list[Row]:
    markdown = _Markdown("", code_theme="ansi_dark", hyperlinks=False)
    markdown.parsed = _parsed(safe(text))
    console = Console(file=StringIO(), width=max(20, width - 1), theme=_THEME)
    rows: list[Row] = []
    for line in console.render_lines(markdown, console.options.update(overflow="fold"), pad=False):
        while line and not line[-1].text.strip():
            line.pop()
        # A character reference can stand for a control character.
        rows.append([(_style(segment.style), safe(segment.text)) for segment in line])
    filled = [number for number, row in enumerate(rows) if row]
    return rows[filled[0] : filled[-1] + 1] if filled else []


def split_finished(text: str) -> tuple[str, str]:
    """The blocks that no further text can change, and the rest."""
    lines = text.split("\n")
    blocks = _PARSER.parse(safe("\n".join(lines[:-1])))
    last = max((block.map[0] for block in blocks if block.level == 0 and block.map), default=0)
    return "\n".join(lines[:last]), "\n".join(lines[last:])


def _parsed(text: str) -> list[Token]:
    def escaped(row: re.Match[str]) -> str:  # a bar ends a cell even within code, and a cell too many is dropped
        return _CODE_SPAN.sub(lambda code: re.sub(r"(?<!\\)\|", r"\\|", code[0]), row[0])

    blocks = _PARSER.parse(text)
    if any(block.type == "table_open" for block in blocks):
        blocks = _PARSER.parse(_TABLE_ROW.sub(escaped, text))
    for tokens in (block.children or [] for block in blocks):
        is_literal: list[bool] = []
        for position, token in enumerate(tokens):
            if token.type == "softbreak":  # models break a line only where they mean to
                token.type = "hardbreak"
            elif token.tag in ("em", "strong"):
                if token.nesting > 0:  # as in __init__.py, 2*3*4 and src/**/*.py
                    before = tokens[position - 1].content[-1:] if position else ""
                    is_literal.append(token.markup == "__" or bool(re.match(r"[A-Za-z0-9/.)]", before)))
                if is_literal[-1] if token.nesting > 0 else is_literal.pop():
                    token.type, token.tag, token.nesting, token.content = "text", "", 0, token.markup
    return blocks


def _style(style: Style | None) -> str:
    if not style:
        return ""
    words = [name for name in ("bold", "italic", "underline", "strike") if getattr(style, name)]
    number = style.color.number if style.color else None
    return " ".join(words + ([_COLOURS[number]] if number is not None and number < len(_COLOURS) else []))
