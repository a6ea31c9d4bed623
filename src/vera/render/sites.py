"""Routes, subtypes, env reads and SQL statements, one to a line."""

from collections.abc import Sequence

from vera.records import Hit
from vera.render.budget import as_many_as_fit
from vera.render.lists import by_file, own_line
from vera.render.text import shown_symbol, window
from vera.structure.hits import EnvHit, RouteHit, SqlHit, SubtypeHit


def render_sites(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    return as_many_as_fit(hits, budget, lambda some: by_file(some, _site))


def _site(hit: Hit) -> str:
    text = own_line(hit)
    match hit:
        case RouteHit():
            return f"{hit.method} {hit.route}" + (f" -> {hit.handler}" if hit.handler else "")
        case SubtypeHit():
            return text + (f"  [via {hit.via}]" if hit.via else "")
        case SqlHit():
            text = window(hit.statement).replace("\n", " ")
        case EnvHit() if hit.variable not in text:
            text = window(hit.variable).replace("\n", " ") + f"  {text}"
    return text + (f"  [in {shown_symbol(hit)}]" if hit.symbol_name else "")
