"""A language's query files, cut into parts that are compiled when a file first needs them."""

import re
from functools import cache, cached_property

import re2
from tree_sitter import Query
from tree_sitter_language_pack import get_language

from vera.syntax.languages import FOLDER, languages

_HEADING = re.compile(r"^;; only if (.+)\n", re.MULTILINE)
_SITE_CAPTURE = re.compile(r"@(?:env|sql|route)\b")
_SQL_OPENING = (
    r"""(?:["'`](?:\s|\(|\\n?)*(?:--\s|/\*\s|(?:BEGIN|COMMIT|ROLLBACK|SAVEPOINT|VACUUM|ANALYZE|EXPLAIN|GRANT|REVOKE"""
    r"|CALL|EXEC|SHOW|LOCK|COPY)\b|(?i:(?:select|update|create|drop|alter|pragma|truncate)\s|delete\s+from"
    r"|(?:insert|replace|merge|upsert)\s+[io]|with\s[\w\s(),]+as\s*\()))"
)


class QueryPart:
    """Patterns that run together: on every file, or on those where `trigger` matches."""

    def __init__(self, grammar: str, trigger: str, source: str) -> None:
        self._grammar = grammar
        self.trigger = re2.compile(trigger.replace("<sql>", _SQL_OPENING).encode()) if trigger else None
        self.source = source
        self.finds_sites = bool(trigger and _SITE_CAPTURE.search(source))
        self.scans = "#set! scan" in source

    @cached_property
    def query(self) -> Query:
        return Query(get_language(self._grammar), self.source)  # type: ignore[arg-type]

    @cached_property
    def settings(self) -> list[dict[str, str | None]]:
        return [self.query.pattern_settings(number) for number in range(self.query.pattern_count)]


@cache
def query_parts(name: str) -> list[QueryPart]:
    language = languages()[name]
    by_trigger: dict[str, str] = {}
    for file in language.queries:
        pieces = ["", *_HEADING.split((FOLDER / "queries" / f"{file}.scm").read_text(encoding="utf-8"))]
        for trigger, source in zip(pieces[::2], pieces[1::2], strict=True):
            by_trigger[trigger] = f"{by_trigger.get(trigger, '')}\n{source}"
    return [QueryPart(language.grammar, trigger, source) for trigger, source in by_trigger.items()]
