"""Requests to a route that has moved or is gone."""

from collections.abc import Iterator

from vera.graph.edges import Edge
from vera.graph.frameworks.file_routes import FileRouting
from vera.graph.frameworks.records import INLINE, Request, Route, without_stand_ins
from vera.graph.frameworks.requests import SENDING_SCOPES, Requests
from vera.graph.frameworks.urls import is_telling, shape_of
from vera.impact.breaks.sides import Break, Side, Sides
from vera.impact.records import ChangedFile, Contract
from vera.records import VALUE_KINDS
from vera.syntax.languages import languages


def stale_requests(sides: Sides) -> Iterator[Break]:
    """Today's requests are matched with the old routes, and then with the new."""
    families = {languages()[each.language].family for each in sides.files if _may_move_a_route(sides, each)}
    was, now = (
        [each for family in sorted(families) for each in side.graph.routes.of(family)]
        for side in _both(sides, families)
    )
    served = {key for route in now for key in _keys(route)}
    if not (gone := [each for each in without_stand_ins(was) if not served.issuperset(_keys(each))]):
        return
    known = {key for route in was for key in _keys(route)}
    new = [each for each in now if not known.issuperset(_keys(each))]
    declaring = {(each.file, each.line) for each in now}
    earlier = Requests(sides.after.evaluator, sides.before.graph.routes, are_its_own=False)
    for route in gone:
        contract = _contract(route, new)
        for request in earlier.to(route, SENDING_SCOPES):
            code = sides.after.table.code(request.file)
            reached = sides.after.graph.requests.between(request.file, request.offset, request.offset + 1)
            line = code.line(request.offset)
            if (request.file, line) in declaring or any(_is_as_good(each, request, new) for each in reached):
                continue
            # A new request to a route that is gone may be the test that it is gone.
            is_certain = request.is_certain and not reached and route.file.scope != "tests"
            is_certain &= request.file.scope != "tests" or sides.is_unedited(request.file, line)
            edge = Edge(
                request.file,
                line,
                request.offset,
                "call",
                is_certain and not _has_unknowns(new, route),
                None,
                "http",
                route.title,
            )
            yield Break.of(contract, edge, f"requests {contract.old}, which {'moved' if contract.new else 'is gone'}")


def _both(sides: Sides, families: set[str]) -> tuple[Side, Side]:
    return (sides.before if families else sides.after), sides.after


def _may_move_a_route(sides: Sides, file: ChangedFile) -> bool:
    """The old routes take long to work out, so an edit must touch a declaration, a constant or a file's path."""
    if (
        file.status == "added"
        or not file.language
        or not (file.comparison.removed_lines or file.comparison.added_lines or file.status != "modified")
    ):
        return False
    family, table = languages()[file.language].family, sides.after.table
    if file.status != "modified" or any(
        edit.gone for edit in file.comparison.edits if family in FileRouting.families()
    ):
        return True
    if not any(languages()[each.language].family == family for each in table.marked("route")):
        return _touches_a_mark(sides, file) if file.comparison.removed_lines and family not in ("text",) else False
    is_a_constant = any(
        edit.kind == "modified" and edit.symbol.kind in VALUE_KINDS and edit.symbol.start == edit.symbol.end
        for edit in file.comparison.edits
    )
    return is_a_constant or _touches_a_mark(sides, file)


def _touches_a_mark(sides: Sides, file: ChangedFile) -> bool:
    versions = [(sides.after, file.path, file.comparison.added_lines)]
    versions += [(sides.before, file.old_path, file.comparison.removed_lines)] if file.comparison.removed_lines else []
    for side, path, lines in versions:
        if (entry := side.table.file_at(path)) and entry in side.table.marked("route"):
            code = side.table.code(entry)
            starts = [each[0] for mark in code.marks("route") for spans in mark.parts.values() for each in spans]
            starts += [mark.start for mark in code.marks("route")]
            if not set(lines).isdisjoint(map(code.line, starts)):
                return True
    return False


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
