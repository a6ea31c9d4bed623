"""Functions that are stored in a field, and called through it."""

from collections.abc import Iterator

from vera.graph.edges import Edge
from vera.graph.evaluator.definitions import definition
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import UNKNOWN, Place, element_of
from vera.graph.occurrences import Occurrences
from vera.records import CALLABLE_KINDS, VALUE_KINDS
from vera.syntax.expressions import Expression


def calls_through_field(evaluator: Evaluator, function: Expression) -> Iterator[Edge]:
    """None is certain, since the field may hold another function by then."""
    for field in _fields_given(evaluator, function):
        for edge in Occurrences(evaluator, field.symbol.name, [field]).everywhere():
            if edge.kind == "call" and (edge.is_certain or edge.file == field.file):
                yield edge._replace(
                    is_certain=False, target=None, via="callback", label=f"through {field.symbol.qualified_name}"
                )


def functions_in(evaluator: Evaluator, field: Place) -> Iterator[Place]:
    """Those that are stored in it under its name."""
    for edge in Occurrences(evaluator, field.symbol.name, [field]).everywhere():
        if not edge.is_certain or edge.kind != "use":
            continue
        holder = evaluator.table.code(edge.file).at(edge.offset).whole.parent
        stored = holder.part("value") if holder and holder.kind in ("pair", "assign", "bind") else None
        named = definition(evaluator, stored)
        if named and named.place and named.place.symbol.kind in CALLABLE_KINDS and not named.name.call:
            yield named.place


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
