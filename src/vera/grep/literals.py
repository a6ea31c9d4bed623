"""The literal text that every match of a regex must hold. It lets a search skip most files."""

import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple

MIN_LITERAL_BYTES = 2


class Literals(NamedTuple):
    """A matching line holds at least one literal of each clause. They are in lower case if `ignore_case` is set."""

    clauses: list[set[bytes]]
    ignore_case: bool

    @property
    def rarest(self) -> set[bytes]:
        return max(self.clauses, key=_selectivity, default=set())


def required_literals(skeleton: str, ignore_case: bool) -> Literals:
    """Syntax that Python's parser lacks gives no literals, so every file is read."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return Literals(_clauses(_parser.parse(skeleton), ignore_case), ignore_case)
    except (re.error, RecursionError, OverflowError, ValueError):
        return Literals([], ignore_case)


def _clauses(sequence: Any, ignore_case: bool) -> list[set[bytes]]:
    clauses: list[set[bytes]] = []
    run = ""
    items: list[Any] = [*sequence, (None, None)]
    for operation, operand in items:
        if operation is _parser.LITERAL and (operand < 128 or not ignore_case):
            run += chr(operand)
            continue
        if len(literal := run.encode(errors="replace")) >= MIN_LITERAL_BYTES:
            clauses.append({literal.lower() if ignore_case else literal})
        run = ""
        is_repeat = operation in (_parser.MAX_REPEAT, _parser.MIN_REPEAT)
        if operation is _parser.SUBPATTERN or (is_repeat and operand[0] > 0):
            clauses += _clauses(operand[-1], ignore_case)
        elif operation is _parser.BRANCH:
            branches = [_clauses(branch, ignore_case) for branch in operand[1]]
            if all(branches):
                clauses.append(set().union(*(max(branch, key=_selectivity) for branch in branches)))
    return clauses


def _selectivity(clause: set[bytes]) -> float:
    return min(map(len, clause)) - len(clause) / 4
