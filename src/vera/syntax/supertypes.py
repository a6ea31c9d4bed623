"""Captured base classes and interfaces as sites."""

import re
from collections.abc import Iterator

from vera.records import CALLABLE_KINDS, VALUE_KINDS, Site
from vera.syntax.captures import Captures
from vera.syntax.definitions import Extent
from vera.syntax.nesting import Nesting


def find_supertypes(captures: Captures, extents: list[Extent]) -> Iterator[Site]:
    if not captures.matches["supertype"]:
        return
    types = {each[:2]: each.name_node for each in extents if each.kind not in CALLABLE_KINDS | VALUE_KINDS}
    nesting = Nesting(types)
    for _, match in captures.matches["supertype"]:
        for node in match["supertype"]:
            named = match.get("name") or [types[span] for span in nesting.around(node.start_byte)[:1]]
            subtype = _without_arguments(captures.text(named[0])) if named else ""
            line = captures.line((match.get("site") or named or [node])[0].start_byte)
            name = re.split(r"\.|::|\\", _without_arguments(captures.text(node)))[-1].strip("\"' ")
            yield Site("supertype", line, max(line, captures.line(node.start_byte)), name, subtype)


def _without_arguments(name: str) -> str:
    return re.split(r"[<\[(]", name, maxsplit=1)[0].strip()
