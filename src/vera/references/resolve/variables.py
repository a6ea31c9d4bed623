"""Which parameter or variable a bare name means at some place in a file."""

import re
from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from vera.records import Local
from vera.references.resolve.code import Code

_OWN_VALUE = re.compile(rb"[\w$]+(?:, \w+)* *(?::[^=\n,()]*)?=(?![=>])(?:(?!=>)[^\n;{])*")
_TYPE_TAGS = (b"struct ", b"union ", b"enum ", b"class ")


class _Block(NamedTuple):
    start: int
    end: int
    variables: list[Local]


class Variables:
    """Those of one name in one file. Where the language's query marks no blocks, a function is one."""

    def __init__(self, code: Code, name: str) -> None:
        self._code = code
        self._outside: list[Local] = []
        by_span = defaultdict(list)
        for variable in code.variables(name):
            if variable.end:
                by_span[variable.start, variable.end].append(variable)
            elif function := code.function_at(variable.offset):
                by_span[code.line_start(function.start), code.line_start(function.end + 1)].append(variable)
            else:
                self._outside.append(variable)
        blocks = (_Block(start, end, variables) for (start, end), variables in by_span.items())
        self._blocks = sorted(blocks, key=lambda block: (block.start, -block.end))
        self._starts = [block.start for block in self._blocks]

    def hiding(self, offset: int) -> Local | None:
        """The one that hides every definition of the name here. It may be declared further down in its block."""
        if self._code.source.endswith(_TYPE_TAGS, 0, offset):
            return None
        later = None
        for index in reversed(range(bisect_right(self._starts, offset))):
            if (block := self._blocks[index]).end <= offset:
                continue
            earlier = [
                each for each in block.variables if each.offset <= offset and not self._is_in_own_value(each, offset)
            ]
            if earlier:
                return next((each for each in reversed(earlier) if each.type), earlier[-1])
            if block.variables[0].end and block.variables[0].offset > offset:
                later = later or block.variables[0]
        return later

    def outside_blocks(self, offset: int) -> Local | None:
        """The latest one of a file's or a type's body, which tells a type but hides nothing."""
        position = bisect_right(self._outside, (offset + 1,))
        return self._outside[position - 1] if position else None

    def _is_in_own_value(self, variable: Local, offset: int) -> bool:
        """In `store := store.Open()`, the value does not see the variable."""
        return bool(_OWN_VALUE.fullmatch(self._code.source, variable.offset, offset))
