"""Expressions as text. Strings, brackets, calls and keyword arguments look alike in the languages of web servers."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from vera.references.frameworks.rows import rules
from vera.references.resolve.code import Code
from vera.syntax.languages import languages

MAX_STATEMENT_BYTES = 200_000
_INTERPOLATION = rb"[$#]\{(?:[^{}]|\{[^{}]*+\})*+\}"
_STRING = (
    rb'(?:"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\'|"(?:\\.|%b|[^"\\\n])*+"|\'(?:\\.|[^\'\\\n])*+\'|`(?:\\.|%b|[^`\\])*+`)'
    % (_INTERPOLATION, _INTERPOLATION)
)
_TOKEN = (
    rb"[ \t]*+(?:(?P<comment>%b)|(?P<string>[a-zA-Z$@]{0,2}%b)|(?P<open>(?:%%[wi])?[(\[{])|(?P<close>[)\]}])"
    rb"|(?P<word>[$@\\]?[\w$\x80-\xff][\w$\\\x80-\xff]*+%b)(?:!(?=[(\[])|(?:::)?<[^()=\n]{1,200}>(?=\())?"
    rb"|(?P<newline>\n)|(?P<sign>=>|::|\??->|[?!&]\.|<>|\.\.\.?|\|\||&&|\?\?|[=!]==?|:=|\S))"
)
_MEMBER_SIGNS = frozenset({".", "::", "->", "?->", "?.", "!.", "&."})
_NEUTRAL_OPENERS = frozenset({"new", "await", "&", "*", "...", "::"})
_LIST_OPENING = re.compile(
    r"(?:|array|\w+Of|(?:List|Set)\.of|new ?\w*\[\] ?"
    r"|(?:\[\]|map\[\w+\])\*?[\w.]+|&?[\w.]+(?=\{))(?:%[wi])?[(\[{]|[\w:]+!\["
)
_CONTINUING = frozenset({"+", ".", "->", "?.", "||", "??", "<>", "?", ":"})
_ENDING_WORDS = frozenset({"do", "as", "satisfies"})

_CALLS: WeakKeyDictionary[Code, list[tuple[int, str]]] = WeakKeyDictionary()


class Token(NamedTuple):
    kind: str  # "string", "group" (brackets with all they hold), "word", "sign", "newline" or "close"
    start: int
    end: int
    text: str  # of a group, its opening


class Step(NamedTuple):
    """One name of a chain such as `a.b(c).d`."""

    name: str
    start: int
    end: int
    arguments: "Expression | None"


class Expression:
    """`bindings` holds the arguments of the call that is being followed, by their parameters' names."""

    def __init__(self, code: Code, start: int, end: int, bindings: Mapping[str, "Expression"] | None = None) -> None:
        self.code = code
        self.start = start
        self.end = end
        self.bindings = bindings or {}

    def at(self, start: int, end: int) -> "Expression":
        return Expression(self.code, start, end, self.bindings)

    def from_tokens(self, tokens: list[Token]) -> "Expression":
        part = self.at(tokens[0].start, tokens[-1].end)
        part.tokens = tokens
        return part

    def inside(self, group: Token) -> "Expression":
        return self.at(group.start + len(group.text), group.end - 1)

    @property
    def source(self) -> str:
        return self.code.source[self.start : self.end].decode(errors="replace").strip()

    @cached_property
    def tokens(self) -> list[Token]:
        return [each for each in _tokens(self.code, self.start, self.end) if each.kind != "newline"]

    def split(self, *signs: str) -> list["Expression"]:
        pieces: list[list[Token]] = [[]]
        for token in self.tokens:
            if token.kind == "sign" and token.text in signs:
                pieces.append([])
            else:
                pieces[-1].append(token)
        return [self.from_tokens(piece) for piece in pieces if piece]

    def items(self) -> list["Expression"] | None:
        """Those of a list or an object that is written out."""
        if not self.tokens or (last := self.tokens[-1]).kind != "group":
            return None
        maker = self.code.source[self.tokens[0].start : last.start].decode(errors="replace")
        if not _LIST_OPENING.fullmatch(maker + last.text) and not maker.startswith("[]struct"):
            return None
        inner = self.inside(last)
        if last.text.startswith("%"):
            words = re.compile(rb"\S+").finditer(self.code.source, inner.start, inner.end)
            return [
                self.from_tokens([Token("string", *word.span(), word[0].decode(errors="replace"))]) for word in words
            ]
        return inner.split(",")

    def pair(self) -> tuple[str, "Expression"] | None:
        """Of `key=value`, `key: value` or `key => value`."""
        tokens = self.tokens[1:] if self.tokens and self.tokens[0].text == ":" else self.tokens
        if len(tokens) < 3 or tokens[0].kind not in ("word", "string") or tokens[1].text not in ("=", ":", "=>"):
            return None
        is_lambda = tokens[1].text == "=>" and tokens[0].kind == "word" and tokens is self.tokens
        return None if is_lambda else (tokens[0].text.strip("\"'"), self.from_tokens(tokens[2:]))

    @cached_property
    def chain(self) -> list[Step]:
        """Empty where the expression is anything more than names and calls."""
        steps: list[Step] = []
        expects_name = True
        for token in self.tokens:
            if expects_name and not steps and token.text in _NEUTRAL_OPENERS:
                continue
            if expects_name and (token.kind == "word" or (token.kind == "string" and not steps)):
                steps.append(Step(token.text, token.start, token.end, None))
                expects_name = False
            elif not expects_name and token.kind == "group" and token.text in "({":
                steps[-1] = steps[-1]._replace(end=token.end, arguments=steps[-1].arguments or self.inside(token))
            elif not expects_name and token.kind == "sign" and token.text in _MEMBER_SIGNS:
                expects_name = True
            else:
                return []
        return steps

    def calls_after(self) -> list[Step]:
        """Those chained to its end, as `.name("home")` is."""
        steps: list[Step] = []
        tokens = (each for each in _tokens(self.code, self.end, len(self.code.source)) if each.kind != "newline")
        for sign, word, group in zip(tokens, tokens, tokens, strict=False):
            if sign.text not in _MEMBER_SIGNS or word.kind != "word" or group.text != "(":
                break
            steps.append(Step(word.text, word.start, group.end, self.inside(group)))
        return steps

    def statement_from(self, start: int, *, past_commas: bool = False) -> "Expression":
        """What follows an offset, up to the end of its statement."""
        tokens: list[Token] = []
        is_new_line = False
        for token in _tokens(self.code, start, start + MAX_STATEMENT_BYTES):
            if token.kind == "newline":
                is_new_line = bool(tokens) and (tokens[-1].kind != "sign" or tokens[-1].text in "!?>/")
                continue
            is_separator = token.text == ";" or (token.text == "," and not past_commas)
            is_keyword = token.text in _ENDING_WORDS and bool(tokens) and tokens[-1].kind != "sign"
            if token.kind == "close" or is_separator or is_keyword or (is_new_line and token.text not in _CONTINUING):
                break
            tokens.append(token)
            is_new_line = False
        return self.from_tokens(tokens) if tokens else self.at(start, start)

    def call_at(self, offset: int) -> Step | None:
        """The call whose name starts at an offset. Some languages need no parentheses."""
        tokens = _tokens(self.code, offset, offset + MAX_STATEMENT_BYTES)
        name, following = next(tokens, None), next(tokens, None)
        if name is None or following is None:
            return None
        has_type_arguments = following.text == "[" and self.code.language.embedding
        if (following.text == "!" or has_type_arguments) and following.start == name.end:
            following = next(tokens, following)
        if following.text == "(":
            return Step(name.text, offset, following.end, self.inside(following))
        if following.start == name.end or not (following.kind in ("string", "word") or following.text == ":"):
            return None
        arguments = self.statement_from(following.start, past_commas=True)
        return Step(name.text, offset, arguments.end, arguments)


def calls_between(code: Code, start: int, end: int) -> list[tuple[int, str]]:
    """The offset and the name of each, in order."""
    if (calls := _CALLS.get(code)) is None:
        calls = _CALLS[code] = sorted((at, name) for name, offsets in code.names.calls.items() for at in offsets)
    return calls[bisect_left(calls, (start,)) : bisect_left(calls, (end,))]


def whole_file(code: Code) -> Expression:
    return Expression(code, 0, len(code.source))


def bare(word: str, code: Code) -> str:
    """Without a sigil or a namespace."""
    sigils = "@" if "$" in code.language.word_characters else "@$"
    return word.rpartition("\\")[2].lstrip(sigils)


def options_in(literal: Expression) -> dict[str, Expression]:
    """The entries of an object. A key without a value stands for the variable of its name."""
    found = {}
    for item in literal.items() or ():
        if pair := item.pair():
            found[pair[0]] = pair[1]
        elif len(item.tokens) == 1 and item.tokens[0].kind == "word" and literal.tokens[-1].text == "{":
            found[item.source] = item
    return found


def destructured(pattern: Expression, value: Expression) -> dict[str, Expression]:
    """The parts of a value, by the names that `a`, `a, b`, `[a, b]` or `{ a, b: c }` gives them."""
    if not pattern.tokens:
        return {}
    first = pattern.tokens[0]
    if first.text == "{":
        entries, items = options_in(value), pattern.inside(first).split(",")
        names = {each.tokens[0].text: (each.split("=") or [each])[0].tokens[-1].text for each in items}
        return {name: entries[key] for key, name in names.items() if key in entries}
    patterns = (pattern.inside(first) if first.kind == "group" else pattern).split(",")
    if len(patterns) == 1 and first.kind != "group":
        return {bare(pattern.split(":")[0].tokens[-1].text if first.kind == "word" else "", pattern.code): value}
    parts = [value.from_tokens(value.tokens[:1]), pair[1]] if (pair := value.pair()) else value.items() or []
    return {name: part for each in zip(patterns, parts, strict=False) for name, part in destructured(*each).items()}


def _tokens(code: Code, start: int, end: int) -> Iterator[Token]:
    token_pattern, bracket_pattern = _patterns(code.language.name)
    source = code.source
    while start < end and (found := token_pattern.match(source, start, end)):
        kind, start = found.lastgroup or "", found.end()
        text = found[kind].decode(errors="replace")
        if kind == "open":
            start = _closing(bracket_pattern, source, start, end)
            yield Token("group", found.start(kind), start, text)
        elif kind != "comment":
            yield Token(kind, found.start(kind), start, text)


def _closing(brackets: re.Pattern[bytes], source: bytes, start: int, end: int) -> int:
    depth = 1
    for found in brackets.finditer(source, start, end):
        depth += (found.lastgroup == "open") - (found.lastgroup == "close")
        if not depth:
            return found.end()
    return min(end, len(source))


@cache
def _patterns(language: str) -> tuple[re.Pattern[bytes], re.Pattern[bytes]]:
    comment = rb"#.*" if language in rules().hash_comments else rb"//.*|/\*(?s:.*?)\*/"
    ending = rb"(?:[?!](?!=))?" if "?" in languages()[language].word_characters else b""
    brackets = rb"(?P<open>[(\[{])|(?P<close>[)\]}])|%b|%b" % (_STRING, comment)
    return re.compile(_TOKEN % (comment, _STRING, ending)), re.compile(brackets)
