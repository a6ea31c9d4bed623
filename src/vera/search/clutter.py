"""Hits that match a question's words and seldom answer it: getters, style rules, import lines, near-copies."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import pairwise

from vera.records import CALLABLE_KINDS, Symbol
from vera.search.corpus import File
from vera.search.hits import HitMaker
from vera.search.paths import name_parts
from vera.search.ranking import Ranked
from vera.terms import term_text

MAX_ACCESSOR_LINES = 30
MIN_SHARE_THAT_NAMES_IT = 0.5
MIN_COPY_LIKENESS = 0.75
MIN_COPY_PAIRS = 5
MAX_COMPARED_LINES = 300

_STYLE_LANGUAGES = ("css", "scss")
_ASKS_FOR_STYLE = re.compile(
    r"(?i)\b(?:[sl]?[ce]ss|sass|styl\w*|theme\w*|colou?rs?|fonts?|margins?|padding|layout|animations?|selectors?"
    r"|borders?|hover|responsive|z-index)\b"
)
_ASKS_FOR_IMPORTS = re.compile(
    r"(?i)\bimport(?:s|ed| (?:of|line|statement)s?)\b|^(?:import|from|#include) \S+( import .*)?$"
)
_ASKS_FOR_ACCESSORS = re.compile(r"(?i)\b(?:[gs]etters?|accessors?|propert(?:y|ies)|constructors?|fields?)\b")
_VALUE = r"[&*]?[\w$@#]++(?:(?:\.|->)[\w#]++)*+"
# A body that only hands out a value, or only stores some.
_ACCESSOR_BODY = re.compile(
    rf"(?:=>?|return\b)? ?{_VALUE}|(?:{_VALUE} ?= ?{_VALUE} ?)++(?:return \$?(?:this|self))?"
    r"|(?:(?:private |protected |internal )?(?:get|set|init)\b ?)++(?:=.*)?"
)
_REMARK_OR_BRACE = re.compile(r'(?ms)""".*?"""|^\s*(?:#\s|//|/?\*[\s*/])[^\n]*|[{};]|\bend\s*\Z')


def is_clutter(ranked: Ranked, others: Iterable[Ranked]) -> bool:
    """Unless the question is about it: a style rule, a getter, a setter, a constructor that only stores its
    arguments, or the declaration of a function that one of the `others` implements."""
    if ranked.file.entry.language in _STYLE_LANGUAGES:
        return ranked.query.kind != "name" and not _ASKS_FOR_STYLE.search(ranked.query.text)
    if ranked.symbol and _is_declaration(ranked):
        namesakes = (each for each in others if each.symbol and each.symbol.name == ranked.symbol.name)
        return ranked.query.kind != "name" and not all(map(_is_declaration, namesakes))
    return is_accessor(ranked.file, ranked.symbol) and not _is_asked_for(ranked)


def is_accessor(file: File, symbol: Symbol | None) -> bool:
    return bool(_ACCESSOR_BODY.fullmatch(_body(file, symbol) or ""))


def _is_declaration(ranked: Ranked) -> bool:
    """A function without a body, as in an interface."""
    return _body(ranked.file, ranked.symbol) in ("", "...", "pass")


def without_imports(ranked: Ranked, hits: HitMaker) -> Ranked | None:
    """The rest of a file's opening lines, or None if only its imports match."""
    if not (imports := _import_lines(ranked)):
        return ranked
    best = next((line for line in hits.matching_lines(ranked) if line not in imports), None)
    if best is None:
        return None
    start, end = (imports.stop, ranked.end) if best >= imports.stop else (ranked.start, imports.start - 1)
    symbol = ranked.symbol if ranked.symbol and start <= ranked.symbol.line <= end else None
    return ranked._replace(start=start, end=end, symbol=symbol)


def _import_lines(ranked: Ranked) -> range:
    """From its first import to its last, outside functions and unless the question is about imports."""
    if (ranked.symbol and ranked.symbol.kind in CALLABLE_KINDS) or _ASKS_FOR_IMPORTS.search(ranked.query.text):
        return range(0)
    file = ranked.file
    numbers = (bisect_right(file.line_starts, each.offset) for each in file.names.imports if each.module)
    lines = [line for line in numbers if ranked.start <= line <= ranked.end]
    if not lines:
        return range(0)
    last = max(lines)
    is_closed_below = last < ranked.end and file.lines[last].startswith((b")", b"}"))
    return range(min(lines), last + is_closed_below + 1)


def wording(ranked: Ranked) -> set[tuple[str, str]]:
    """Its pairs of neighbouring terms, which a renamed copy shares for the most part."""
    start = ranked.symbol.line if ranked.symbol and ranked.symbol.kind in CALLABLE_KINDS else ranked.start
    return set(pairwise(term_text(ranked.file.text(start, min(ranked.end, start + MAX_COMPARED_LINES))).split()))


def are_near_copies(first: set[tuple[str, str]], second: set[tuple[str, str]]) -> bool:
    shared = len(first & second)
    return shared >= MIN_COPY_PAIRS and 2 * shared >= MIN_COPY_LIKENESS * (len(first) + len(second))


def _body(file: File, symbol: Symbol | None) -> str | None:
    """Of a short function or property, on one line, without comments and braces."""
    if not symbol or symbol.kind not in CALLABLE_KINDS or symbol.end - symbol.line > MAX_ACCESSOR_LINES:
        return None
    text = file.text(symbol.signature_end + 1, symbol.end).decode()
    if symbol.signature_end == symbol.end:
        line = file.text(symbol.end, symbol.end).decode()
        opening = re.search(r"\{|=>|(?<=\)) ?=|(?<=\)):", line)
        if not opening and not line.rstrip().endswith((";", ")")):
            return None
        text = line[opening.start() :].lstrip(": ") if opening else ""
    return " ".join(_REMARK_OR_BRACE.sub(" ", text).split())


def _is_asked_for(ranked: Ranked) -> bool:
    """An accessor, by its kind, or by a name that is most of the query."""
    query, parts = ranked.query, name_parts(ranked.symbol.qualified_name) if ranked.symbol else ()
    own = set(name_parts(ranked.symbol.name) if ranked.symbol else ()) - {"get", "set"}
    share = sum(query.title.get(part, 0) for part in parts) / (sum(query.title.values()) or 1)
    is_named = own <= query.title.keys() and share > MIN_SHARE_THAT_NAMES_IT
    return is_named or "defines" in ranked.signals or bool(_ASKS_FOR_ACCESSORS.search(query.text))
