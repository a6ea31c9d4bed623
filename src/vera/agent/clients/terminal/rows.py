"""Styled rows of text. All that a model or a tool wrote becomes one here or in `markdown`, as plain text."""

import textwrap

from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.utils import get_cwidth

from vera.agent.clients.wording import safe

Row = StyleAndTextTuples

DIM, ERROR, GOOD, ACCENT, QUESTION = "ansibrightblack", "ansired", "ansigreen", "ansicyan", "ansiyellow bold"
_PATCH_STYLES = {"+++ ": "bold", "--- ": "bold", "+": GOOD, "-": ERROR, "@": ACCENT}


def wrapped(text: str, width: int, style: str = "", start: str = "") -> list[Row]:
    """Broken between words. Rows after the first are indented as far as `start` reaches."""
    rows: list[Row] = []
    for line in safe(text).expandtabs(4).split("\n"):
        room = max(8, width - len(start) - 1)  # a full row would make some terminals add an empty one
        if get_cwidth(line) > max(len(line), room):  # some characters take two columns
            room //= 2
        for piece in textwrap.wrap(line, room, break_on_hyphens=False) if len(line) > room else [line]:
            rows.append([(style, (" " * len(start) if rows else start) + piece)])
    return rows


def verbatim(text: str, style: str = "", indent: str = "") -> list[Row]:
    """For the scrollback, where the terminal folds a long line, and it can still be copied whole."""
    return [[(style, indent + line)] for line in safe(text).split("\n")]


def patch_rows(patch: str, indent: str = "") -> list[Row]:
    return [
        [(next((style for start, style in _PATCH_STYLES.items() if line.startswith(start)), ""), indent + line)]
        for line in safe(patch).split("\n")
    ]


def joined(rows: list[Row]) -> StyleAndTextTuples:
    return [piece for row in rows for piece in (*row, ("", "\n"))]


def clipped(text: str, width: int) -> str:
    """One line of at most this many columns."""
    line = safe(text).expandtabs(4).replace("\n", " ")
    if get_cwidth(line) <= width:
        return line
    line = line[: max(0, width - 1)]
    while line and get_cwidth(line) >= width:
        line = line[:-1]
    return f"{line}…"


def duration(seconds: float) -> str:
    return f"{seconds:.0f} s" if seconds < 60 else f"{seconds // 60:.0f} min {int(seconds % 60)} s"
