"""The attributes of a component's tag in a template, which set its props."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vera.references.resolve.code import Code
from vera.syntax.spelling import spelled

_TAG = re.compile(rb"""<([\w.:-]+)((?:[^<>"'{]++|"[^"]*+"|'[^']*+'|\{[^{}]*+\})*+)""")
_ATTRIBUTE = re.compile(rb""""[^"]*+"|'[^']*+'|\{[^{}]*+\}|\s(?:[\w-]*:|@(?:bind-)?|[\[(]{1,2})?([\w-]+)""")


class Attribute(NamedTuple):
    offset: int
    tag: int
    component: str  # as the tag's call is recorded


def attribute_spellings(name: str) -> set[bytes]:
    return {each.encode(errors="replace") for each in (name, spelled(name, "{snake}").replace("_", "-"))}


def attributes_named(code: Code, name: str) -> Iterator[Attribute]:
    """However it is bound: `max-rows`, `:max-rows`, `[maxRows]`, `bind:maxRows`."""
    spellings = attribute_spellings(name)
    if not any(each in code.source for each in spellings):
        return
    called = {offset: word for word, offsets in code.names.calls.items() for offset in offsets}
    for tag in _TAG.finditer(code.source):
        start = next((each for each in range(*tag.span(1)) if each in called), None)
        for found in _ATTRIBUTE.finditer(code.source, *tag.span(2)) if start else ():
            if start and found[1] in spellings and code.is_inert(found.start(1)):
                yield Attribute(found.start(1), start, called[start])
