"""The code inside a template or a notebook, as a text that the host's grammar can parse and that keeps every offset."""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from vera.syntax.languages import Language, languages

if TYPE_CHECKING:
    import regex

SPACES = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))
# A bracket that is never closed reaches to the end, so that no search starts over.
_BRACKETS = r"""(?(DEFINE)
    (?P<quoted>"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')
    (?P<parentheses>\((?:[^()"']++|(?&quoted)|["']|(?&parentheses))*+(?:\)|\Z))
    (?P<braces>\{(?:[^{}"']++|(?&quoted)|["']|(?&braces))*+(?:\}|\Z)))"""
_JSON_TOKEN = re.compile(rb'("(?:[^"\\]++|\\.)*+")(\s*:)?|[{}]')
_LINE_OF_A_STRING = re.compile(rb"((?:[^\\]++|\\[^n])++)|\\n")
_ESCAPES = re.compile(rb'(?:\\")++|\\.')
_TIMED = re.compile(rb"%(?:time|timeit|prun)(?: -\w ?\d*)* +")
_CELL_DEPTH = 2
MAX_SEPARATE_LINES = 200


class Piece(NamedTuple):
    start: int
    end: int
    before: str = ""  # what the parser sees in place of the text just before it
    after: str = ""


def parsed_text(source: bytes, language: Language) -> tuple[bytes, list[int]]:
    """What the grammar sees of a file, and the start, end, start, end... of the markup around its code."""
    text, markup = source, []
    if language.embedded or language.notebook:
        text, spans = _embedded_code(source, language)
        markup = [0, *(offset for span in spans for offset in span), len(source)]
    for pattern in language.blank:
        text = re.sub(pattern.encode(), lambda found: found[0].translate(SPACES), text, flags=re.MULTILINE)
    return re.sub(language.joined.encode(), _as_one_line, text) if language.joined else text, markup


def _as_one_line(lines: re.Match[bytes]) -> bytes:
    return lines[0][:1] + lines[0][1:].replace(b"\n", b" ") if lines[0].count(b"\n") > MAX_SEPARATE_LINES else lines[0]


def _embedded_code(source: bytes, language: Language) -> tuple[bytes, list[tuple[int, int]]]:
    """The text to parse, and the spans of it that are the file's own."""
    pieces = list(_cell_lines(source) if language.notebook else _pieces(source, language))
    text = bytearray(source.translate(SPACES))
    for start, end, before, after in pieces:
        text[end : end + len(after)] = after.encode()
        text[max(0, start - len(before)) : start] = before.encode()[:start]
    for start, end, _, _ in pieces:
        text[start:end] = _ESCAPES.sub(_unescaped, source[start:end]) if language.notebook else source[start:end]
    text[: len(language.prelude)] = language.prelude.encode()
    return bytes(text[: len(source)]), [piece[:2] for piece in pieces]


def _pieces(source: bytes, language: Language) -> Iterator[Piece]:
    for found in _pattern(language.name).finditer(source):
        rule = next(rule for number, rule in enumerate(language.embedded) if found.start(f"rule{number}") >= 0)
        for start, end in found.spans("code"):
            if start < end:
                yield Piece(start, end, rule.get("before", ""), rule.get("after", ";"))


@cache
def _pattern(name: str) -> "regex.Pattern[bytes]":
    import regex

    rules = (f"(?P<rule{number}>{rule['find']})" for number, rule in enumerate(languages()[name].embedded))
    return regex.compile(f"(?x:{_BRACKETS})(?:{'|'.join(rules)})".encode(), regex.MULTILINE | regex.DOTALL)


def _cell_lines(source: bytes) -> Iterator[Piece]:
    """A JSON parser would not say where the lines are. A cell's keys may come in any order."""
    depth, key, is_code = 0, b"", False
    strings: list[tuple[int, int]] = []
    for token in _JSON_TOKEN.finditer(source):
        if not token[1]:
            if token[0] == b"}" and depth == _CELL_DEPTH:
                yield from _lines(source, strings) if is_code else ()
                strings, is_code = [], False
            depth += 1 if token[0] == b"{" else -1
        elif depth == _CELL_DEPTH and token[2]:
            key = token[1]
        elif depth == _CELL_DEPTH and key == b'"cell_type"':
            is_code = token[1] == b'"code"'
        elif depth == _CELL_DEPTH and key == b'"source"':
            strings.append((token.start() + 1, token.end() - 1))


def _lines(source: bytes, strings: list[tuple[int, int]]) -> Iterator[Piece]:
    """Without the kernel's own commands, which start with `%` or `!`."""
    if strings and source.startswith((b"%%bash", b"%%sh", b"%%sql", b"%%html", b"%%writefile"), strings[0][0]):
        return
    for span in strings:
        for line in _LINE_OF_A_STRING.finditer(source, *span):
            if timed := _TIMED.match(source, *line.span()):
                yield Piece(timed.end(), line.end(), before="\n", after="\n")
            elif line[1] and not line[1].lstrip().startswith((b"%", b"!")):
                yield Piece(*line.span(), before="\n", after="\n")


def _unescaped(escapes: re.Match[bytes]) -> bytes:
    return (b'"' * escapes[0].count(b'"')).ljust(len(escapes[0]))
