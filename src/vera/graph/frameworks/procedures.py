"""tRPC's procedures: the dotted names by which clients call them, and their routes."""

from collections.abc import Iterator

from vera.graph.evaluator.constants import unknown
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.declarations import Declaration
from vera.graph.frameworks.records import Route, written
from vera.graph.frameworks.scopes import joined
from vera.syntax.expressions import Expression

METHODS = {"query": "GET", "subscription": "GET", "mutation": "POST"}
MAX_DEPTH = 12


def dotted_names(table: SymbolTable, callers: Callers, value: Expression, depth: int = 0) -> list[str]:
    """The keys that lead from the outermost routers to a procedure or a router."""
    outer = value.parent
    if outer is None or depth > MAX_DEPTH:
        return []
    if value.role == "item" and value.kind == "name":
        key, holder = value.text, outer
    elif outer.kind == "pair" and outer.parent and (name := outer.part("key")):
        key, holder = name.content, outer.parent
    elif outer.kind == "bind" and (target := outer.part("target")):
        places = table.on_line(target.text, target.file, table.code(target.file).line(target.start))
        uses = (
            use.whole for place in places[:1] for use in callers.uses_of(place) if use.file.scope == target.file.scope
        )
        return [name for use in uses for name in dotted_names(table, callers, use, depth + 1)]
    elif outer.kind in ("spread", "cast") or (value.role == "argument" and "router" in outer.name.lower()):
        return dotted_names(table, callers, outer.parent or outer if outer.kind == "spread" else outer, depth + 1)
    else:
        return []
    is_a_router = holder.role != "argument" or (holder.parent and "router" in holder.parent.name.lower())
    prefixes = dotted_names(table, callers, holder, depth + 1) or [""]
    return [f"{prefix}.{key}".lstrip(".") for prefix in prefixes if is_a_router]


def procedure_of(table: SymbolTable, place: Place) -> Expression | None:
    """The chain of calls that a symbol is, if that makes a procedure."""
    holder = table.code(place.file).declared(place.symbol).parent
    value = holder.part("value") if holder and place.symbol.kind in ("function", "method") else None
    return value if value and value.kind == "call" and value.name in METHODS and value.receiver else None


def routes_of_procedure(callers: Callers, declared: Declaration, bases: list[Declaration]) -> Iterator[Route]:
    """One under tRPC's own endpoint for each of its names, and those that its OpenAPI metadata gives."""
    constants, value = declared.constants, declared.expression
    route = Route(declared.file, declared.line, METHODS[value.name], "", written(declared.part("handler")))
    for name in dotted_names(constants.evaluator.table, callers, value):
        yield route._replace(path=joined(_endpoints(bases, "trpc")[0], name))
    for link in (each for each in value.chain if each.name == "meta"):
        stated = constants.options(link.arguments).get("openapi")
        if {"method", "path"} <= (options := constants.options([stated] if stated else [])).keys():
            method, path = constants.text(options["method"]), constants.text(options["path"])
            yield from (route._replace(method=method, path=joined(each, path)) for each in _endpoints(bases, "openapi"))


def _endpoints(bases: list[Declaration], framework: str) -> list[str]:
    paths = [path for each in bases if each.framework.name == framework for path in each.captured_paths()]
    return ["/" + each.removeprefix("/") for each in dict.fromkeys(paths or [unknown(framework)])]
