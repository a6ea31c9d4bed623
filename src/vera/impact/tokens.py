"""Code as tokens, without what only a comment or a formatter would change."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from vera.records import Parsed
from vera.syntax.languages import Language

# Where indentation is syntax.
OFFSIDE_FAMILIES = frozenset({"python", "haskell", "elm", "fsharp", "yaml"})
OPENERS, CLOSERS = (b"(", b"[", b"{"), (b")", b"]", b"}")
INDENT = b"\0"

_TOKEN = re.compile(rb"[\w$\x80-\xff]+|=>|[^\s\\]|\\(?=.)")
_NAME = re.compile(rb"[\w$\x80-\xff]")
_QUOTED = re.compile(rb"""\w{0,3}["'`]|<<|.*["'`]\Z""", re.DOTALL)
_SINGLE_QUOTE = re.compile(rb"\A(\w{0,3})'|'\Z")
_ESCAPE_OF_A_QUOTE = re.compile(rb"""\\(?=['"].)""")
_BEFORE_A_WHOLE_VALUE = frozenset({b"=", b"=>", b"return", b"if", b"elif", b"while", b"assert", b"import", b"in"})
_AFTER_A_WHOLE_VALUE = frozenset({b";", b":", b",", *CLOSERS})


class Token(NamedTuple):
    line: int
    text: bytes


def tokens_of(source: bytes, parsed: Parsed, language: Language) -> list[Token]:
    source = _without_comments(source, parsed.comments)
    tokens = list(_split(source, parsed))
    if language.family in OFFSIDE_FAMILIES:
        tokens = list(_with_indents(tokens, source.split(b"\n")))
    optional = set(_optional(tokens))
    return [token for position, token in enumerate(tokens) if position not in optional]


def is_name(text: bytes) -> bool:
    return bool(_NAME.match(text))


def _without_comments(source: bytes, comments: list[tuple[int, int]]) -> bytes:
    blanked = bytearray(source)
    for start, end in comments:
        blanked[start:end] = re.sub(rb"[^\n]", b" ", source[start:end])
    return bytes(blanked)


def _split(source: bytes, parsed: Parsed) -> Iterator[Token]:
    """A string is one token, since its spaces count. Markup is words."""
    comment_starts = {start for start, _ in parsed.comments}
    boundaries = [0, *parsed.names.inert, len(source)]
    line = 1
    for number, (start, end) in enumerate(pairwise(boundaries)):
        text = source[start:end]
        is_inert = number % 2 == 1 and start not in comment_starts and parsed.names.inert != [0, len(source)]
        if is_inert and (b"\n" not in text or _QUOTED.match(text)):
            yield Token(line, _in_double_quotes(text))
        else:
            for offset, part in enumerate(text.split(b"\n")):
                yield from (Token(line + offset, each) for each in _TOKEN.findall(part))
        line += text.count(b"\n")


def _in_double_quotes(string: bytes) -> bytes:
    return _SINGLE_QUOTE.sub(rb'\1"', _ESCAPE_OF_A_QUOTE.sub(b"", string))


def _with_indents(tokens: list[Token], lines: list[bytes]) -> Iterator[Token]:
    """Each statement starts with its level of nesting."""
    widths, depth, last_line = [0], 0, 0
    for token in tokens:
        if token.line > last_line and depth <= 0 and not (last_line and lines[token.line - 2].endswith(b"\\")):
            text = lines[token.line - 1]
            width = len(text) - len(text.lstrip())
            widths = [each for each in widths if each < width] + [width]
            yield Token(token.line, INDENT * len(widths))
        depth += (token.text in OPENERS) - (token.text in CLOSERS)
        last_line = token.line + token.text.count(b"\n")
        yield token


def _optional(tokens: list[Token]) -> Iterator[int]:
    """The positions of trailing commas, closing semicolons and parentheses around a whole value."""
    texts = [*(token.text for token in tokens), b";"]
    opened: list[list[int]] = []  # the position of each open bracket, and those of its commas
    for position, text in enumerate(texts[:-1]):
        if text in OPENERS:
            opened.append([position])
        elif text == b"," and opened:
            opened[-1].append(position)
        elif text == b";":
            is_last = position + 1 == len(tokens) or tokens[position + 1].line > tokens[position].line
            if is_last or texts[position + 1] == b"}":
                yield position
        elif text in CLOSERS and opened:
            start, *commas = opened.pop()
            before, after = texts[start - 1], texts[position + 1]
            is_call = before in CLOSERS or (is_name(before) and before not in _BEFORE_A_WHOLE_VALUE)
            is_tuple_of_one = text == b")" and len(commas) == 1 and not is_call and before != b"import"
            if commas and commas[-1] == position - 1 and not is_tuple_of_one:
                yield position - 1
            if text == b")" and position > start + 1:
                is_over = after in _AFTER_A_WHOLE_VALUE or after.startswith(INDENT) or is_name(after)
                is_lone_parameter = position == start + 2 and after == b"=>"
                if is_lone_parameter or (before in _BEFORE_A_WHOLE_VALUE and is_over):
                    yield from (start, position)
