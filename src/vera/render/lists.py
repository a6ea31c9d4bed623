"""Hits as numbered lines grouped by file: the densest form that an agent can act on."""

from collections.abc import Callable, Sequence
from itertools import groupby

from vera.records import Hit
from vera.render.text import fenced, shown_path, shown_symbol, window

Renderer = Callable[[Sequence[Hit]], str]


def as_many_as_fit(hits: Sequence[Hit], budget: int, render: Renderer) -> tuple[str, int]:
    """The text of the first hits, and how many those are."""
    low, high = 1, min(len(hits), budget // 4)
    if len(text := render(hits[:high])) <= budget:
        return text, high
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if len(render(hits[:middle])) <= budget else (low, middle - 1)
    return render(hits[:low]), low


def by_file(hits: Sequence[Hit], describe: Callable[[Hit], str]) -> str:
    """One line a hit."""
    return "\n".join(
        fenced(path, "\n".join(f"{hit.line}: {describe(hit)}" for hit in group))
        for path, group in groupby(hits, shown_path)
    )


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


def render_sites(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    return as_many_as_fit(hits, budget, lambda some: by_file(some, _site))


def render_definitions(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    return as_many_as_fit(hits, budget, lambda some: by_file(some, _definition))


def _site(hit: Hit) -> str:
    details = hit.details
    if "route" in details:
        return f"{details['method']} {details['route']}" + (f" -> {details['handler']}" if details["handler"] else "")
    if "supertype" in details:
        return own_line(hit) + (f"  [via {details['via']}]" if details.get("via") else "")
    text = own_line(hit)
    subject = window(str(details.get("variable") or details.get("statement") or "")).replace("\n", " ")
    if "statement" in details:
        text = subject
    elif subject not in text:
        text = f"{subject}  {text}"
    return text + (f"  [in {shown_symbol(hit)}]" if hit.symbol_name else "")


def _definition(hit: Hit) -> str:
    text, owner = own_line(hit), hit.owner.rpartition(".")[2]
    return f"{text}  [in {owner}]" if owner else text


def _matches(hits: Sequence[Hit], with_context: bool) -> str:
    blocks = []
    for path, group in groupby(hits, shown_path):
        matches = {hit.line: hit for hit in group}
        rows: list[str] = []
        last, symbol = 0, ""
        for hit in matches.values():
            numbered = enumerate(hit.content.split("\n"), hit.line_start)
            lines = [
                (number, line) for number, line in numbered if number > last and (with_context or number == hit.line)
            ]
            if lines and lines[0][0] > last + 1 and (shown_symbol(hit) != symbol or (rows and with_context)):
                symbol = shown_symbol(hit)
                rows += [f"@@ {symbol}".strip()] if symbol or rows else []
            for last, line in lines:
                match = matches.get(last)
                rows.append(f"{last}: {window(line, _column(match))}" if match else f"{last}- {window(line)}".rstrip())
        blocks.append(fenced(path, "\n".join(rows)))
    return "\n".join(blocks)


def _column(hit: Hit) -> int:
    column = hit.details.get("column")
    return column - 1 if isinstance(column, int) else 0
