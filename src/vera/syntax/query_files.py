"""A language's query files, cut into parts that are compiled when a file first needs them."""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple, cast

import re2
from tree_sitter import Node, Query, QueryCursor
from tree_sitter_language_pack import get_language

from vera.syntax.languages import FOLDER, languages

Match = dict[str, list[Node]]

_HEADING = re.compile(r"^;; only if (.+)\n", re.MULTILINE)
_SQL_OPENING = (
    r"""(?:["'`](?:\s|\(|\\n?)*(?:--\s|/\*\s|(?:BEGIN|COMMIT|ROLLBACK|SAVEPOINT|VACUUM|ANALYZE|EXPLAIN|GRANT|REVOKE"""
    r"|CALL|EXEC|SHOW|LOCK|COPY)\b|(?i:(?:select|update|create|drop|alter|pragma|truncate)\s|delete\s+from"
    r"|(?:insert|replace|merge|upsert)\s+[io]|with\s[\w\s(),]+as\s*\()))"
)

_SQL = re2.compile(rf"{_SQL_OPENING}|<<[<~-]?\W?SQL".encode())


def holds_sql(source: bytes) -> bool:
    return bool(_SQL.search(source))


class _Span(NamedTuple):
    """Stands in for a node where the grammar has none."""

    start_byte: int
    end_byte: int
    parent: None = None

    @property
    def byte_range(self) -> tuple[int, int]:
        return self.start_byte, self.end_byte


class QueryPart:
    """Patterns that run together: on every file, or on those where a trigger matches."""

    def __init__(self, grammar: str, trigger: str, source: str) -> None:
        self._grammar = grammar
        self._trigger = re2.compile(trigger.replace("<sql>", _SQL_OPENING).encode()) if trigger else None
        self.source = source
        self.finds = {kind for kind in ("route", "env", "sql") if f"@{kind}" in source or f"<{kind}>" in source}

    def is_set_off(self, source: bytes, start: int, end: int) -> bool:
        return not self._trigger or bool(self._trigger.search(source, start, end))

    def matches(self, root: Node, source: bytes) -> list[tuple[int, Match]]:
        """Each with its pattern's number."""
        found = QueryCursor(self.query).matches(root)
        if "#set! scan" in self.source:
            return [(number, each) for number, match in found for each in self._scanned(number, match, source)]
        return found

    def _scanned(self, number: int, match: Match, source: bytes) -> Iterator[Match]:
        """The match itself, or one for each hit of its pattern's `scan` regex, whose groups are captures."""
        if not (pattern := self.settings[number].get("scan")):
            yield match
            return
        span = match["_text"][0].byte_range if "_text" in match else (0, len(source))
        for hit in re.compile(pattern.encode()).finditer(source, *span):
            groups = (name for name, text in hit.groupdict().items() if text)
            yield match | {name.replace("_", "."): [cast(Node, _Span(*hit.span(name)))] for name in groups}

    @cached_property
    def query(self) -> Query:
        return Query(get_language(self._grammar), self.source)  # type: ignore[arg-type]

    @cached_property
    def settings(self) -> list[dict[str, str | None]]:
        return [self.query.pattern_settings(number) for number in range(self.query.pattern_count)]


# A template and its host language compile their common parts once.
_shared_part = cache(QueryPart)


@cache
def query_parts(name: str, folder: str = "queries") -> list[QueryPart]:
    language, by_trigger = languages()[name], dict[str, str]()
    for path in (FOLDER / folder / f"{file}.scm" for file in language.queries):
        if folder == "frameworks" and not path.exists():
            continue
        pieces = ["", *_HEADING.split(path.read_text(encoding="utf-8"))]
        for trigger, source in zip(pieces[::2], pieces[1::2], strict=True):
            if "@" in source:
                by_trigger[trigger] = f"{by_trigger.get(trigger, '')}\n{source}"
    return [_shared_part(language.grammar, *part) for part in by_trigger.items()]
