"""Words that name a member of the type that their place expects: keyword arguments, keys, props and unpacked names."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from vera.records import VALUE_KINDS
from vera.references.resolve.code import Code
from vera.references.resolve.expected import MAX_HEAD_BYTES, ExpectedTypes
from vera.references.resolve.resolution import NOTHING, Resolution, element_of

if TYPE_CHECKING:
    from vera.references.resolve.resolver import Resolver

# What joins the steps of a path through relations, as in Django's `author__name__startswith`.
STEP = "__"
_SUBSCRIPT = re.compile(rb"[\w)\]]\[\Z")
_REST_OF_WORD = re.compile(rb"(?:__\w+)?(?![\w$])")
_PICKED = re.compile(rb"""\b(?:Pick|Omit)<\s*([\w.]+),[\s|]*(?:["']\w+["']\s*\|\s*)*\Z""")
_REFLECTED = re.compile(rb"\b(?:get|set|has|del)attr\(([\w.]+), *\Z")
_QUOTED_KEY = re.compile(rb".\w+.\s*:")
_AFTER_SHORTHAND = re.compile(rb"\s*(?:[,}]|:(?![:=])|=(?![=>]))")


class Labels:
    def __init__(self, resolver: "Resolver") -> None:
        self._resolver = resolver
        self._table = resolver.table
        self.expected = ExpectedTypes(resolver)

    def find(self, code: Code, name: str) -> Iterator[int]:
        """Those that are no code of their own. `Code.uses` finds the rest, for which `is_shorthand` holds."""
        word = name.encode()
        for offset in code.occurrences(word):
            if not code.is_inert(offset) or self._declares(code, offset, name):
                continue
            start, steps = code.word_before(offset)
            after = _REST_OF_WORD.match(code.source, offset + len(word))
            if not after or (steps and not steps.endswith(STEP)):
                continue
            opening, end = code.inert_start(offset), after.end()
            before = code.source[opening:start] if start - opening <= 2 and opening <= start else b"text"
            if before in (b'"', b"'", b'"-', b"'-"):
                is_label = code.source.startswith(before[:1], end) and not _is_a_value(code, opening)
            else:
                is_alone = not code.is_inert(end) or code.source.startswith(b":", end)
                is_label = is_alone and (before == b"." or (not before and code.receiver_end(start) is None))
            if is_label:
                yield offset

    def is_shorthand(self, code: Code, offset: int, name: str) -> bool:
        """Whether a word of code is an item between braces, as in `{ a, b = 1 }` or `new Cart { Total = 1 }`."""
        if code.language.embedding or not (code.language.typed_literals or code.language.object_literals):
            return False
        if not _AFTER_SHORTHAND.match(code.source, offset + len(name.encode())):
            return False
        is_an_item = code.source[code.previous_code(offset) - 1] in b"{,"
        if not is_an_item or (opening := code.brackets.opening(offset)) is None:
            return False
        before = code.previous_code(opening) - 1
        is_in_markup = code.source[before] in b">}" or code.is_inert(before)
        is_a_value = code.source[opening - 1 : opening] in (b"=", b"$") or offset in code.imports_by_offset
        is_a_value |= is_in_markup and code.language.object_literals
        return code.source[opening] == ord("{") and not is_a_value and not _opens_a_body(code, opening)

    def resolve(self, code: Code, offset: int, name: str) -> Resolution:
        start, steps = code.word_before(offset)
        is_quoted = code.is_inert(offset) and code.source[code.inert_start(offset)] in b"\"'"
        if is_quoted and _is_a_subscript(code, start - 1):
            resolved = self._resolver.member(self._resolver.values.before(code, start - 2), name, code)
            return resolved if resolved.is_certain or code.is_in_template_tag(start - 1) else NOTHING
        if is_quoted and (reflected := _REFLECTED.search(code.source, max(0, start - MAX_HEAD_BYTES), start - 1)):
            resolved = self._resolver.member(self._resolver.values.before(code, reflected.end(1)), name, code)
            return NOTHING if resolved.foreign == "name" else resolved
        if is_quoted and (picked := _picked_from(code, start - 1)):
            return self._resolver.member(self._resolver.values.stated(code, start, picked), name, code)
        if is_quoted and code.source.endswith(b".get(", 0, start - 1):
            resolved = self._resolver.member(self._resolver.values.before(code, start - len(".get('")), name, code)
            return resolved._replace(is_certain=False) if resolved.is_certain and resolved.places else NOTHING
        if is_quoted and not code.language.object_literals:
            is_key = _QUOTED_KEY.match(code.source, start - 1)
            typed = self.expected.typed_dictionary(code, offset) if is_key else None
            owner = typed or self.expected.queried_around(code, offset)
        else:
            owner = self.expected.owner(code, start - is_quoted, name)
        for step in steps.split(STEP)[:-1] if owner.places else ():
            owner = element_of(self._resolver.values.of(self._resolver.member(owner, step, code)))
        if owner == NOTHING or owner.foreign:
            return NOTHING
        resolved = self._resolver.member(owner, name, code)
        if not resolved.places and owner.is_certain and not code.language.object_literals:
            return NOTHING
        return resolved._replace(is_certain=resolved.is_certain and not is_quoted, receivers=owner.places)

    def _declares(self, code: Code, offset: int, name: str) -> bool:
        """A function in an object literal is a definition and a label."""
        if any(each.offset == offset for each in code.fields(name)):
            return True
        symbols = self._table.on_line(name, code.file, code.line(offset))
        return any(each.role not in ("override", "callback") and each.kind != "field" for each in symbols)


def _opens_a_body(code: Code, opening: int) -> bool:
    """Whether a brace is a definition's own, and so none of a literal, whatever type is named before it."""
    symbol = code.symbol_at(opening)
    if not symbol or symbol.kind in VALUE_KINDS or code.line(code.brackets.ends[opening] - 1) != symbol.end:
        return False
    start = code.line_start(symbol.line)
    return (code.brackets.opening(opening) or 0) < start and b" new " not in code.source[start:opening]


def _is_a_value(code: Code, quote: int) -> bool:
    """Whether a string follows a key or an operator, or stands alone in code where keys are quoted only rarely."""
    if code.language.object_literals and _picked_from(code, quote):
        return False
    if code.source[code.previous_code(quote) - 1] not in b"([{,":
        return True
    return code.language.object_literals and not (_QUOTED_KEY.match(code.source, quote) or _is_a_subscript(code, quote))


def _picked_from(code: Code, quote: int) -> str:
    """The type whose key a string is, in TypeScript's `Pick` and `Omit`."""
    found = _PICKED.search(code.source, max(0, quote - MAX_HEAD_BYTES), quote)
    return found[1].decode() if found else ""


def _is_a_subscript(code: Code, quote: int) -> bool:
    return bool(_SUBSCRIPT.search(code.source, max(0, quote - 2), quote))
