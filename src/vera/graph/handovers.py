"""The functions that a span of code hands over to. A guess counts only where something speaks for it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vera.graph.callees import Callee, Callees
from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.definitions import definition
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import has_body, is_constructor
from vera.graph.frameworks.handlers import is_inline
from vera.graph.graph import Graph
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, TYPE_KINDS, Symbol
from vera.store.view import View
from vera.terms import split_identifier

# A call whose receiver is unknown may be of so many definitions, if their name has several words.
MAX_NAMESAKES = 3
_PROPERTY = re.compile(rb"@[\w.]*property\b|\bget\s+$")


class Handover(NamedTuple):
    target: Place
    edge: Edge


class Handovers:
    def __init__(self, view: View, graph: Graph) -> None:
        self._graph, self._evaluator, self._table = graph, graph.evaluator, graph.table
        self._callees = Callees(view, graph, lists_foreign=False)

    def between(self, code: Code, function: Symbol, start: int, end: int) -> Iterator[Handover]:
        callees = self._callees.between(code, start, end)
        links = list(self._links(callees))
        for target, edge in (each for each in links if not self._is_a_helpers_request(each.edge, links)):
            # Several services may answer one URL.
            has_rivals = edge.via == "http" and any(own == edge and each.file != target.file for each, own in links)
            yield Handover(target, edge._replace(is_certain=edge.is_certain and not has_rivals))
        yield from self._through_closure(code, function, [each for each in callees if each.places], start, end)

    def _links(self, callees: list[Callee]) -> Iterator[Handover]:
        """A call of an interface's method goes straight to what implements it."""
        overriding = [(each.edge.offset, each.overridden) for each in callees if each.overridden]
        for name, edge, places, overridden in callees:
            targets = [each for place in places for each in self._functions_of(place)]
            if overridden:
                is_sole = overriding.count((edge.offset, overridden)) == 1 and not has_body(self._table, overridden)
                edge = edge._replace(is_certain=is_sole, label=f"implements {last_name(overridden.symbol.owner)}")
            elif not edge.is_certain and (own := self._own_methods(edge, targets)):
                targets, edge = own, edge._replace(is_certain=len(own) == 1)
            elif not edge.is_certain and edge.via == "call":
                is_telling = len(split_identifier(name.removesuffix("Async"))) > 1 and len(places) <= MAX_NAMESAKES
                targets = [each for each in targets if is_telling or self._callees.is_hinted_at(each, edge.file)]
            elif len({each.symbol.qualified_name for each in targets}) > 1:
                edge = edge._replace(is_certain=False)
            if edge.via == "callback" and not edge.label and any(map(self._is_a_property, targets)):
                edge = edge._replace(via="call")
            if edge.via == "call" and (call := self._table.code(edge.file).at(edge.offset).call) and call.kind == "tag":
                edge = edge._replace(label="renders")
            yield from (Handover(each, edge) for each in targets)

    def _own_methods(self, edge: Edge, guesses: list[Place]) -> list[Place]:
        """What `this` has in a class without a name."""
        code = self._table.code(edge.file)
        receiver, caller = code.at(edge.offset).receiver, code.function_at(edge.offset)
        if not receiver or receiver.text not in code.language.self_names or not caller or edge.via != "call":
            return []
        return [each for each in guesses if each.file == edge.file and each.symbol.owner == caller.owner]

    def _is_a_property(self, function: Place) -> bool:
        """Naming one runs it."""
        code, symbol = self._table.code(function.file), function.symbol
        return bool(_PROPERTY.search(code.source, code.line_start(symbol.start), code.name_offset(symbol)))

    def _functions_of(self, place: Place) -> list[Place]:
        """Calling a type runs its constructor."""
        if place.symbol.kind in TYPE_KINDS:
            members = self._table.outline(place.file)
            own = (each for each in members if each.owner == place.symbol.qualified_name and is_constructor(each))
            return [Place(place.file, each) for each in islice(own, 1) if each.signature_end < each.end]
        if place.symbol.kind not in CALLABLE_KINDS:
            return [place] if self._graph.runs(place) else []
        return [place] if is_inline(place.symbol) or has_body(self._table, place) else []

    def _through_closure(
        self, code: Code, function: Symbol, resolved: list[Callee], start: int, end: int
    ) -> Iterator[Handover]:
        """A function calls what a call further out has made, as in `const { mutate } = useMutation(save)`."""
        known, (first, last) = {each.edge.offset for each in resolved}, code.span(function)
        for offset, _ in code.calls_between(start, end) if code.language.object_literals else ():
            chain = code.at(offset).whole.chain
            named = definition(self._evaluator, chain[0]) if offset not in known and 0 < len(chain) <= 2 else None
            made = named.source.value if named and named.source else None
            if made and made.kind == "call" and made.file == code.file and not first <= made.start < last:
                for target, inner in self._links(self._callees.between(code, *made.span)):
                    edge = inner._replace(line=code.line(offset), offset=offset)
                    if inner.via == "call":
                        edge = edge._replace(via="callback", is_certain=False, label=f"through {chain[0].name}")
                    yield Handover(target, edge)

    def _is_a_helpers_request(self, edge: Edge, links: list[Handover]) -> bool:
        """The flow then goes through that helper, which knows the route without this call's arguments."""
        helpers = (each for each, own in links if edge.via == "http" and (own.via, own.offset) == ("call", edge.offset))
        sent = (self._graph.requests.between(file, *self._table.code(file).span(symbol)) for file, symbol in helpers)
        return any(each.route.title == edge.label for requests in sent for each in requests)
