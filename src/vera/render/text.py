"""A repository's text and names, fit to show: short, and unable to pass for markup or for terminal commands."""

import re

from vera.records import Hit

MAX_LINE_CHARS = 240
CHARS_BEFORE_COLUMN = 80

_CONTROL = re.compile("[\x00-\x08\x0b\x0d-\x1f\x7f-\x9f\ud800-\udfff]")
_BREAKS_A_LABEL = re.compile("[\n\x0c`\u2028\u2029]")


def printable(text: str) -> str:
    return _CONTROL.sub(_escape, text)


def label(text: str) -> str:
    """A path or a name, fit for one line or a fence's info string."""
    return _BREAKS_A_LABEL.sub(_escape, printable(text))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def one_line(message: str) -> str:
    return printable(message).replace("\n", "\\n")


def fenced(info: str, body: str) -> str:
    fence = max(re.findall("`+", body), key=len) + "`" if "```" in body else "```"
    return f"{fence}{label(info)}\n{printable(body)}\n{fence}"


def window(line: str, column: int = 0) -> str:
    """A long line cut to the part around a column."""
    if len(line) <= MAX_LINE_CHARS:
        return line
    start = max(0, min(column - CHARS_BEFORE_COLUMN, len(line) - MAX_LINE_CHARS))
    end = start + MAX_LINE_CHARS
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"


def shown_path(hit: Hit) -> str:
    return f"{hit.repo}/{hit.file_path}" if hit.repo else hit.file_path


def shown_symbol(hit: Hit) -> str:
    """Its name with the nearest owner's."""
    owner = hit.owner.rpartition(".")[2]
    is_wrapped = hit.symbol_type == "function" and owner == hit.symbol_name  # `const A = memo(function A() {})`
    return ".".join(filter(None, ["" if is_wrapped else owner, hit.symbol_name]))


def short_name(qualified_name: str) -> str:
    """Beside its path, a name needs no more than its nearest owner."""
    return ".".join(qualified_name.split(".")[-2:])


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return "\\n" if match[0] == "\n" else f"\\x{code:02x}" if code <= 0xFF else f"\\u{code:04x}"
