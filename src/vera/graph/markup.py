"""The attributes of a component's tag in a template, which set its props."""

from collections.abc import Iterator
from typing import NamedTuple

from vera.graph.code import Code
from vera.syntax.spelling import spelled


class Attribute(NamedTuple):
    offset: int
    tag: int
    component: str  # as the tag's call is recorded


def attribute_spellings(name: str) -> set[bytes]:
    return {each.encode(errors="replace") for each in (name, spelled(name, "{snake}").replace("_", "-"))}


def attributes_named(code: Code, name: str) -> Iterator[Attribute]:
    """However it is bound: `max-rows`, `:max-rows`, `[maxRows]`, `bind:maxRows`."""
    language = code.language
    if not (language.component or language.template_tags or language.embedded or code.names.injections):
        return
    for spelling in attribute_spellings(name):
        for offset in filter(code.is_inert, code.occurrences(spelling)):
            # The grammar of a template's code does not see its markup.
            key = code.fragment(0, code.file.size, "html").inner(offset) if language.embedded else code.at(offset)
            tag = key.parent.parent if key.role == "key" and key.parent else None
            is_whole = (
                key.text.strip("[]()").rpartition(":")[2].removeprefix("@").removeprefix("bind-").encode() == spelling
            )
            if tag and tag.kind == "tag" and tag.head and is_whole:
                yield from (Attribute(offset, *call) for call in code.calls_between(*tag.head.span)[:1])
