"""A language's query files, cut into parts that are compiled when a file first needs them."""

import re
from functools import cache, cached_property

import re2
from tree_sitter import Query
from tree_sitter_language_pack import get_language

from vera.syntax.languages import FOLDER, Language, languages

_HEADING = re.compile(r"^;; only if (.+)\n", re.MULTILINE)
_SQL_OPENING = (
    r"""(?:["'`](?:\s|\(|\\n?)*(?:--\s|/\*\s|(?:BEGIN|COMMIT|ROLLBACK|SAVEPOINT|VACUUM|ANALYZE|EXPLAIN|GRANT|REVOKE"""
    r"|CALL|EXEC|SHOW|LOCK|COPY)\b|(?i:(?:select|update|create|drop|alter|pragma|truncate)\s|delete\s+from"
    r"|(?:insert|replace|merge|upsert)\s+[io]|with\s[\w\s(),]+as\s*\()))"
)


class QueryPart:
    """Patterns that run together: on every file, or on those where `trigger` matches."""

    def __init__(self, grammar: str, trigger: str, source: str, of_frameworks: bool) -> None:
        self._grammar = grammar
        self.trigger = re2.compile(trigger.replace("<sql>", _SQL_OPENING).encode()) if trigger else None
        self.source = source
        self.finds_sites = bool(trigger) and of_frameworks
        self.scans = "#set! scan" in source

    @cached_property
    def query(self) -> Query:
        return Query(get_language(self._grammar), self.source)  # type: ignore[arg-type]

    @cached_property
    def settings(self) -> list[dict[str, str | None]]:
        return [self.query.pattern_settings(number) for number in range(self.query.pattern_count)]


# A template and its host language compile their common parts once.
_shared_part = cache(QueryPart)


@cache
def query_parts(name: str) -> list[QueryPart]:
    language = languages()[name]
    return [*_parts_in("queries", language), *_parts_in("frameworks", language)]


def _parts_in(folder: str, language: Language) -> list[QueryPart]:
    by_trigger: dict[str, str] = {}
    for path in (FOLDER / folder / f"{file}.scm" for file in language.queries):
        if folder == "frameworks" and not path.exists():
            continue
        pieces = ["", *_HEADING.split(path.read_text(encoding="utf-8"))]
        for trigger, source in zip(pieces[::2], pieces[1::2], strict=True):
            if source.strip():
                by_trigger[trigger] = f"{by_trigger.get(trigger, '')}\n{source}"
    return [_shared_part(language.grammar, *part, folder == "frameworks") for part in by_trigger.items()]
