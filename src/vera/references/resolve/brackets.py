"""The brackets of one file's code, and the lists between them."""

import re
from collections.abc import Callable

from vera.syntax.nesting import Nesting

_BRACKET = re.compile(rb"[()\[\]{}]")
_CLOSING = dict(zip(b"([{", b")]}", strict=True))
_LIST_TOKEN = re.compile(r"[=-]>|<-|[(\[{<]|[)\]}>]|,")


class Brackets:
    """A bracket without its partner is skipped."""

    def __init__(self, source: bytes, is_inert: Callable[[int], bool]) -> None:
        self._source = source
        self._is_inert = is_inert
        self.ends: dict[int, int] = {}  # just past its partner, by the offset of each opening one
        unclosed: list[int] = []
        for found in _BRACKET.finditer(source):
            if is_inert(offset := found.start()):
                continue
            if source[offset] in _CLOSING:
                unclosed.append(offset)
            elif unclosed and _CLOSING[source[unclosed[-1]]] == source[offset]:
                self.ends[unclosed.pop()] = offset + 1
        self._nesting = Nesting((start + 1, end) for start, end in self.ends.items())
        self.openings = {end: start for start, end in self.ends.items()}

    def opening(self, offset: int) -> int | None:
        """The innermost one that holds an offset."""
        start, end = self._nesting.innermost(offset)
        return start - 1 if end else None

    def around(self, offset: int) -> list[int]:
        """The opening ones that hold an offset, innermost first."""
        return [start - 1 for start, _ in self._nesting.around(offset)]

    def position(self, opening: int, offset: int) -> int:
        """Which item of a list holds an offset, from 0."""
        commas = (opening + found.start() for found in re.finditer(b",", self._source[opening:offset]))
        return sum(not self._is_inert(comma) and self.opening(comma) == opening for comma in commas)


def split_list(text: str) -> list[str]:
    """Parameters or type arguments, given without the brackets around them."""
    items, depth, start = [], 0, 0
    for token in _LIST_TOKEN.finditer(text):
        if token[0] == "," and not depth:
            items.append(text[start : token.start()])
            start = token.end()
        depth += (token[0] in ("(", "[", "{", "<")) - (token[0] in (")", "]", "}", ">"))
    return [item.strip() for item in [*items, text[start:]] if item.strip()]
