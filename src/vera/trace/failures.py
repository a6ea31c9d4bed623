"""The lines of a function that run only when something has gone wrong. They are seldom part of its flow."""

import re

from vera.records import Symbol

_HANDLES = re.compile(rb"(?:} ?)?(?:(?:catch|except|rescue)\b|(?:else )?if (?:.*; )?\w*[eE]rr(?:or)? != nil)")
_FAILS = re.compile(rb"(?:raise|throw|panic|abort|fail)\b|return\b.*(?:Errorf|errors\.New|Err)\(")


def failure_lines(symbol: Symbol, lines: list[bytes]) -> set[int]:
    """By indentation, which is enough to weigh them by."""
    found, depth = set[int](), None
    for number, line in enumerate(lines[symbol.line : symbol.end], symbol.line + 1):
        text = line.lstrip()
        indent = len(line) - len(text)
        if depth is not None and (indent > depth or text in (b"", b"{")):
            found.add(number)
            continue
        depth = indent if _HANDLES.match(text) or _FAILS.match(text) else None
        if _FAILS.match(text):
            found.add(number)
    return found
