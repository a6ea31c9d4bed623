"""The type that a place expects: of a call's keyword arguments, of a literal, of a pattern or of a tag's props.

`NOTHING` means that a label there names no field, and `UNKNOWN` that it may name any.
"""

from vera.graph.evaluator.conventions import mapper
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.libraries import queried
from vera.graph.evaluator.resolution import NOTHING, UNKNOWN, Place, Resolution, values_of
from vera.graph.evaluator.signatures import CONSTRUCTORS, function_of, matched, parameters_of
from vera.graph.evaluator.values import given_to
from vera.graph.evaluator.variables import source_of
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages


def expected(evaluator: Evaluation, expression: Expression) -> Resolution:
    if (outer := expression.parent) is None:
        return UNKNOWN
    if expression.role in ("target", "parameter") and (source := source_of(expression)):
        return evaluator.expected(outer) if source.steps else given_to(evaluator, source)
    match outer.kind, expression.role:
        case "cast", "value" if (stated := outer.part("type")) and stated.text != "const":
            return evaluator.stated(stated)
        case "bind" | "assign", "value":
            return _of_assignee(evaluator, outer, expression)
        case "pair", "value" if (key := outer.part("key")) and outer.parent:
            return _of_key(evaluator, outer.parent, key)
        case ("return", "value") | ("function", "body") if function := expression.enclosing("function"):
            values, results = outer.each("value"), function.each("type")
            stated = results[values.index(expression)] if len(values) == len(results) > 1 else function.part("type")
            return evaluator.stated(stated.part("type") if stated and stated.kind == "bind" else stated)
        case "new", "argument" if (made := evaluator.value(outer)).is_collection:
            return made
        case "call" | "new", "argument":
            return _of_argument(evaluator, outer, expression)
        case "list" | "choice" | "operation" | "cast", _:
            return evaluator.expected(outer)
        case "object", "item" if expression.language.typed_literals:
            return evaluator.expected(outer)
    return UNKNOWN


def built_by(evaluator: Evaluation, call: Expression, name: str) -> Resolution:
    """A label names a field where it sets no parameter that a function of the project spells out."""
    if call.kind == "new" and call.language.typed_literals:
        made = evaluator.value(call) if call.callee else evaluator.expected(call)
        return made if made.is_certain or not call.callee else NOTHING
    callee = _callee(evaluator, call)
    if functions := [each for each in callee.places if each.symbol.kind in CALLABLE_KINDS and callee.is_certain]:
        parameters = parameters_of(function_of(evaluator.table, functions[0]))
        is_handed_on = any("**" in each.target.words for each in parameters) and not _takes(
            evaluator, functions[0], name
        )
        return UNKNOWN if is_handed_on else NOTHING
    if (model := queried(evaluator, call)) is None:
        model = evaluator.value(call if call.kind == "new" else call.callee)
        if not model.places or model.places[0].symbol.kind not in NAMESPACE_KINDS:
            return NOTHING
    elif call.name != "new":
        return model
    # A constructor's own parameter often sets the field of its name, but need not.
    members = (evaluator.types.member_of(place, each) for place in model.places for each in CONSTRUCTORS)
    is_parameter = any(_takes(evaluator, place, name) for each in members for place in each.places)
    return model._replace(is_certain=model.is_certain and not is_parameter)


def props_of_tag(evaluator: Evaluation, tag: Expression) -> Resolution:
    if not tag.head or not evaluator.table.code(tag.file).is_call(tag.head.start):
        return NOTHING
    component = _callee(evaluator, tag)
    if not component.is_certain or not component.places:
        return NOTHING if component.foreign == "name" else UNKNOWN
    return evaluator.dialect_of(tag.file).props(evaluator, component.places[-1])


def _callee(evaluator: Evaluation, call: Expression) -> Resolution:
    return evaluator.scopes.or_default(evaluator.meaning(call.head)) if call.head else UNKNOWN


def _of_assignee(evaluator: Evaluation, holder: Expression, value: Expression) -> Resolution:
    targets, values = holder.each("target"), holder.each("value")
    target = targets[values.index(value)] if len(targets) == len(values) else None
    if (source := target and source_of(target)) and source.annotation:
        return evaluator.stated(source.annotation)
    return evaluator.value(target) if target and (holder.kind == "assign" or target.kind == "member") else UNKNOWN


def _of_key(evaluator: Evaluation, holder: Expression, key: Expression) -> Resolution:
    """Under a key of a query, such as `where`, the keys are still the model's fields."""
    whole = evaluator.value(holder) if holder.kind == "new" else evaluator.expected(holder)
    if whole.is_map:
        return values_of(whole)
    if (member := evaluator.label(key, key.content)).places:
        return evaluator.of(member._replace(is_certain=member.is_certain or whole.is_certain))
    return whole if any(languages()[each.file.language].declarative for each in whole.places) else UNKNOWN


def _of_argument(evaluator: Evaluation, call: Expression, argument: Expression) -> Resolution:
    callee = _callee(evaluator, call)
    stated = source.annotation if callee.variable and (source := source_of(callee.variable.declared)) else None
    if stated and stated.kind == "function":
        return _taken_by(evaluator, stated, call, argument)
    if not callee.is_certain or not callee.places:
        return (mapper(call.language.family).has(call.name) and queried(evaluator, call)) or UNKNOWN
    function = callee.places[-1]
    if function.symbol.kind == "class":
        constructors = (evaluator.types.member_of(function, each).places for each in CONSTRUCTORS)
        function = next(filter(None, constructors), [function])[0]
    return _taken_by(evaluator, function_of(evaluator.table, function), call, argument)


def _taken_by(evaluator: Evaluation, function: Expression | None, call: Expression, argument: Expression) -> Resolution:
    taken = matched(parameters_of(function), call)
    return next((evaluator.stated(each.type) for each, given in taken if each and given is argument), UNKNOWN)


def _takes(evaluator: Evaluation, function: Place, name: str) -> bool:
    return any(each.label == name.removesuffix("=") for each in parameters_of(function_of(evaluator.table, function)))
