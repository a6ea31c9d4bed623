"""The lines of a function that only log, or run only when something has gone wrong. They are seldom its flow."""

import re

from vera.records import Symbol
from vera.syntax.log_calls import is_log_call

_HANDLES = re.compile(rb"(?:} ?)?(?:(?:catch|except|rescue)\b|(?:else )?if (?:.*; )?\w*[eE]rr(?:or)? != nil)")
_FAILS = re.compile(rb"(?:raise|throw|panic|abort|fail)\b|return\b.*(?:Errorf|errors\.New|Err)\(")
_MAY_LOG = re.compile(rb"(?i)log|console|trac|!")


def asides(symbol: Symbol, lines: list[bytes]) -> set[int]:
    """By indentation, which is enough to weigh them by."""
    found, depth = set[int](), None
    for number, line in enumerate(lines[symbol.line : symbol.end], symbol.line + 1):
        text = line.lstrip()
        indent = len(line) - len(text)
        if depth is not None and (indent > depth or text in (b"", b"{")):
            found.add(number)
        elif _FAILS.match(text) or (_MAY_LOG.search(text) and is_log_call(text.decode())):
            found.add(number)
            depth = indent
        else:
            depth = indent if _HANDLES.match(text) else None
    return found
