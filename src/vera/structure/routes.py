"""The list of routes: all of them, those that serve a URL, or those with some words in them."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from vera.arguments import StructuralArguments
from vera.deadline import Deadline
from vera.graph.frameworks.records import Route
from vera.graph.frameworks.urls import routes_for_url, url_in
from vera.graph.graph import Graph
from vera.lookup.order import file_order
from vera.lookup.pages import generated_among, page_of
from vera.records import FileEntry, Hit, Page, Symbol
from vera.store.view import View
from vera.structure.hits import RouteHit

MAX_LISTED = 1000
_API_PATH = re.compile(r"(?i)/(?:api|rest|graphql|t?rpc)(?:/|$)|/v\d+/|\.json$")


class _Found(NamedTuple):
    view: View
    file: FileEntry
    route: Route

    @property
    def symbol(self) -> Symbol | None:
        return self.view.snapshot.outline(self.file).symbol_at(self.route.line)

    @property
    def order(self) -> tuple[object, ...]:
        """As in every list, but with the API first and the pages last."""
        order = file_order(self.view, self.file)
        tier = 2 if self.route.is_a_page else 1
        return *order[:2], 0 if _API_PATH.search(self.route.path) else tier, *order[2:]


def list_routes(views: Sequence[View], arguments: StructuralArguments, deadline: Deadline) -> Page[Hit]:
    found = [_Found(view, route.file, route) for view in views for route in Graph(view.snapshot, deadline).routes.all()]
    found.sort(key=lambda each: (each.order, each.route.line))
    if arguments.symbol_type:
        found = [each for each in found if arguments.wants_symbol(each.symbol)]
    query = arguments.query.strip()
    shown = _chosen([each for each in found if each.view.admits(each.file)], query)
    hidden = _chosen([each for each in found if each.view.hides_as_generated(each.file)], query)
    return page_of(shown, arguments, _hit, generated_files=generated_among(hidden), listed=MAX_LISTED)


def _chosen(found: list[_Found], query: str) -> list[_Found]:
    """A method or a host says that the query is a real URL. A bare path may also be a part of several routes."""
    serving: list[_Found] = []
    possible: list[_Found] = []
    method, url = url_in(query)
    if url:
        sure, unsure = map(set, routes_for_url([each.route for each in found], method, url))
        serving, possible = ([each for each in found if each.route in some] for some in (sure, unsure))
        if serving and (method or "://" in url):
            return serving
    words = query.lower().split()
    holding = [each for each in found if all(word in each.route.title.lower() for word in words)]
    if serving or holding or possible:
        return serving + [each for each in holding if each not in serving] or possible
    described = ((each, f"{each.route.title} {each.route.handler.text} {each.file.path}".lower()) for each in found)
    return [each for each, text in described if all(word in text for word in words)]


def _hit(found: _Found) -> Hit:
    view, file, route = found
    place = view.name, file, view.lines(file), route.line, route.line, found.symbol
    return RouteHit.of(*place, line=route.line, method=route.method, route=route.path, handler=route.handler.text)
