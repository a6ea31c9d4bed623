"""Functions that are stored in a field, a variable or a table, and called through it."""

from collections.abc import Iterator

from vera.graph.edges import Edge
from vera.graph.evaluator.definitions import Named, definition, function_around
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import UNKNOWN, Place, element_of
from vera.graph.evaluator.signatures import function_of, is_constructor, matched, parameters_of
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.handlers import place_of
from vera.graph.occurrences import Occurrences
from vera.graph.targets import is_known_to_all
from vera.records import CALLABLE_KINDS, VALUE_KINDS
from vera.syntax.expressions import Expression

MAX_FORWARDINGS = 8
# Calls whose result holds their receiver's or their arguments' functions, and those that add to their receiver
_PASSES_ON = frozenset({"append", "bind", "partial", "get", "fetch", "values", "Clone", "list"})
_ADDS = frozenset({"append", "push", "add", "Add", "put", "set", "unshift", "setdefault"})


class Pointers:
    def __init__(self, evaluator: Evaluator, callers: Callers) -> None:
        self._evaluator, self._table, self._callers = evaluator, evaluator.table, callers

    def held_by(self, name: Expression) -> list[Place]:
        """The functions that a field or a variable may hold, or a list or a table in it."""
        named = definition(self._evaluator, name.whole)
        if named and named.place:
            return self._table.remembered((Pointers, named.place), lambda: self._all_in(named))
        return self._all_in(named) if named else []

    def _all_in(self, named: Named) -> list[Place]:
        return list(dict.fromkeys(self._in(named, set(), 0, is_stored=False)))

    def _in(self, named: Named, seen: set[object], depth: int, *, is_stored: bool) -> Iterator[Place]:
        """A parameter is followed to its callers only on the way to a field. Else it is each caller's own callback."""
        source, place = named.source, named.place
        if (place or named.name) in seen or depth > MAX_FORWARDINGS:
            return
        seen.add(place or named.name)
        values = [source.value] if source and source.value else []
        if place and place.symbol.kind in VALUE_KINDS and not is_known_to_all(place.file.language):
            values, is_stored = (
                values + [each for use in self._callers.sure_uses_near(place) for each in _stored(use)],
                True,
            )
        if is_stored and source and source.parameter:
            values += self._arguments_for(source.parameter, named.name)
        for value in values:
            yield from self._behind(value, seen, depth + 1, is_stored=is_stored)

    def _behind(self, value: Expression, seen: set[object], depth: int, *, is_stored: bool) -> Iterator[Place]:
        if value.kind == "function":
            yield place_of(self._table.code(value.file), value)
        elif value.kind in ("name", "member"):
            named = definition(self._evaluator, value)
            if named and named.place and named.place.symbol.kind in CALLABLE_KINDS:
                yield named.place
            elif named:
                yield from self._in(named, seen, depth, is_stored=is_stored)
        else:
            for part in _holders_in(value):
                yield from self._behind(part, seen, depth, is_stored=is_stored)

    def _arguments_for(self, parameter: Expression, name: Expression) -> list[Expression]:
        if not (function := function_around(self._evaluator, parameter)):
            return []
        owners = self._evaluator.types.owner(function).places if is_constructor(function.symbol) else ()
        calls = (use.call for each in (function, *owners) for use in self._callers.sure_uses_near(each) if use.call)
        parameters = parameters_of(function_of(self._table, function))
        given = (pair for call in calls for pair in matched(parameters, call))
        return [value for taker, value in given if taker and taker.target.holds(name)]


def _stored(use: Expression) -> list[Expression]:
    """What a use assigns or adds to a field."""
    target = use.whole
    if target.role == "receiver" and target.parent and target.parent.kind == "index":
        target = target.parent
    if target.role in ("target", "key") and target.parent:
        return target.parent.each("value")
    call = target.parent.call if target.role == "receiver" and target.parent else None
    return call.positional[-1:] if call and call.name in _ADDS else []


def _holders_in(value: Expression) -> list[Expression]:
    if value.kind in ("list", "object", "pair", "choice", "cast", "spread") or value.text.endswith("}"):
        return [each for each in value.parts if each.role in ("item", "value", "argument")]
    if value.kind == "index":
        return value.each("receiver")
    return list(filter(None, (value.receiver, *value.positional))) if value.name in _PASSES_ON else []


def calls_through_field(evaluator: Evaluator, function: Expression) -> Iterator[Edge]:
    """None is certain, since the field may hold another function by then."""
    for field in _fields_given(evaluator, function):
        for edge in Occurrences(evaluator, field.symbol.name, [field]).everywhere():
            if edge.kind == "call" and (edge.is_certain or edge.file == field.file):
                yield edge._replace(
                    is_certain=False, target=None, via="callback", label=f"through {field.symbol.qualified_name}"
                )


def _fields_given(evaluator: Evaluator, value: Expression) -> list[Place]:
    """By a key, by an assignment, or by its position in a struct's initializer."""
    holder, found = value.parent, UNKNOWN
    if holder and value.role == "value" and (key := holder.part("key")):
        found = evaluator.label(key, key.content)
    elif holder and value.role == "value" and (target := holder.part("target")) and target.receiver and target.head:
        found = evaluator.meaning(target.head)
    elif holder and holder.kind in ("object", "new") and value.language.typed_literals:
        made = element_of(evaluator.value(holder) if holder.kind == "new" else evaluator.expected(holder))
        fields = [each for owner in made.places[:1] for each in evaluator.types.fields_of(owner)]
        return fields[holder.each(value.role).index(value) :][:1]
    is_a_slot = (each.symbol.kind in VALUE_KINDS or value.language.object_literals for each in found.places)
    return list(found.places) if found.is_certain and all(is_a_slot) else []
