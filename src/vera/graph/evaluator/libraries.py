"""What the members of collections and of object-relational mappers give. `conventions.toml` lists them."""

from vera.graph.evaluator.annotations import models_named, type_named
from vera.graph.evaluator.conventions import collections, factories, mapper
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.resolution import (
    FOREIGN_VALUE,
    UNKNOWN,
    Place,
    Resolution,
    certainly,
    collection_of,
    element_of,
    values_of,
)
from vera.records import TYPE_KINDS
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages
from vera.syntax.spelling import spelled


def from_library(evaluator: Evaluation, expression: Expression) -> Resolution | None:
    """What a member or a call gives that the project does not define."""
    word, receiver, members = expression.name, expression.receiver, mapper(expression.language.family)
    if receiver and word == "new":
        made = evaluator.value(receiver)
        return FOREIGN_VALUE if made.foreign else element_of(made)
    if _takes_a_model(expression) and (model := queried(evaluator, expression)) and model.places:
        return collection_of(model) if members.takes[word] == "many" else model._replace(is_instance=True)
    if word in factories() and (named := _made_by_factory(evaluator, expression)):
        return named
    if receiver is None or not (members.has(word) or collections().has(word)):
        return None
    whole = _rows(evaluator, receiver)
    if is_map := whole.is_map and word in collections().of_maps:
        whole = values_of(whole)
    is_a_model = whole.is_certain and whole.places and not whole.is_instance and not whole.module
    tables = (members,) if word in members.queries and not is_map else (members, collections())
    for each in tables if whole.is_collection else (members,) if is_a_model else ():
        if word in each.keeps:
            return collection_of(element_of(whole), whole.type_name)
        if word in each.picks:
            return element_of(whole)._replace(is_instance=True)
    return None


def queried(evaluator: Evaluation, call: Expression) -> Resolution | None:
    """The model that a mapper's function works on. None for any other function."""
    members = mapper(call.language.family)
    if not members.has(call.name):
        return None
    if _takes_a_model(call):
        return element_of(evaluator.value(call.positional[0]))
    if call.receiver:
        rows = _rows(evaluator, call.receiver)
        if any(each.symbol.name.endswith(tuple(members.managers)) for each in rows.places):
            return UNKNOWN
        return element_of(rows) if rows.places or rows.foreign in ("name", "value") else UNKNOWN
    if call.language.implicit_self:
        own = evaluator.types.enclosing_type(evaluator.table.code(call.file), call.start)
        return own if own.places and call.name != "create" else UNKNOWN
    outer = call_around(call)  # a condition that is built for the query around it
    return (outer and queried(evaluator, outer)) or UNKNOWN


def call_around(expression: Expression) -> Expression | None:
    """The nearest that has it among its arguments."""
    arguments = (
        each for each in (expression, *expression.ancestors()) if each.role == "argument" or each.kind == "function"
    )
    found = next(
        (each for each in arguments if each.kind == "function" or (each.parent and each.parent.kind != "index")), None
    )
    return found.parent if found and found.kind != "function" else None


def visited_by(callback: Expression | None) -> Expression | None:
    """The collection whose elements a callback is handed."""
    call = callback.parent if callback and callback.role == "argument" else None
    return call.receiver if call and call.name in collections().visits else None


def is_a_scope(evaluator: Evaluation, place: Place) -> bool:
    """A named query, which gives rows of the model that it is called on."""
    if place.symbol.kind != "method" or not (macro := mapper(languages()[place.file.language].family).scope):
        return False
    call = evaluator.table.code(place.file).declared(place.symbol).parent
    return call is not None and call.kind == "call" and call.name == macro


def _takes_a_model(call: Expression) -> bool:
    """`update(Order)` does, and `orders.update(...)` does not."""
    members = mapper(call.language.family)
    return (
        call.name in members.takes and bool(call.positional) and (call.name not in members.queries or not call.receiver)
    )


def _made_by_factory(evaluator: Evaluation, call: Expression) -> Resolution | None:
    callee = call.part("callee")
    generics = call.each("type") or (callee.arguments if callee and callee.kind == "index" else [])
    for named in (generics or call.positional)[:1]:
        named = (named.receiver if named.name == "class" else named) or named
        is_a_name = named.kind in ("name", "member") and named.name[:1].isupper()
        made = type_named(evaluator, named) if is_a_name else evaluator.stated(named) if generics else UNKNOWN
        if made.places and (generics or all(each.symbol.kind in TYPE_KINDS for each in made.places)):
            return made._replace(is_instance=True)
    return None


def _rows(evaluator: Evaluation, receiver: Expression) -> Resolution:
    """A manager that the project defines still gives its model's rows, and a client has a member for each model."""
    members, outer = mapper(receiver.language.family), receiver.receiver
    if receiver.kind == "member" and outer and receiver.name in members.keeps:
        return collection_of(element_of(evaluator.value(outer)))
    is_of_a_client = members.schema and receiver.kind == "member"
    if is_of_a_client and (models := models_named(evaluator, spelled(receiver.name, "{Name}"), members.schema)):
        return collection_of(certainly(models))
    return evaluator.value(receiver)
