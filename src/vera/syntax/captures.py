"""Run a language's query over a file and sort the matches by what they mark. `queries/README.md` has the list."""

import re
from bisect import bisect_right
from collections import defaultdict
from io import BytesIO
from itertools import accumulate
from operator import itemgetter

from tree_sitter import Node, Parser, Range
from tree_sitter_language_pack import get_language

from vera.records import SYMBOL_KINDS, Injection
from vera.syntax.embedded import parsed_text
from vera.syntax.languages import Language, languages
from vera.syntax.query_files import Match, QueryPart, query_parts
from vera.syntax.spelling import spelled

LEADING_CAPTURES = frozenset(
    {f"definition.{kind}" for kind in SYMBOL_KINDS}
    | {"scope", "entry", "override", "callback", "function", "test", "decorator", "modifier"}
    | {"comment", "string", "code", "ignore", "call", "inject"}
    | {"import", "import.module", "import.all", "local"}
    | {"field", "field.assigned", "supertype", "package"}
)
COMPANION_CAPTURES = frozenset({"name", "body", "owner", "end", "module", "alias", "type", "site"})
MAX_INJECTION_DEPTH = 4
_QUOTED = re.compile(r"""R"(\w*)\((.*)\)\1"|[A-Za-z@$~]{0,3}#*("{3}|'{3}|["'`])(.*)\3#*|:(\w+[?!]?)""", re.DOTALL)
_INDENT = re.compile(rb"[ \t]*")


class Captures:
    """The matches of one file, embedded scripts included, as (pattern number, match) under each leading capture."""

    def __init__(self, source: bytes, language: Language, *, joins_comments: bool = False) -> None:
        self.source = source
        self.language = language
        self.matches: dict[str, list[tuple[int, Match]]] = defaultdict(list)
        self.settings: list[dict[str, str | None]] = []
        self._first_patterns: dict[QueryPart, int] = {}
        self._line_starts = list(accumulate(map(len, BytesIO(source + b"\n")), initial=0))
        self._parsed_text, self.markup = parsed_text(source, language)
        if joins_comments and language.line_comment:
            run = rf"\n[ \t]*+{language.line_comment}.*+(?:\n[ \t]*+{language.line_comment}.*+)++".encode()
            self._parsed_text = re.sub(run, lambda lines: b"\n" + lines[0][1:].replace(b"\n", b" "), self._parsed_text)
        self._nodes: dict[str, list[Node]] = {}
        self.injections: list[Injection] = []
        self.may_mark: set[str] = set()  # the kinds of framework queries that its text sets off
        self.roots: list[Node] = []  # the file's, then those of the code in other languages that it holds
        self.has_errors = self._collect(language, None)
        self._collect_injections(language)
        self.has_errors &= not language.fragments

    def nodes(self, capture: str) -> list[Node]:
        if capture not in self._nodes:
            self._nodes[capture] = [node for _, match in self.matches[capture] for node in match[capture]]
        return self._nodes[capture]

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

    def is_markup(self, offset: int) -> bool:
        return bisect_right(self.markup, offset) % 2 == 1

    def unquoted(self, node: Node) -> str:
        text = self.text(node).strip()
        if text.isidentifier():
            return text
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
                self.injections.append(Injection(*span, guest.name))
                # Template expressions and macro bodies need not be whole programs.
                self.has_errors |= has_errors and guest is not host and "fragment" not in self.settings[number]
            seen.update(found)

    def _collect(self, language: Language, ranges: list[Range] | None) -> bool:
        """Add the matches in some ranges of the file, and say whether those have syntax errors."""
        parser = Parser(get_language(language.grammar), included_ranges=ranges)  # type: ignore[arg-type]
        root = parser.parse(self._parsed_text).root_node
        self.roots.append(root)
        span = root.byte_range if ranges else (0, len(self.source))
        for part in query_parts(language.name):
            if part.is_set_off(self.source, *span):
                self._run(part, root)
        for part in query_parts(language.name, "frameworks"):
            if not part.finds <= self.may_mark and part.is_set_off(self.source, *span):
                self.may_mark |= part.finds
        return root.has_error

    def _run(self, part: QueryPart, root: Node) -> None:
        if part not in self._first_patterns:
            self._first_patterns[part] = len(self.settings)
            self.settings += part.settings
        first, matches = self._first_patterns[part], self.matches
        for number, match in part.matches(root, self.source):
            for capture in match:
                if capture in LEADING_CAPTURES:
                    matches[capture].append((first + number, match))
