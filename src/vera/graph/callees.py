"""What one definition calls or hands over, and where each callee is defined."""

from collections.abc import Iterator
from typing import NamedTuple

from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.conventions import collections, operators
from vera.graph.evaluator.libraries import call_around
from vera.graph.evaluator.overloads import fitting
from vera.graph.evaluator.resolution import Place, Resolution
from vera.graph.evaluator.signatures import is_constructor
from vera.graph.evaluator.values import operator_methods
from vera.graph.graph import Graph
from vera.graph.languages import dialect_of
from vera.graph.pointers import functions_in
from vera.lookup.order import file_order
from vera.records import CALLABLE_KINDS, TYPE_KINDS, FileEntry
from vera.store.view import View
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages

MAX_GUESSES = 20


class Callee(NamedTuple):
    name: str
    edge: Edge
    places: tuple[Place, ...]


class Callees:
    def __init__(self, view: View, graph: Graph) -> None:
        self._view = view
        self._graph = graph
        self._evaluator, self._table = graph.evaluator, graph.table
        self._guesses: dict[tuple[str, str, str], tuple[Place, ...]] = {}

    def of(self, place: Place) -> list[Callee]:
        """Each once, at its first call: certain ones, then uncertain ones, then those defined elsewhere."""
        code = self._table.code(place.file)
        whole = code.definition(place.symbol) if place.symbol.start == place.symbol.end else None
        start, end = whole.span if whole and whole.kind == "function" else code.span(place.symbol)
        first: dict[object, Callee] = {}
        calls = self._table.deadline.gather(self._calls(code, start, end), place.file.path)
        for each in (*self._hops(code, start, end), *sorted(calls, key=lambda each: each.edge.offset)):
            first.setdefault((each.name, each.places, each.edge.label, each.edge.is_certain), each)
        return sorted(first.values(), key=lambda callee: (not callee.edge.is_certain, not callee.places))

    def _hops(self, code: Code, start: int, end: int) -> Iterator[Callee]:
        for request in self._graph.requests.between(code.file, start, end):
            handlers = self._graph.handlers.of(request.route, request.method)
            members = [each for each in handlers if each.symbol.kind in CALLABLE_KINDS] or handlers
            edge = _edge(code, request.offset, request.is_certain)._replace(via="http", label=request.route.title)
            yield Callee(request.callee, edge, tuple(members[:1]))
        for key, _, offset in self._graph.hops.senders_in(code.file, start, end):
            edge = _edge(code, offset, True)._replace(via=key.channel.via, label=key.title)
            handlers = [each for each in self._graph.hops.receivers_of(key) if _may_call(code.file, each.file)]
            yield from (Callee(code.called.get(offset, key.text), edge, (each,)) for each in handlers[:MAX_GUESSES])

    def _calls(self, code: Code, start: int, end: int) -> Iterator[Callee]:
        for offset, word in code.calls_between(start, end):
            yield from self._named(code, code.name_at(offset, word), word)
        has_operators = bool(operators(code.language.family))
        for each in self._table.deadline.checked(code.within(start, end)):
            if each.kind == "name" and not code.is_call(each.start) and not code.is_inert(each.start):
                yield from self._unmarked(code, each)
            elif has_operators and each.kind in ("operation", "index", "assign", "call"):
                methods = operator_methods(self._evaluator, each)
                if methods.is_certain and methods.places:
                    yield Callee(methods.places[0].symbol.name, _edge(code, each.start, True), methods.places)

    def _named(self, code: Code, name: Expression, word: str) -> Iterator[Callee]:
        resolved = self._evaluator.scopes.or_default(self._evaluator.meaning(name, word))
        if resolved.variable and not name.is_member_name and not resolved.places:
            return
        places = self._constructors(resolved, name.call) or self._candidates(resolved, name, word)
        edge = _edge(code, name.start, resolved.is_certain and bool(places))
        yield Callee(word, edge, places if edge.is_certain else places[:MAX_GUESSES])
        for each in self._implementations(places, code.file) if edge.is_certain else ():
            yield Callee(word, edge._replace(is_certain=False), (each,))

    def _unmarked(self, code: Code, name: Expression) -> Iterator[Callee]:
        """A function that is handed to a call, a call without parentheses, or a construction without `new`."""
        dialect, value = dialect_of(code.file), name.whole
        is_handed = value.role in ("argument", "value", "item") and call_around(value) is not None
        made = dialect.construction(name)
        if not (is_handed or made or dialect.bare_calls):
            return
        resolved = self._evaluator.meaning(name)
        if resolved.is_certain and made and resolved.places:
            yield Callee(
                name.text, _edge(code, name.start, True), self._constructors(resolved, made) or resolved.places
            )
        elif resolved.is_certain and any(each.symbol.kind in CALLABLE_KINDS for each in resolved.places):
            via = "call" if dialect.bare_calls else "callback"
            yield Callee(name.text, _edge(code, name.start, True)._replace(via=via), resolved.places)

    def _constructors(self, resolved: Resolution, call: Expression | None) -> tuple[Place, ...]:
        """Where a type has several, those that the arguments fit."""
        types = [
            each for each in resolved.places if each.symbol.kind in TYPE_KINDS and dialect_of(each.file).has_overloads
        ]
        members = (Place(file, each) for file, owner in types for each in self._table.code(file).members(owner))
        own = [each for each in members if is_constructor(each.symbol)]
        return tuple(fitting(self._evaluator, own, call)) if call and len(own) > 1 else ()

    def _implementations(self, places: tuple[Place, ...], caller: FileEntry) -> list[Place]:
        """A call of an interface's method, of one that subtypes override, or of a field, may run any of theirs."""
        methods = (place for place in places if place.symbol.kind == "method")
        found = [
            each for method in methods for each in self._evaluator.subtypes.overrides(method) or self._alike(method)
        ]
        found += [
            each for field in places if field.symbol.kind == "field" for each in functions_in(self._evaluator, field)
        ]
        return [each for each in found if _may_call(caller, each.file)][:MAX_GUESSES]

    def _alike(self, method: Place) -> list[Place]:
        """In the types that fit its interface without naming it."""
        types = self._evaluator.types
        owners = types.owner(method).places if languages()[method.file.language].structural_types else ()
        fit = (each for owner in owners for each in self._evaluator.subtypes.implementers(owner))
        return [each for owner in fit for each in types.member_of(owner, method.symbol.name).places if each != method]

    def _candidates(self, resolved: Resolution, name: Expression, word: str) -> tuple[Place, ...]:
        """An unknown member may be any definition of its name, unless built-in values have it."""
        may_be_member = name.language.implicit_self or name.is_member_name
        if resolved.is_certain or resolved.places or not may_be_member or word in collections().members:
            plausible = self._plausible(resolved.places, name.file)
            return resolved.places if resolved.is_certain and not plausible else plausible
        key = (word, name.language.family, name.file.scope)
        if key not in self._guesses:
            named = tuple(each for each in self._table.named(word, name.file) if not self._table.is_nested(each))
            self._guesses[key] = self._plausible(named, name.file)
        return self._guesses[key]

    def _plausible(self, places: tuple[Place, ...], caller: FileEntry) -> tuple[Place, ...]:
        found = (each for each in places if _may_call(caller, each.file))
        return tuple(sorted(found, key=lambda each: (file_order(self._view, each.file), each.symbol.line)))


def _edge(code: Code, offset: int, is_certain: bool) -> Edge:
    return Edge(code.file, code.line(offset), offset, "call", is_certain)


def _may_call(caller: FileEntry, home: FileEntry) -> bool:
    """Source calls neither its tests nor a bundle by guess."""
    is_bundle = home.generated and home.scope == "runtime"
    return home.scope == caller.scope or not (is_bundle or home.scope == "tests")
