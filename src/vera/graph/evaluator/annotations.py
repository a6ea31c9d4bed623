"""The types that an annotation names."""

import re

from vera.graph.evaluator.conventions import mapper, type_roles
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.resolution import (
    FOREIGN_VALUE,
    UNKNOWN,
    Place,
    Resolution,
    certainly,
    collection_of,
    of_library,
)
from vera.graph.evaluator.variables import source_of, variable_at
from vera.records import NAMESPACE_KINDS, FileEntry
from vera.syntax.expressions import Expression

NULLS = ("null", "nil", "None", "undefined", "nullptr", "NULL", "void")
_WITHIN_TYPES = ("member", "index", "list", "choice", "operation", "pair", "other")


def has_no_bound(name: str) -> bool:
    """Whether a value of a type with this name could be anything, as with a type parameter."""
    return bool(re.fullmatch(type_roles()["unbounded"], name))


def is_in_a_type(name: Expression) -> bool:
    while name.role not in ("type", "base") and name.parent:
        if name.parent.kind not in _WITHIN_TYPES and name.parent.role != "type":
            break
        name = name.parent
    return name.role in ("type", "base") or (name.role == "callee" and bool(name.parent and name.parent.kind == "new"))


def type_named(evaluator: Evaluation, path: Expression, word: str = "") -> Resolution:
    """What a name or a member means where a type is expected."""
    code, scopes, dialect = evaluator.table.code(path.file), evaluator.scopes, evaluator.dialect_of(path.file)
    first, *rest = [each.name for each in path.chain] or [path.text]
    if (resolved := dialect.qualified(evaluator, path) if rest else None) is None:
        first = word if word and not rest else first
        nested = [each for each in scopes.nested(code, path.start, first) if each.symbol.kind in NAMESPACE_KINDS]
        resolved = certainly(nested) if nested else dialect.at_top(evaluator, path, first)
        if rest and not resolved.places and first not in scopes.bindings(code.file):
            resolved = scopes.by_path(
                code.file, ("::" if "::" in path.text else ".").join([first, *rest[:-1]]), rest[-1]
            )
        else:
            for name in rest:
                resolved = evaluator.types.member(resolved, name, code.file)
    resolved = scopes.or_default(resolved)
    return resolved._replace(
        places=tuple(each for each in resolved.places if each.symbol.kind not in ("method", "field"))
    )


def stated(evaluator: Evaluation, annotation: Expression) -> Resolution:
    if (own := evaluator.dialect_of(annotation.file).stated(evaluator, annotation)) is not None:
        return own
    parts = [each for each in annotation.parts if each.text not in NULLS]
    match annotation.kind:
        case "name" | "member":
            return _named(evaluator, annotation)
        case "index":
            return _generic(evaluator, annotation)
        case "string" if len(parts) == 1:  # a quoted annotation
            inner = evaluator.table.code(annotation.file).fragment(*parts[0].span, annotation.grammar).parts
            is_code = inner and not evaluator.table.code(annotation.file).is_inert(parts[0].start)
            return evaluator.stated(inner[0]) if is_code else FOREIGN_VALUE
        case "list":
            return _tuple([evaluator.stated(each) for each in annotation.each("item")])
        case "pair":
            return _map(evaluator.stated(annotation.part("value")))
        case "type":  # `struct node`
            return evaluator.stated(annotation.part("name"))
        case "bind":
            return evaluator.stated(annotation.part("type"))
        case "object":
            return _written_out(evaluator, annotation)
        case "choice" | "operation" | "other":
            return union([evaluator.stated(each) for each in parts])
    return UNKNOWN


def by_convention(evaluator: Evaluation, user: FileEntry, text: str) -> Resolution:
    """Of a type that a framework derives, such as `Order` or `shop.Order[]`."""
    name = re.split(r"\W+", text.removesuffix("[]").rstrip("?"))[-1]
    found = evaluator.scopes.at_top(user, name)
    if not (found.is_certain and found.places) and len(free := evaluator.table.free(name, user)) == 1:
        found = certainly(free)
    return (
        collection_of(found) if text.endswith("[]") else found._replace(is_instance=True) if found.places else UNKNOWN
    )


def union(values: list[Resolution]) -> Resolution:
    """A value has the members of each."""
    if len(values) == 1:
        return values[0]
    places = tuple(dict.fromkeys(place for each in values for place in each.places))
    if not places:
        return FOREIGN_VALUE if values and all(each.foreign for each in values) else UNKNOWN
    return Resolution(places, all(each.is_certain for each in values), is_instance=True)


def _tuple(items: list[Resolution]) -> Resolution:
    return collection_of(items[0], "[]") if len(items) == 1 else of_library("()")._replace(items=tuple(items))


def _map(held: Resolution) -> Resolution:
    is_known = held.is_certain and held.places
    return Resolution(held.places, is_instance=True, is_map=True, type_name="{}") if is_known else of_library("{}")


def _generic(evaluator: Evaluation, annotation: Expression) -> Resolution:
    generic, roles = annotation.part("receiver"), type_roles()
    name, arguments = generic.name if generic else "", [each for each in annotation.arguments if each.text not in NULLS]
    if re.fullmatch(roles["transparent"], name):
        return union([evaluator.stated(each) for each in arguments[: len(arguments) if name == "Union" else 1]])
    outer = evaluator.stated(generic)
    is_a_query = re.fullmatch(roles["queries"], name)
    if not arguments or (outer.places and not is_a_query):
        return outer
    if re.fullmatch(roles["maps"], name):
        return _map(evaluator.stated(arguments[-1]))
    held = [evaluator.stated(each) for each in arguments]
    if name.lower() == "tuple":
        return _tuple(held[:1] if arguments[-1].text == "..." else held)
    if re.fullmatch(roles["collections"], name):
        return collection_of(held[0], name)
    if is_a_query and held[0].is_certain and held[0].places and not outer.places:
        return collection_of(held[0])
    places = tuple(place for each in held for place in each.places)
    if outer.places or not places:
        return outer if outer.places or all(each.foreign for each in held) else UNKNOWN
    # A library's wrapper may hand on the members of what it holds.
    return Resolution(
        places, is_instance=True, type_name=name * evaluator.dialect_of(annotation.file).has_opaque_generics
    )


def _written_out(evaluator: Evaluation, annotation: Expression) -> Resolution:
    """Its members belong to the definition that it stands in."""
    code = evaluator.table.code(annotation.file)
    for name in filter(None, (each.part("target") or each.part("name") for each in annotation.parts)):
        for place in evaluator.table.on_line(name.text, code.file, code.line(name.start)):
            if owner := evaluator.table.parent(place):
                return Resolution((Place(code.file, owner),), is_certain=True, is_instance=True)
    return UNKNOWN


def _named(evaluator: Evaluation, path: Expression) -> Resolution:
    code, name = evaluator.table.code(path.file), path.name
    if path.text.lower() in ("self", "static", *code.language.self_names):
        return evaluator.types.enclosing_type(code, path.start)._replace(is_instance=True)
    variable = variable_at(code, path, name) if path.kind == "name" and name[:1].isupper() else None
    if variable and (source := source_of(variable.declared)) and "generic" in (source.target.role, source.holder.role):
        return bound_of(evaluator, path)
    resolved = type_named(evaluator, path)
    if resolved.places and all(each.symbol.kind in NAMESPACE_KINDS for each in resolved.places):
        return _through_alias(evaluator, resolved)
    if models := _generated_from(evaluator, path):
        return Resolution(tuple(models), is_certain=True, is_instance=True)
    # A type parameter is never qualified, so `testing.T` is a type.
    if has_no_bound(name if len(name) > 1 else path.text):
        return UNKNOWN
    if resolved.foreign:
        return of_library(name)
    value = evaluator.of(resolved)  # a variable that stands for a type may stand for any
    return UNKNOWN if value.foreign else value._replace(is_instance=bool(value.places))


def _through_alias(evaluator: Evaluation, resolved: Resolution) -> Resolution:
    """An alias of a list is a list. Any other keeps its own members, and `Evaluation.member` finds the rest."""
    file, symbol = resolved.places[0]
    definition = evaluator.table.code(file).definition(symbol) if symbol.kind == "type_alias" else None
    meant = evaluator.stated(definition.part("value")) if definition else UNKNOWN
    has_methods = any(each.owner == symbol.name for each in evaluator.table.outline(file))
    return meant if (meant.is_collection or meant.is_map) and not has_methods else resolved._replace(is_instance=True)


def bound_of(evaluator: Evaluation, use: Expression, name: str = "") -> Resolution:
    """What the heads around a use of a type parameter demand of it, as in `<S: Speak>` or `where S: Speak`."""
    generics = (
        each for outer in use.ancestors() if outer.kind in ("function", "type") for each in outer.each("generic")
    )
    own = (each for each in generics if any(target.text == (name or use.text) for target in each.each("target")))
    bounds = [evaluator.stated(bound) for each in own for bound in each.each("type")]
    return union([each for each in bounds if each.places]) if any(each.places for each in bounds) else UNKNOWN


def _generated_from(evaluator: Evaluation, path: Expression) -> list[Place]:
    """The model behind a type of the client that is generated from a schema."""
    members = mapper(path.language.family)
    entries = evaluator.scopes.bindings(path.file).get(path.text.partition(".")[0], ()) if members.schema else ()
    if not any(members.schema in each.module for each in entries):
        return []
    return models_named(evaluator, re.sub(members.generated, "", path.name), members.schema)


def models_named(evaluator: Evaluation, name: str, family: str) -> list[Place]:
    return [each for each in evaluator.table.in_family(name, family) if each.symbol.kind in NAMESPACE_KINDS]
