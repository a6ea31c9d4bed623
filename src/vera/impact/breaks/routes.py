"""Requests to a route that has moved or is gone."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain

from vera.graph.code import Code
from vera.graph.frameworks.file_routes import FileRouting
from vera.graph.frameworks.records import INLINE, Request, Route, without_stand_ins
from vera.graph.frameworks.requests import API_STEPS, SENDING_SCOPES, Requests
from vera.graph.frameworks.urls import is_telling, shape_of
from vera.impact.breaks.sides import Break, Side, Sides, edge_at
from vera.impact.records import ChangedFile, Contract
from vera.records import VALUE_KINDS
from vera.syntax.languages import languages

_FIXED_RUN = re.compile(r"(?:/[\w.-]+)+(?=/|$)")


def stale_requests(sides: Sides) -> Iterator[Break]:
    families = sorted({languages()[each.language].family for each in sides.files if _may_move_a_route(sides, each)})
    was = [each for family in families for each in sides.before.graph.routes.of(family)]
    now = [each for family in families for each in sides.after.graph.routes.of(family)]
    served, known = ({key for route in routes for key in _keys(route)} for routes in (now, was))
    gone = [each for each in without_stand_ins(was) if not served.issuperset(_keys(each))]
    new = [each for each in now if not known.issuperset(_keys(each))]
    taken = {(each.file, each.line) for each in now}
    requests = (each for route in gone for each in _requests(sides, route, new))
    spellings = (each for route in gone for each in _spellings(sides, route, new))
    for found in chain(requests, spellings):
        if found.edge[:2] not in taken:
            taken.add(found.edge[:2])
            yield found


def _requests(sides: Sides, route: Route, new: list[Route]) -> Iterator[Break]:
    """Today's requests are matched with the old routes, and then with the new."""
    contract = _contract(route, new)
    earlier = Requests(sides.after.evaluator, sides.before.graph.routes, are_its_own=False)
    for request in earlier.to(route, SENDING_SCOPES):
        reached = sides.after.graph.requests.between(request.file, request.offset, request.offset + 1)
        if not any(_is_as_good(each, request, new) for each in reached):
            code = sides.after.table.code(request.file)
            edge = edge_at(code, request.offset, request.is_certain, "call")
            # A test's new request may be there to see that the route is gone.
            is_meant = request.file.scope == "tests" and not sides.is_unedited(edge.file, edge.line)
            is_in_doubt = reached or is_meant or route.file.scope == "tests" or _has_unknowns(new, route)
            is_in_doubt = is_in_doubt or _skips_the_router(code, request)
            edge = edge._replace(is_certain=edge.is_certain and not is_in_doubt, via="http", label=route.title)
            yield Break.of(contract, edge, f"requests {contract.old}")


def _skips_the_router(code: Code, request: Request) -> bool:
    """A test that calls the handler itself may give it a request for any path."""
    test = code.symbol_at(request.offset) if request.file.scope == "tests" else None
    called = {name for _, name in code.calls_between(*code.span(test))} if test else set()
    return request.route.handler.text.rpartition(".")[2] in called - {request.callee}


def _spellings(sides: Sides, route: Route, new: list[Route]) -> Iterator[Break]:
    """A page's link, or a client that Vera cannot follow, still shows by its text."""
    table = sides.after.table
    for text, pattern in _telling_texts(route, sides.after.graph.routes.all()):
        files = (each for each in table.holding(text.encode()) if each.scope in SENDING_SCOPES and not each.generated)
        for code in (table.code(each) for each in files if languages()[each.language].grammar):
            imports = {code.line(each.offset) for each in code.names.imports}
            for offset in (each.start(1) for each in re.finditer(pattern, code.source)):
                line = code.line(offset)
                if line not in imports and not code.lines[line - 1].lstrip().startswith((b"#", b"//", b"*")):
                    yield Break.of(_contract(route, new), edge_at(code, offset, False), f"spells `{text}`")


def _telling_texts(route: Route, now: list[Route]) -> Iterator[tuple[str, bytes]]:
    """A part of its path, and its name, if no route has them now. Each with a regex for where it means the route."""
    runs = _FIXED_RUN.findall(API_STEPS.sub("", route.path))
    for run in [each for each in runs if not any(f"{each}/" in f"{other.path}/" for other in now)][:1]:
        # It starts a URL, or follows a base or a parameter. A longer path is another route's, or a file's.
        before = rb"""(?:["'`(=}]|/api|/v\d+)""" if run == runs[0] else rb"[^/\s.]"
        yield run, rb"""(?<![.@~])%b(%b)(?=["'`?#]|/["'`${<:%%])""" % (before, re.escape(run.encode()))
    if route.name and all(each.name != route.name for each in now):
        yield (
            route.name,
            rb"""(?:reverse|url|route|redirect)\w*[ (]["'](?:\w+[:.])?(%b)["']""" % re.escape(route.name.encode()),
        )


def _may_move_a_route(sides: Sides, file: ChangedFile) -> bool:
    """The old routes take long to work out, so an edit must touch a declaration, a constant or a file's path."""
    if not file.language or file.status in ("added", "deleted", "renamed"):
        return bool(file.language) and file.status != "added"
    family, edits = languages()[file.language].family, file.comparison.edits
    constants = (each.symbol for each in edits if each.kind == "modified" and each.symbol.kind in VALUE_KINDS)
    return (
        any(each.start == each.end for each in constants)
        or (family in FileRouting.families() and any(each.gone for each in edits))
        or _touches_a_mark(sides.after, file.path, file.comparison.added_lines)
        or (
            _may_have_had_a_mark(sides, file)
            and _touches_a_mark(sides.before, file.path, file.comparison.removed_lines)
        )
    )


def _may_have_had_a_mark(sides: Sides, file: ChangedFile) -> bool:
    """One that has none now must have lost a path or a definition."""
    lines = file.old_text.split(b"\n")
    has_lost_a_path = any(b"/" in lines[line - 1] for line in file.comparison.removed_lines)
    is_marked = file.entry in sides.after.table.marked("route")
    return bool(file.comparison.removed_lines) and (
        is_marked or has_lost_a_path or any(each.gone for each in file.comparison.edits)
    )


def _touches_a_mark(side: Side, path: str, lines: Sequence[int]) -> bool:
    if not lines or (entry := side.table.file_at(path)) is None or entry not in side.table.marked("route"):
        return False
    code = side.table.code(entry)
    marks = code.marks("route")
    starts = [
        *(each.start for each in marks),
        *(start for each in marks for spans in each.parts.values() for start, _ in spans),
    ]
    return not set(lines).isdisjoint(map(code.line, starts))


def _keys(route: Route) -> list[tuple[str, str, str]]:
    return [(verb, shape_of(route.path).regex, route.name) for verb in route.method.split(",")]


def _is_as_good(now: Request, earlier: Request, new: list[Route]) -> bool:
    """Not so where it now falls to a route that takes any word, or is only guessed to reach one."""
    ranks = [shape_of(each.route.path).ranks for each in (now, earlier)]
    is_specific = (
        now.route in new or now.route.handler.text == earlier.route.handler.text != INLINE or ranks[0] >= ranks[1]
    )
    return is_specific and (now.is_certain or not earlier.is_certain)


def _has_unknowns(new: list[Route], route: Route) -> bool:
    """Whether its handler now has a path that is not wholly known, and so may be the same."""
    return any(each.handler.text == route.handler.text and ("{?" in each.path or not is_telling(each)) for each in new)


def _contract(route: Route, new: list[Route]) -> Contract:
    def likeness(other: Route) -> tuple[bool, bool, int]:
        return other.method == route.method, other.file.path == route.file.path, -abs(other.line - route.line)

    heirs = [
        each
        for each in new
        if each.handler.text == route.handler.text
        and (each.handler.text != INLINE or (each.file.path, each.line) == (route.file.path, route.line))
    ]
    if (heir := max(heirs, key=likeness, default=None)) is None:
        return Contract("route", route.file.path, route.line, route.title)
    if heir.title == route.title:
        return Contract("route", heir.file.path, heir.line, route.name, heir.name)
    return Contract("route", heir.file.path, heir.line, route.title, heir.title)
