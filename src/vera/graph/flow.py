"""The graph between whole functions: which one hands over to which, how it is entered, and what it does outside."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from vera.deadline import Deadline
from vera.graph.callees import Callee, Callees
from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.definitions import definition
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import has_body, is_constructor
from vera.graph.frameworks.declarations import VERBS
from vera.graph.frameworks.effects import Effect, Effects
from vera.graph.frameworks.guards import Guard, guards_of
from vera.graph.frameworks.handlers import is_inline, place_of
from vera.graph.frameworks.hooks import hooks_of, models_hooked_by
from vera.graph.frameworks.records import Route
from vera.graph.graph import Graph
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, FileEntry, Symbol
from vera.store.view import View
from vera.syntax.languages import languages
from vera.terms import split_identifier

# A call whose receiver is unknown may be of so many definitions, if their name has several words.
MAX_NAMESAKES = 3
_PREPARES = re.compile(r"use\w*Mutation")
_PROPERTY = re.compile(rb"@[\w.]*property\b|\bget\s+$")


class Handover(NamedTuple):
    target: Place
    edge: Edge


class Entry(NamedTuple):
    routes: list[Route]
    guards: list[Guard]


class Flow:
    def __init__(self, view: View, deadline: Deadline) -> None:
        self.view = view
        self.graph = Graph(view.snapshot, deadline)
        self._evaluator, self._table = self.graph.evaluator, self.graph.table
        self._callees, self._effects = Callees(view, self.graph), Effects(self._evaluator, self.graph.hops)

    def after(self, function: Place) -> list[Handover]:
        """One for each target: the surest, a hop before a call, and then the first."""

        def find() -> list[Handover]:
            best: dict[Place, Handover] = {}
            for each in sorted(self._handovers(function), key=_doubt):
                best.setdefault(each.target, each)
            return sorted(
                (each for each in best.values() if each.target != function), key=lambda each: each.edge.offset
            )

        return self._table.remembered((Handover, function), find)

    def before(self, function: Place) -> list[Place]:
        """The functions that may hand over to one. `after` says whether they do."""

        def find() -> list[Place]:
            uses = self._table.deadline.gather(self._uses(function))
            around = ((self._around(file, offset), offset) for file, offset in uses)
            found = (self._senders_inside(each, offset, function) or [each] for each, offset in around if each)
            return list(dict.fromkeys(each for callers in found for each in callers if each != function))

        return self._table.remembered((Flow, function), find)

    def entry(self, function: Place) -> Entry:
        def find() -> Entry:
            routes = self.graph.handlers.routes_served_by(function)
            routes = [each for each in routes if each.file.scope != "tests"] or routes
            if VERBS.fullmatch(verb := function.symbol.name.upper()):  # a class's member for one method
                routes = [each._replace(method=verb) if each.method == "ANY" else each for each in routes]
            return Entry(routes, guards_of(self._evaluator, function, routes[0]) if routes else [])

        return self._table.remembered((Entry, function), find)

    def runs(self, place: Place) -> bool:
        """Whether it can be a step."""
        may_wrap = place.symbol.kind in VALUE_KINDS and languages()[place.file.language].object_literals
        return self._table.code(place.file).runs(place.symbol) if may_wrap else place.symbol.kind in CALLABLE_KINDS

    def running(self, function: Place) -> list[Place]:
        """Itself, or what implements it if it is only declared."""
        is_declared = not has_body(self._table, function)
        return self._evaluator.subtypes.overrides(function) if is_declared else [function]

    def is_unused(self, function: Place) -> bool:
        """No framework runs it, and no other source spells its name, even in a string."""
        file, symbol = function
        if symbol.role or next(self._table.code(file).uses(symbol.name), None) is not None:
            return False
        spelling_it = (each for each in self._table.mentioning(symbol.name) if each != file)
        return all(each.scope in ("tests", "docs") for each in spelling_it) and not self.entry(function).routes

    def effects(self, function: Place) -> list[Effect]:
        code = self._table.code(function.file)
        return [each for span in self.own_spans(function) for each in self._effects.between(code, *span)]

    def own_spans(self, function: Place) -> list[tuple[int, int]]:
        """Its code, without the functions that are defined in it."""
        code, spans = self._table.code(function.file), []
        start, end = code.body(function.symbol)
        for inner in self._inside(function):
            if start <= code.line_start(inner.start):
                spans.append((start, code.line_start(inner.start)))
                start = code.line_start(inner.end + 1)
        return [(first, last) for first, last in (*spans, (start, end)) if first < last]

    def _handovers(self, function: Place) -> Iterator[Handover]:
        code = self._table.code(function.file)
        for start, end in self.own_spans(function):
            callees = self._callees.between(code, start, end)
            links = [each for each in self._links(callees) if not self._only_registers(each)]
            links = [each for each in links if not self._is_a_helpers_request(each.edge, links)]
            links = [each._replace(edge=self._as_hop(each, links, function)) for each in links]
            yield from (each for each in links if not self._senders_inside(function, each.edge.offset, each.target))
            yield from self._through_closure(code, function, [each for each in callees if each.places], start, end)
        for effect in self.effects(function) if code.language.family in ("ruby", "python") else ():
            for name, hook in hooks_of(self._evaluator, effect.model, effect.change) if effect.model else ():
                yield Handover(hook, _edge(code, effect.offset, "callback", f"{effect.subject} {name}", False))
        for guard in filter(None, (each.function for each in self.entry(function).guards)):
            yield Handover(guard, _edge(code, code.line_start(function.symbol.line), "callback", "guard", True))

    def _as_hop(self, link: Handover, links: list[Handover], function: Place) -> Edge:
        """A function that is handed to a queue is a job, and a URL that several services answer is in doubt."""
        target, edge = link
        if edge.via == "callback" and any(
            each[:2] == ("queues", target.symbol.name) for each in self.effects(function)
        ):
            return edge._replace(via="job", label=f"job {target.symbol.name}")
        has_rivals = any(
            other.edge == edge and other.target.file != target.file for other in links if edge.via == "http"
        )
        return edge._replace(is_certain=edge.is_certain and not has_rivals)

    def _senders_inside(self, outer: Place, offset: int, target: Place) -> list[Place]:
        """A hook such as `useMutation` sends nothing itself. The functions that call what it gives do."""
        code = self._table.code(outer.file)
        if not _PREPARES.fullmatch(code.called.get(offset, "")):
            return []
        inner = (Place(code.file, each) for each in self._inside(outer))
        return [each for each in inner if any(link.target == target for link in self.after(each))]

    def _inside(self, function: Place) -> Iterator[Symbol]:
        """The functions that are defined in one, and have their own lines."""
        outer = function.symbol
        within = (
            each for each in self._table.outline(function.file) if outer.line < each.line and each.end <= outer.end
        )
        return (each for each in within if each.kind in CALLABLE_KINDS and each.holds_lines)

    def _is_a_helpers_request(self, edge: Edge, links: list[Handover]) -> bool:
        """The flow then goes through that helper, which knows the route without this call's arguments."""
        helpers = (each for each, own in links if edge.via == "http" and (own.via, own.offset) == ("call", edge.offset))
        sent = (self.graph.requests.between(file, *self._table.code(file).span(symbol)) for file, symbol in helpers)
        return any(each.route.title == edge.label for requests in sent for each in requests)

    def _only_registers(self, handover: Handover) -> bool:
        """Where a handler is given to a router or an emitter, nothing runs yet."""
        target, edge = handover
        if edge.via != "callback" or edge.label:
            return False
        code = self._table.code(edge.file)
        is_routed = any(each.file == edge.file for each in self.entry(target).routes)
        marks = code.marks("route") if self.graph.handlers.has_routes(edge.file) else ()
        is_routed |= any(
            each.start <= edge.offset < start
            for each in marks
            for start, _ in each.parts.get("handler", ())
            if each.kind == "route" and code.function_at(start) == code.function_at(each.start)
        )
        return is_routed or self.graph.hops.is_registered(code.at(edge.offset).whole)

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
            return [place] if self.runs(place) else []
        return [place] if is_inline(place.symbol) or has_body(self._table, place) else []

    def _through_closure(
        self, code: Code, function: Place, resolved: list[Callee], start: int, end: int
    ) -> Iterator[Handover]:
        """A function calls what a call further out has made, as in `const { mutate } = useMutation(save)`."""
        known, (first, last) = {each.edge.offset for each in resolved}, code.span(function.symbol)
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

    def _around(self, file: FileEntry, offset: int) -> Place | None:
        """Outside every definition, a callback may hold it."""
        if function := self.graph.function_at(file, offset):
            return function
        code = self._table.code(file)
        callbacks = [
            each for each in code.at(offset).ancestors() if each.kind == "function" and each.role == "argument"
        ]
        return place_of(code, callbacks[-1]) if callbacks else None

    def _uses(self, function: Place) -> Iterator[tuple[FileEntry, int]]:
        graph, code = self.graph, self._table.code(function.file)
        scopes = [function.file.scope]
        uses = [] if is_inline(function.symbol) else graph.callers.near(function)
        hops = (
            *graph.hops_to(function, uses, scopes),
            *graph.requests_to(function, scopes),
            *graph.calls_through_fields(uses),
        )
        yield from ((each.file, each.offset) for each in (*uses, *hops))
        for model in models_hooked_by(self._evaluator, function):
            yield from ((each.file, each.offset) for each in graph.callers.near(model))
        yield from graph.queues.putters_for(code, *code.span(function.symbol))


def _edge(code: Code, offset: int, via: str, label: str, is_certain: bool) -> Edge:
    return Edge(code.file, code.line(offset), offset, "call", is_certain, None, via, label)


def _doubt(handover: Handover) -> tuple[bool, bool, bool, int]:
    edge = handover.edge
    return not edge.is_certain, edge.label == "", edge.via == "callback", edge.offset
