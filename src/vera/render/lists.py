"""Hits as numbered lines grouped by file: the densest form that an agent can act on."""

from collections.abc import Callable, Iterable, Sequence
from itertools import groupby

from vera.records import H, Hit, LineHit
from vera.render.budget import as_many_as_fit
from vera.render.text import fenced, label, shown_path, shown_symbol, window


def by_file(hits: Sequence[H], describe: Callable[[H], str]) -> str:
    """One line a hit."""
    return "\n".join(
        fenced(path, "\n".join(f"{hit.line}: {describe(hit)}" for hit in group))
        for path, group in groupby(hits, shown_path)
    )


def lines_by_file(hits: Sequence[Hit]) -> str:
    """One line a file, as in `src/app.py: 3, 42, 97`."""
    numbers = ((path, dict.fromkeys(str(hit.line) for hit in group)) for path, group in groupby(hits, shown_path))
    return "\n".join(f"{label(path)}: {', '.join(lines)}" for path, lines in numbers)


def own_line(hit: Hit) -> str:
    """The hit's matching line, without its indent."""
    line = "".join(hit.content.split("\n")[(hit.line or hit.line_start) - hit.line_start :][:1])
    return window(line, _column(hit)).strip()


def render_matches(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    """As grep prints them, under the name of the enclosing symbol. Context goes before a match does."""
    if len(text := _matches(hits, with_context=True)) <= budget:
        return text, len(hits)
    return as_many_as_fit(hits, budget, lambda some: _matches(some, with_context=False))


def render_mentions(hits: Sequence[Hit]) -> list[str]:
    """The rows that follow an empty result, so that it needs no grep after it."""
    return ["The name does occur as text, as in:", by_file(hits, own_line)] if hits else []


def _matches(hits: Sequence[Hit], with_context: bool) -> str:
    return "\n".join(
        fenced(path, "\n".join(_match_rows(group, with_context))) for path, group in groupby(hits, shown_path)
    )


def _match_rows(hits: Iterable[Hit], with_context: bool) -> list[str]:
    """Of one file. After a gap, `@@` names a new symbol, or just parts two runs of context."""
    matches = {hit.line: hit for hit in hits}
    rows: list[str] = []
    last_number, symbol = 0, ""
    for hit in matches.values():
        for number, line in enumerate(hit.content.split("\n"), hit.line_start):
            if number <= last_number or not (with_context or number == hit.line):
                continue
            if number > last_number + 1 and (shown_symbol(hit) != symbol or (rows and with_context)):
                symbol = shown_symbol(hit)
                rows.append(f"@@ {symbol}".strip())
            match = matches.get(number)
            rows.append(f"{number}: {window(line, _column(match))}" if match else f"{number}- {window(line)}".rstrip())
            last_number = number
    return rows


def _column(hit: Hit) -> int:
    return hit.column - 1 if isinstance(hit, LineHit) else 0
