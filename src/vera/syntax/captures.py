"""Run a language's query over a file and sort the matches by what they mark. `queries/README.md` has the list."""

import re
from bisect import bisect_right
from collections import defaultdict
from functools import cache
from itertools import accumulate

from tree_sitter import Node, Parser, Query, QueryCursor, Range
from tree_sitter_language_pack import get_language

from vera.records import SYMBOL_KINDS
from vera.syntax.languages import FOLDER, Language, languages

Match = dict[str, list[Node]]

LEADING_CAPTURES = frozenset(
    {f"definition.{kind}" for kind in SYMBOL_KINDS}
    | {"scope", "entry", "override", "test", "decorator", "comment", "string", "code", "ignore", "call", "inject"}
    | {"import", "import.module", "import.all", "local", "field", "supertype"}
    | {"env", "sql", "sql.any", "route", "route.group"}
)
COMPANION_CAPTURES = frozenset(
    {"name", "body", "owner", "end", "module", "alias", "type", "value", "site", "path", "method", "handler"}
)
_QUOTED = re.compile(r"""[A-Za-z@$~]{0,3}#*("{3}|'{3}|["'`])(.*)\1#*""", re.DOTALL)


class Captures:
    """The matches of one file, embedded scripts included, as (pattern number, match) under each leading capture."""

    def __init__(self, source: bytes, language: Language) -> None:
        self.source = source
        self.matches: dict[str, list[tuple[int, Match]]] = defaultdict(list)
        self.settings: dict[int, dict[str, str | None]] = {}
        self.has_errors = False
        self._line_starts = list(accumulate((len(line) + 1 for line in source.split(b"\n")), initial=0))
        self._collect(language, None)
        scripts = {match["inject"][0].range: number for number, match in self.in_reverse_priority("inject")}
        for extent, number in scripts.items():
            self._collect(languages()[str(self.settings[number]["language"])], [extent])

    def nodes(self, capture: str) -> list[Node]:
        return [node for _, match in self.matches[capture] for node in match[capture]]

    def in_reverse_priority(self, capture: str) -> list[tuple[int, Match]]:
        """Later patterns first, so that earlier ones overwrite them in a dictionary."""
        return sorted(self.matches[capture], key=lambda numbered: -numbered[0])

    def text(self, node: Node) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace")

    def value(self, match: Match, capture: str) -> str:
        """The unquoted text of a capture, or "" where the match lacks it."""
        if not (nodes := match.get(capture)):
            return ""
        text = self.text(nodes[0]).strip()
        quoted = text[-1:] in "\"'`#" and _QUOTED.fullmatch(text)
        return quoted[2] if quoted else text

    def line(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)

    def last_line(self, start: int, end: int) -> int:
        """The last line with text between two offsets: some grammars end a node after its trailing blank lines."""
        while end > start + 1 and self.source[end - 1] in b" \t\n":
            end -= 1
        return self.line(max(start, end - 1))

    def starts_line(self, offset: int) -> bool:
        return not self.source[self._line_starts[self.line(offset) - 1] : offset].strip()

    def _collect(self, language: Language, ranges: list[Range] | None) -> None:
        query = compiled_query(language.name)
        tree = Parser(get_language(language.grammar), included_ranges=ranges).parse(self.source)  # type: ignore[arg-type]
        self.has_errors |= tree.root_node.has_error
        first = len(self.settings)
        self.settings |= enumerate(_pattern_settings(language.name), first)
        matches = self.matches
        for number, match in QueryCursor(query).matches(tree.root_node):
            for capture in match:
                if capture in LEADING_CAPTURES:
                    matches[capture].append((first + number, match))


def query_source(language: Language) -> str:
    return "\n".join((FOLDER / "queries" / f"{name}.scm").read_text(encoding="utf-8") for name in language.queries)


@cache
def compiled_query(name: str) -> Query:
    language = languages()[name]
    return Query(get_language(language.grammar), query_source(language))  # type: ignore[arg-type]


@cache
def _pattern_settings(name: str) -> list[dict[str, str | None]]:
    query = compiled_query(name)
    return [query.pattern_settings(number) for number in range(query.pattern_count)]
