"""Routes, subtypes, SQL statements, environment variables and dead code, one to a line."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from vera.graph.frameworks.records import INLINE
from vera.records import CALLABLE_KINDS, Hit
from vera.references.hits import UnusedHit
from vera.render.budget import as_many_as_fit, largest_count
from vera.render.lists import by_file, own_line
from vera.render.text import label, one_line, shown_path, shown_symbol, window
from vera.structure.hits import EnvHit, RouteHit, SqlHit, SubtypeHit

FEW_READERS = 3
MANY_READERS = 50
MAX_ROUTE_GROUPS = 12
GROUPS_CHARS = 500
HAS_UNKNOWN_PARTS = "{?name} marks a part of a path that is unknown until the program runs."


def render_sites(hits: Sequence[Hit], budget: int) -> tuple[str, int]:
    return as_many_as_fit(hits, budget, lambda some: by_file(some, _site))


def render_routes(hits: Sequence[RouteHit], budget: int) -> tuple[str, int]:
    """Those that do not fit are counted by the start of their path, which is what to ask for next."""
    text, shown = as_many_as_fit(hits, budget, _routes)
    if shown == len(hits) or budget < 4 * GROUPS_CHARS:
        return text, shown
    text, shown = as_many_as_fit(hits, budget - GROUPS_CHARS, _routes)
    groups = Counter(_prefix(hit.route) for hit in hits[shown:]).most_common(MAX_ROUTE_GROUPS)
    listed = one_line(", ".join(f"{prefix} ({count})" for prefix, count in groups))
    return f"{text}\n{f'More under: {listed}'[: GROUPS_CHARS - 1]}", shown


def render_variables(hits: Sequence[EnvHit], budget: int) -> tuple[str, int]:
    """Readers give way before a variable does."""
    variables = [list(reads) for _, reads in groupby(hits, lambda hit: hit.variable)]

    def rows(most: int, some: Sequence[Sequence[EnvHit]]) -> str:
        return "\n".join(_variable(each, most) for each in some)

    if len(text := rows(len(hits), variables)) <= budget // 2:
        return text, len(hits)
    most = largest_count(FEW_READERS, lambda count: len(rows(count, variables)) <= budget)
    text, shown = as_many_as_fit(variables, budget, partial(rows, most if len(variables) > 1 else MANY_READERS))
    return text, sum(map(len, variables[:shown]))


def render_unused(hits: Sequence[UnusedHit], budget: int) -> tuple[str, int]:
    def rows(some: Sequence[UnusedHit]) -> Iterable[str]:
        for kind, same in groupby(some, lambda hit: hit.symbol_type):
            yield f"Unused {kind}:"
            yield from (
                label(f"{shown_path(hit)}:{hit.symbol_start}-{hit.symbol_end} {shown_symbol(hit)}") for hit in same
            )

    return as_many_as_fit(hits, budget, lambda some: "\n".join(rows(some)))


RENDERERS: dict[str, Callable[[Sequence[Any], int], tuple[str, int]]] = {
    "route_handlers": render_routes,
    "env_reads": render_variables,
    "unused": render_unused,
}


def _site(hit: Hit) -> str:
    text = own_line(hit)
    match hit:
        case SubtypeHit():
            return text + (f"  [via {hit.via}]" if hit.via else "")
        case SqlHit():
            text = window(hit.statement).replace("\n", " ")
    return text + (f"  [in {shown_symbol(hit)}]" if hit.symbol_name else "")


def _routes(hits: Sequence[RouteHit]) -> str:
    """A block a file, or one row where the file is one path's handler and no more."""
    parts = [HAS_UNKNOWN_PARTS] if any("{?" in hit.route for hit in hits) else []
    for path, group in groupby(hits, shown_path):
        own = list(group)
        if len({hit.route for hit in own}) == 1 and all(hit.handler in (hit.method, INLINE) for hit in own):
            methods, lines = ",".join(hit.method for hit in own), ",".join(str(hit.line) for hit in own)
            parts.append(label(f"{methods} {own[0].route}  {path}:{lines}"))
        else:
            parts.append(
                by_file(own, lambda hit: f"{hit.method} {hit.route}" + (f" -> {hit.handler}" * bool(hit.handler)))
            )
    return "\n".join(parts)


def _prefix(route: str) -> str:
    """Up to its first step that says what it is about."""
    steps = route.split("/")
    telling = (at for at, step in enumerate(steps) if step and step != "api" and not step.lstrip("v").isdigit())
    return "/".join(steps[: next(telling, len(steps)) + 1])


def _variable(reads: Sequence[EnvHit], most: int) -> str:
    """Where its readers differ on the default, each says its own."""
    defaults = list(dict.fromkeys(hit.default for hit in reads if hit.default))
    is_agreed = len(defaults) == 1 and all(hit.default for hit in reads)
    first_with = {hit.default: hit for hit in reversed(reads) if hit.default}
    telling = sorted(reads, key=lambda hit: first_with.get(hit.default or "") is not hit)
    readers = []
    for path, same in groupby(telling[:most], shown_path):
        readers.append(f"{path}:" + ", ".join(_reader(hit, with_default=not is_agreed) for hit in same))
    head = window(reads[0].variable) + (f" (default {defaults[0]})" if is_agreed else "")
    return label(f"{head}: {'; '.join(readers)}" + (f"; and {len(reads) - most} more" if len(reads) > most else ""))


def _reader(hit: EnvHit, with_default: bool) -> str:
    function = f" {hit.symbol_name}" if hit.symbol_type in CALLABLE_KINDS else ""
    return f"{hit.line}{function}" + (f" (default {hit.default})" if hit.default and with_default else "")
