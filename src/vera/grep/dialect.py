"""Reads a pattern as ripgrep does, and spells it for each engine that will see it.

The engines agree on most syntax. They differ on word boundaries, code points, flags and nested classes, and RE2's
`\\w`, `\\d`, `\\s` and `\\b` know only ASCII. Where RE2 has no spelling, it gets one that matches more.
"""

import re
import sys
from collections.abc import Iterable
from typing import NamedTuple

from vera.errors import VeraError

MAX_CLASS_DEPTH = 10

_ESCAPE = r"""
    \\Q(?P<quoted>.*?)(?:\\E|\Z)
  | \\(?P<code>[xuU]\{[0-9a-fA-F]+\} | x[0-9a-fA-F]{2} | u[0-9a-fA-F]{4} | U[0-9a-fA-F]{8})
  | (?P<property>\\[pP](?:\{[^}]*\}|.))
  | \\b\{[a-z-]+\} | \\.
"""
_GROUP_OR_REPETITION = r"""
  | \(\?(?P<flags>[imsxuUR-]+)[:)] | \(\?
  | (?P<count>\{\ *\d+\ *(?:,\ *\d*\ *)?\}\+?) | [*+?]\+
"""
_TOKEN = re.compile(_ESCAPE + _GROUP_OR_REPETITION + "| .", re.VERBOSE | re.DOTALL)
_CLASS_TOKEN = re.compile(_ESCAPE + r"| (?P<posix>\[:\^?[a-z]+:\]) | (?P<operator>&&|--|~~)(?!\]) | .", _TOKEN.flags)

_WORD = r"\pL\pM\p{Nl}\p{Nd}\x{200c}\x{200d}\x{24b6}-\x{24e9}\p{Pc}"
_SPACE = r"\v\x85\s\pZ"


class Spelling(NamedTuple):
    """Of a pattern, or of a part of one."""

    ascii: str  # for RE2, on ASCII text
    unicode: str  # for RE2, on any text
    backtracking: str  # for the `regex` engine; always exact
    skeleton: str  # for Python's parser, which needs only the literals and the structure
    is_ascii_exact: bool = True
    is_unicode_exact: bool = True


def _same(text: str, skeleton: str | None = None) -> Spelling:
    return Spelling(text, text, text, text if skeleton is None else skeleton)


def _boundary(approximation: str, backtracking: str) -> Spelling:
    return Spelling(approximation, "(?:)", backtracking, ".", approximation == backtracking, False)


_SPELLINGS = {
    r"\w": Spelling(r"\w", f"[{_WORD}]", r"\w", "."),
    r"\W": Spelling(r"\W", f"[^{_WORD}]", r"\W", "."),
    r"\s": Spelling(r"[\v\s]", f"[{_SPACE}]", r"\s", "."),
    r"\S": Spelling(r"[^\v\s]", f"[^{_SPACE}]", r"\S", "."),
    r"\d": Spelling(r"\d", r"\p{Nd}", r"\d", "."),
    r"\D": Spelling(r"\D", r"\P{Nd}", r"\D", "."),
    r"\b": _boundary(r"\b", r"\b"),
    r"\B": _boundary(r"\B", r"\B"),
    r"\<": _boundary(r"\b", r"\m"),
    r"\>": _boundary(r"\b", r"\M"),
    r"\b{start}": _boundary(r"\b", r"\m"),
    r"\b{end}": _boundary(r"\b", r"\M"),
    r"\b{start-half}": _boundary("(?:)", r"(?<!\w)"),
    r"\b{end-half}": _boundary("(?:)", r"(?!\w)"),
    r"\A": _same("^"),  # each line is a text of its own
    r"\z": _same("$"),
    r"\Z": _same("$"),
    "++": _same("+"),  # to ripgrep a repetition of a repetition, and to the `regex` engine a possessive one
    "*+": _same("*"),
    "?+": _same("*"),
    "{": _same(r"\{"),
}
_CLASS_SPELLINGS = {
    r"\w": Spelling(r"\w", _WORD, r"\w", ""),
    r"\W": Spelling(r"\W", r"\W", r"\W", "", is_unicode_exact=False),
    r"\s": Spelling(r"\v\s", _SPACE, r"\s", ""),
    r"\S": Spelling("[:^space:]", r"\S", r"\S", "", is_unicode_exact=False),
    r"\d": _SPELLINGS[r"\d"],
    r"\D": _SPELLINGS[r"\D"],
    **{character: _same(f"\\{character}") for character in "[]&~|^"},
}


def read_pattern(pattern: str, may_ignore_case: bool) -> list[tuple[int, Spelling]]:
    """Its parts, each with its offset."""
    parts, position = [], 0
    while token := _TOKEN.match(pattern, position):
        spelling, end = _spell(token), token.end()
        if token[0] == "[":
            # ripgrep refuses `[^[]`, as an unclosed class within a class. Other tools take it, and so does Vera.
            read = _read_class(pattern, end, MAX_CLASS_DEPTH) or _read_class(pattern, end, 0)
            spelling, end = read or (_same(pattern[position:]), len(pattern))
            if may_ignore_case and not spelling.is_ascii_exact:
                problem = "A class within a class, or with && -- or ~~, cannot ignore case."
                raise VeraError(problem, "List its characters, or match case.")
        parts.append((position, spelling))
        position = end
    return parts


def joined(spellings: Iterable[Spelling]) -> Spelling:
    *texts, ascii_exact, unicode_exact = zip(_same(""), *spellings, strict=True)
    ascii, unicode, backtracking, skeleton = map("".join, texts)
    return Spelling(ascii, unicode, backtracking, skeleton, all(ascii_exact), all(unicode_exact))


def _spell(token: re.Match[str]) -> Spelling:
    if token["flags"]:
        return _flags(token)
    if token["count"]:
        if token[0].endswith("+"):
            raise VeraError(f"The repetition {token[0][:20]} is ambiguous.", "Drop the +, or write (?:x{2})+.")
        return _same(token[0].replace(" ", ""))
    return _SPELLINGS.get(token[0]) or _escape(token)


def _escape(token: re.Match[str]) -> Spelling:
    if token["quoted"] is not None:
        return joined(map(_code_point, map(ord, token["quoted"])))
    if token["code"]:
        if (code := int(token["code"][1:].strip("{}"), 16)) > sys.maxunicode:
            raise VeraError(f"Invalid regex: {token[0][:20]} is no character.", "The highest is \\x{10FFFF}.")
        return _code_point(code)
    return _same(token[0], "." if token["property"] else None)


def _code_point(code: int) -> Spelling:
    return Spelling(f"\\x{{{code:x}}}", f"\\x{{{code:x}}}", f"\\U{code:08x}", f"\\U{code:08x}")


def _flags(token: re.Match[str]) -> Spelling:
    """Only `i` and `x` can change which lines match."""
    on, _, off = token["flags"].partition("-")
    if "u" in off:
        raise VeraError("The flag (?-u) is not supported.", "For ASCII alone, write a class such as [A-Za-z0-9_].")
    on, off = (re.sub("[^ix]", "", each) for each in (on, off))
    flags, end = f"{on}-{off}".rstrip("-"), token[0][-1]
    plain = "(?:" if end == ":" else ""
    text = f"(?{flags}{end}" if flags else plain
    return _same(text, text if "x" in flags else plain)


def _read_class(pattern: str, start: int, depth: int) -> tuple[Spelling, int] | None:
    """The class whose bracket ends at `start`, and its end. With no `depth` left, brackets in it are characters."""
    is_negated = pattern.startswith("^", start)
    first = position = start + is_negated
    members: list[Spelling] = []
    while token := _CLASS_TOKEN.match(pattern, position):
        is_first, position = position == first, token.end()
        if token[0] == "]" and not is_first:
            return _bracketed(joined(members), is_negated), position
        if token[0] == "[" and depth:
            if depth == 1 or not (nested := _read_class(pattern, position, depth - 1)):
                return None
            members.append(nested[0]._replace(is_ascii_exact=False))
            position = nested[1]
        elif token["operator"] and depth and not is_first:
            left = _bracketed(joined(members), is_negated=False)  # operators apply from left to right
            members = [left._replace(is_ascii_exact=False), _same(token[0])]
        else:
            members.append(_class_member(token))
    return None


def _class_member(token: re.Match[str]) -> Spelling:
    if token["operator"]:
        return _same(re.escape(token[0]))
    if posix := token["posix"]:  # these hold only ASCII
        negation = "^" * ("^" in posix)
        return Spelling(posix, posix, f"[{negation}[{posix.replace('^', '')}]&&\\p{{ASCII}}]", "")
    return _CLASS_SPELLINGS.get(token[0]) or _escape(token)


def _bracketed(members: Spelling, is_negated: bool) -> Spelling:
    ascii, unicode, backtracking = (f"[{'^' * is_negated}{text}]" for text in members[:3])
    is_ascii_exact, is_exact = members.is_ascii_exact, members.is_ascii_exact and members.is_unicode_exact
    return Spelling(
        ascii if is_ascii_exact else ".", unicode if is_exact else ".", backtracking, ".", is_ascii_exact, is_exact
    )
