"""Run a language's query over a file and sort the matches by what they mark. `queries/README.md` has the list."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from io import BytesIO
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple, cast

from tree_sitter import Node, Parser, QueryCursor, Range
from tree_sitter_language_pack import get_language

from vera.records import SYMBOL_KINDS
from vera.syntax import frameworks
from vera.syntax.embedded import SPACES, parsed_text
from vera.syntax.languages import Language, languages
from vera.syntax.query_files import QueryPart, query_parts
from vera.syntax.spelling import spelled

Match = dict[str, list[Node]]

LEADING_CAPTURES = frozenset(
    {f"definition.{kind}" for kind in SYMBOL_KINDS}
    | {"scope", "entry", "override", "callback", "test", "decorator", "modifier"}
    | {"comment", "string", "code", "ignore", "call", "inject"}
    | {"import", "import.module", "import.all", "local", "locals", "outer"}
    | {"field", "field.assigned", "supertype", "package"}
    | frameworks.LEADING_CAPTURES
)
COMPANION_CAPTURES = frozenset(
    {"name", "body", "owner", "end", "module", "alias", "type", "value", "site"} | frameworks.COMPANION_CAPTURES
)
MAX_INJECTION_DEPTH = 4
MAX_HEREDOC_BYTES = 20_000
MAX_SEPARATE_LINES = 200
MAX_GAP_BYTES = 1000
MAX_TYPE_LENGTH = 100
_QUOTED = re.compile(r"""R"(\w*)\((.*)\)\1"|[A-Za-z@$~]{0,3}#*("{3}|'{3}|["'`])(.*)\3#*|:(\w+[?!]?)""", re.DOTALL)
_HEREDOC_OPENER = re.compile(r"""<<[<~-]?["']?(\w+)""")
_INDENT = re.compile(rb"[ \t]*")


class Captures:
    """The matches of one file, embedded scripts included, as (pattern number, match) under each leading capture."""

    def __init__(self, source: bytes, language: Language) -> None:
        self.source = source
        self.language = language
        self.matches: dict[str, list[tuple[int, Match]]] = defaultdict(list)
        self.settings: list[dict[str, str | None]] = []
        self._first_patterns: dict[QueryPart, int] = {}
        self._line_starts = list(accumulate(map(len, BytesIO(source + b"\n")), initial=0))
        self._parsed_text, self.markup = parsed_text(source, language)
        if language.joined:
            self._parsed_text = re.sub(language.joined.encode(), _as_one_line, self._parsed_text)
        self.roots: list[Node] = []  # the file's, then those of the code in other languages that it holds
        self.has_errors = self._collect(language, None)
        self._collect_injections(language)
        self.has_errors &= not language.fragments

    def nodes(self, capture: str) -> list[Node]:
        return [node for _, match in self.matches[capture] for node in match[capture]]

    def in_reverse_priority(self, *captures: str) -> list[tuple[int, Match]]:
        """Later patterns first, so that earlier ones overwrite them in a dictionary."""
        return sorted((each for name in captures for each in self.matches[name]), key=itemgetter(0), reverse=True)

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def value(self, match: Match, capture: str) -> str:
        """The unquoted text of a capture, or "" where the match lacks it."""
        return self.unquoted(nodes[0]) if (nodes := match.get(capture)) else ""

    def spelled(self, number: int, match: Match, capture: str) -> str:
        """Its value by the template that the pattern sets under the capture's name."""
        return spelled(self.value(match, capture), self.settings[number].get(capture))

    def stated_type(self, number: int, match: Match) -> str:
        """The members of a type that is written out between braces are fields of their own."""
        if "type" not in match:
            return ""
        head, brace, rest = self.spelled(number, match, "type").partition("{")
        return (f"{head}{{}}{rest.rpartition('}')[2]}" if brace else head)[:MAX_TYPE_LENGTH]

    def is_markup(self, offset: int) -> bool:
        return bisect_right(self.markup, offset) % 2 == 1

    def unquoted(self, node: Node) -> str:
        text = self.text(node).strip()
        if text.isidentifier():
            return text
        if opener := _HEREDOC_OPENER.match(text):
            following = self.source[node.start_byte : node.start_byte + MAX_HEREDOC_BYTES].decode(errors="replace")
            return re.split(rf"\n[ \t]*{opener[1]}\b", following, maxsplit=1)[0].partition("\n")[2]
        quoted = _QUOTED.fullmatch(text)
        return quoted[quoted.lastindex or 0] if quoted else text

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def line_opening(self, offset: int) -> int:
        """Where the text of an offset's line starts, after its indent."""
        indent = _INDENT.match(self.source, self._line_starts[self.line(offset) - 1])
        return indent.end() if indent else offset

    def last_line(self, start: int, end: int) -> int:
        """The last line with text between two offsets: some grammars end a node after its trailing blank lines."""
        while end > start + 1 and self.source[end - 1] in b" \t\n":
            end -= 1
        return self.line(max(start, end - 1))

    def _collect_injections(self, host: Language) -> None:
        seen: set[tuple[int, int]] = set()
        for _ in range(MAX_INJECTION_DEPTH):
            found = {
                (node.start_byte, node.end_byte): (node, number)
                for number, match in self.in_reverse_priority("inject")
                for node in match["inject"]
            }
            for span in sorted(found.keys() - seen):
                node, number = found[span]
                guest = languages()[str(self.settings[number]["language"])]
                has_errors = self._collect(guest, [node.range])
                # Template expressions and macro bodies need not be whole programs.
                self.has_errors |= has_errors and guest is not host and "fragment" not in self.settings[number]
            seen.update(found)

    def _collect(self, language: Language, ranges: list[Range] | None) -> bool:
        """Add the matches in some ranges of the file, and say whether those have syntax errors."""
        parser = Parser(get_language(language.grammar), included_ranges=ranges)  # type: ignore[arg-type]
        root = parser.parse(self._parsed_text).root_node
        self.roots.append(root)
        earlier_comments = len(self.matches["comment"])
        root_for_sites = None
        for part in query_parts(language.name):
            if part.trigger and not part.trigger.search(self.source, *(root.byte_range if ranges else ())):
                continue
            if part.finds_sites and not root_for_sites:
                comments = [
                    node for _, match in self.matches["comment"][earlier_comments:] for node in match["comment"]
                ]
                text = _without_comments_among_arguments(self._parsed_text, comments)
                root_for_sites = root if text == self._parsed_text else parser.parse(text).root_node
            self._run(part, root_for_sites if root_for_sites and part.finds_sites else root)
        return root.has_error

    def _run(self, part: QueryPart, root: Node) -> None:
        if part not in self._first_patterns:
            self._first_patterns[part] = len(self.settings)
            self.settings += part.settings
        first, matches = self._first_patterns[part], self.matches
        found = QueryCursor(part.query).matches(root)
        if part.scans:
            found = [(number, each) for number, match in found for each in self._scanned(first + number, match)]
        for number, match in found:
            for capture in match:
                if capture in LEADING_CAPTURES:
                    matches[capture].append((first + number, match))

    def _scanned(self, number: int, match: Match) -> Iterator[Match]:
        """The match itself, or one for each hit of its pattern's `scan` regex, whose groups are captures."""
        if not (pattern := self.settings[number].get("scan")):
            yield match
            return
        span = match["_text"][0].byte_range if "_text" in match else (0, len(self.source))
        for hit in re.compile(pattern.encode()).finditer(self.source, *span):
            groups = (name for name, text in hit.groupdict().items() if text)
            yield match | {name.replace("_", "."): [cast(Node, _Span(*hit.span(name)))] for name in groups}


def _as_one_line(lines: re.Match[bytes]) -> bytes:
    return lines[0][:1] + lines[0][1:].replace(b"\n", b" ") if lines[0].count(b"\n") > MAX_SEPARATE_LINES else lines[0]


def _without_comments_among_arguments(source: bytes, comments: list[Node]) -> bytes:
    """A pattern finds an argument by its position, and would count a comment as one."""
    text = bytearray(source)
    for comment in comments:
        start, end = comment.byte_range
        if text[max(0, start - MAX_GAP_BYTES) : start].rstrip().endswith((b"(", b",")):
            parent = comment.parent
            if parent and source.startswith(b"(", parent.start_byte):
                text[start:end] = source[start:end].translate(SPACES)
    return bytes(text)


class _Span(NamedTuple):
    """Stands in for a node where the grammar has none."""

    start_byte: int
    end_byte: int
    parent: None = None

    @property
    def byte_range(self) -> tuple[int, int]:
        return self.start_byte, self.end_byte
