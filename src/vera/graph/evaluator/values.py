"""The type of an expression.

There is no type checker here. A type is known where the source states it, constructs it, returns it, or takes it from
a collection or a query. Anything else is unknown, and that never rules a definition out.
"""

from vera.graph.evaluator.annotations import NULLS, bound_of, by_convention, has_no_bound
from vera.graph.evaluator.conventions import builtins, collections, mapper, operators, strings
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.libraries import from_library, is_a_scope, visited_by
from vera.graph.evaluator.resolution import (
    FOREIGN_NAME,
    FOREIGN_OBJECT,
    FOREIGN_VALUE,
    UNKNOWN,
    Place,
    Resolution,
    certainly,
    collection_of,
    element_of,
    of_library,
    one_of,
    values_of,
)
from vera.graph.evaluator.signatures import function_of, parameters_of
from vera.graph.evaluator.variables import FRAME_KINDS, Source, Variable, source_of, variable_at
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, VALUE_KINDS
from vera.syntax.expressions import CALL_KINDS, Expression

MAX_OVERLOADS = 4
MAX_CHOICES = 8
_EITHER = ("or", "||", "??", "?:")
_CONDITIONS = ("==", "!=", "===", "!==", "<", ">", "<=", ">=", "!", "not", "instanceof", "is", "in")


def value(evaluator: Evaluation, expression: Expression) -> Resolution:
    if (own := evaluator.dialect_of(expression.file).value(evaluator, expression)) is not None:
        return own
    match expression.kind:
        case "name" | "member" | "call" | "new":
            return _named(evaluator, expression)
        case "string" | "symbol":
            return of_library("string")
        case "literal":
            return _literal(expression.text)
        case "function":
            return of_library("function")
        case "list":
            items = [evaluator.value(each) for each in expression.each("item")[:MAX_CHOICES]]
            return collection_of(one_of(items), "[]")._replace(items=tuple(items))
        case "loop" if item := expression.part("item"):
            return collection_of(evaluator.value(item), "[]")
        case "cast":
            is_kept = (stated := expression.part("type")) is None or stated.text == "const"
            return evaluator.value(expression.part("value")) if is_kept else evaluator.stated(stated)
        case "bind" | "assign":
            return evaluator.value(expression.part("value"))
        case "choice" | "block":
            return _any_value(evaluator, expression.each("value"))
        case "operation":
            return _operation(evaluator, expression)
        case "index" | "slice":
            return _element(evaluator, expression)
    return UNKNOWN


def type_of(evaluator: Evaluation, resolved: Resolution) -> Resolution:
    if resolved.variable:
        return evaluator.table.memoized(_type_of_variable, evaluator, resolved.variable)
    if not resolved.places or resolved.module:
        return resolved
    places = resolved.places[:MAX_OVERLOADS]
    found = one_of([evaluator.table.memoized(_type_of_definition, evaluator, place) for place in places])
    return found if resolved.is_certain else Resolution(found.places, is_instance=True)


def result(evaluator: Evaluation, function: Place) -> Resolution:
    definition = evaluator.table.code(function.file).definition(function.symbol)
    if definition is None or definition.kind != "function":
        return UNKNOWN
    prototype = definition.parent if definition.role == "target" and definition.parent else definition
    results = [evaluator.stated(each) for each in definition.each("type") or prototype.each("type")] or [UNKNOWN]
    if results[0].is_certain or results[0].places or len(results) > 1:
        return results[0]._replace(items=tuple(results)) if len(results) > 1 else results[0]
    inferred = _any_value(evaluator, returned_by(evaluator, definition))
    return inferred if inferred.places or inferred.foreign == "value" else UNKNOWN


def returned_by(evaluator: Evaluation, function: Expression) -> list[Expression]:
    """The values that it may give. A generator gives none of those that it yields."""
    body = function.part("body")
    if body and body.kind not in ("block", "other"):
        return [body]
    exits = [each for each in function.walk(skipping=FRAME_KINDS) if each.kind == "return"]
    found = [value for each in exits for value in each.each("value")[:1]]
    if body and (
        evaluator.dialect_of(function.file).returns_last
        or (function.role == "argument" and function.text.startswith("{"))
    ):
        is_wrapped = body.parts and (body.parts[-1].span, body.parts[-1].kind) == (body.span, "block")
        last = (body.parts[-1] if is_wrapped else body).parts[-1:]
        found += [each for each in last if each.kind not in ("other", "return")]
    return [] if any("yield" in each.words for each in exits) else found


def operator_methods(evaluator: Evaluation, expression: Expression) -> Resolution:
    """Those that an operation, an index, or the call of a value runs."""
    if expression.kind in CALL_KINDS:
        signs, operand = ["()"], expression.callee
    elif expression.kind == "index":
        signs, operand = ["[]=" if expression.role == "target" else "[]"], expression.part("receiver")
    else:
        signs, operand = expression.words, expression.part("operand") or expression.part("target")
    names = [name for sign in signs for name in operators(expression.language.family).get(sign, ())]
    operands = expression.each("operand")
    operand = operands[-1] if "in" in signs and operands else operand
    callee = evaluator.meaning(operand.head) if names and operand and operand.head and signs == ["()"] else UNKNOWN
    is_a_value = all(each.symbol.kind in VALUE_KINDS for each in callee.places)
    receiver = evaluator.value(operand) if names and operand and is_a_value else UNKNOWN
    found = (evaluator.types.member(receiver, name, expression.file) for name in names if receiver.places)
    methods = next((each for each in found if each.places), UNKNOWN)
    # Of a sign's two forms, the one for a single operand has fewer parameters.
    counts = {each: len(parameters_of(function_of(evaluator.table, each))) for each in methods.places}
    count = (min if len(operands) == 1 else max)(counts.values(), default=0)
    return methods._replace(
        places=tuple(each for each in counts if counts[each] == count or not operands), receivers=receiver.places
    )


def _literal(text: str) -> Resolution:
    if text.lower() in ("true", "false"):
        return of_library("bool")
    if text[:1].isdigit():
        is_whole = text.lower().startswith("0x") or not set(text.lower()) & set(".efd")
        return of_library(
            ("long" if text[-1] in "lL" else "int") if is_whole else "float" if text[-1] in "fF" else "double"
        )
    return {"'": of_library("char"), "/": FOREIGN_VALUE}.get(text[:1], UNKNOWN)


def _any_value(evaluator: Evaluation, choices: list[Expression]) -> Resolution:
    values = [each for each in choices if each.text not in NULLS]
    return one_of([evaluator.value(each) for each in values]) if len(values) <= MAX_CHOICES else UNKNOWN


def _operation(evaluator: Evaluation, operation: Expression) -> Resolution:
    operands = operation.each("operand")
    if any(each in _EITHER for each in operation.words):
        return _any_value(evaluator, operands)
    if any(each in _CONDITIONS for each in operation.words):
        return of_library("bool")
    if (methods := operator_methods(evaluator, operation)).places:
        return evaluator.of(methods)
    values = [evaluator.value(each) for each in operands[:MAX_CHOICES]]
    if operation.words in ([], ["+"]) and any(each.type_name.lower() == "string" for each in values):
        return of_library("string")
    return values[0] if values and values[0].foreign == "value" and len(set(values)) == 1 else UNKNOWN


def _element(evaluator: Evaluation, index: Expression) -> Resolution:
    whole, keys = evaluator.value(index.part("receiver")), index.arguments
    if index.kind == "slice" or (keys and (keys[0].kind == "slice" or ".." in keys[0].words)):
        return whole if whole.is_collection else UNKNOWN
    if values_of(whole).is_collection:
        return element_of(values_of(whole))
    if (methods := operator_methods(evaluator, index)).places and whole.is_instance:
        return evaluator.of(methods)
    return whole if whole.places and not whole.is_instance else UNKNOWN  # a type with its arguments


def _named(evaluator: Evaluation, expression: Expression) -> Resolution:
    code, name, receiver = evaluator.table.code(expression.file), expression.head, expression.receiver
    if expression.kind == "new" and (made := evaluator.stated(expression.callee)) != UNKNOWN:
        return made._replace(is_instance=not made.is_certain)
    if name is None:
        return UNKNOWN
    word, is_called = name.text, expression.kind in CALL_KINDS
    if receiver is None and word in (*code.language.self_names, *code.language.super_names):
        own = evaluator.types.enclosing_type(code, name.start)
        if word in code.language.self_names:
            return own._replace(is_instance=True)
        if own.places and not variable_at(code, name, word):
            return evaluator.types.inherited_by(own.places[0])
    if entry := next(filter(None, (code.import_in(each) for each in expression.arguments[:1])), None):
        return evaluator.scopes.imported(code.file, entry)
    if local := next((each for each in code.names.locals if each.name == word and not receiver), None):
        return by_convention(evaluator, code.file, local.type)
    resolved = evaluator.meaning(name)
    if not is_called and word in collections().parameters and not resolved.variable and receiver is None:
        return _visited(evaluator, name.enclosing("function"))
    if resolved.places and all(is_a_scope(evaluator, each) for each in resolved.places):
        return collection_of(
            element_of(evaluator.value(receiver)) if receiver else evaluator.types.enclosing_type(code, name.start)
        )
    takes_a_callback = [each.kind for each in expression.arguments[:1]] == ["function"]
    if takes_a_callback and word in collections().runs and not resolved.places:
        return _any_value(evaluator, returned_by(evaluator, expression.arguments[0]))
    if not (resolved.is_certain and (resolved.places or resolved.variable)) and (
        given := from_library(evaluator, expression)
    ):
        return given
    if resolved.foreign == "name":
        return _foreign(evaluator, expression, word)
    if resolved.foreign == "value" and (
        word in collections().builds or evaluator.value(receiver).type_name.lower() in ("string", "str")
    ):
        return of_library("string") if word in strings().trims else FOREIGN_VALUE
    if resolved.foreign:
        is_a_librarys = resolved.foreign == "inherited" and word in mapper(code.language.family).inherited
        return FOREIGN_NAME if is_a_librarys else UNKNOWN
    return _result_of_call(evaluator, expression, resolved) if is_called else _value_of_name(evaluator, name, resolved)


def _result_of_call(evaluator: Evaluation, call: Expression, callee: Resolution) -> Resolution:
    found = evaluator.of(evaluator.scopes.or_default(callee))
    holds_a_value = callee.variable or any(each.symbol.kind in VALUE_KINDS for each in callee.places)
    if not holds_a_value or (found.places and not found.is_instance):
        return found
    calls_accessors = evaluator.dialect_of(call.file).bare_calls or call.language.separate_fields
    if callee.places and (calls_accessors or call.name != last_name(callee.places[0].symbol.name)):
        return found  # by an accessor
    return evaluator.of(methods) if (methods := operator_methods(evaluator, call)).places else UNKNOWN


def _value_of_name(evaluator: Evaluation, name: Expression, resolved: Resolution) -> Resolution:
    found = evaluator.of(resolved)
    if found == UNKNOWN and name.text[:1].isupper() and not name.is_member_name:
        return bound_of(evaluator, name)
    # A method that is not called may be a property, which stands for its value. A function is just itself.
    is_itself = any(each.symbol.kind == "function" for each in resolved.places) and found.places != resolved.places
    return UNKNOWN if is_itself and not name.language.implicit_self else found


def _foreign(evaluator: Evaluation, expression: Expression, word: str) -> Resolution:
    """A library's function may return anything, and a name that nothing defines may be an unseen variable."""
    language, is_a_type = expression.language, word[:1].isupper() and not has_no_bound(word)
    if expression.kind in CALL_KINDS:
        is_made = (is_a_type and language.visibility == "file") or expression.path in collections().makers
        return of_library(word) if is_made else UNKNOWN
    entries = evaluator.scopes.bindings(expression.file).get(word, ())
    if expression.receiver or (is_a_type and entries) or (word[:1].isupper() and word in builtins(language.family)):
        return FOREIGN_NAME
    if entries:
        return FOREIGN_OBJECT if entries[0].name and not language.static_modules else FOREIGN_NAME
    return FOREIGN_NAME if is_a_type and language.visibility == "file" else UNKNOWN


def _type_of_definition(evaluator: Evaluation, place: Place) -> Resolution:
    file, symbol = place
    if symbol.kind not in CALLABLE_KINDS | VALUE_KINDS:
        return certainly([place])
    code = evaluator.table.code(file)
    members = code.members(symbol)
    if symbol.kind in VALUE_KINDS:
        if (field := code.field(symbol)) and field.type:
            return evaluator.types.owner(place) if field.type == "self" else by_convention(evaluator, file, field.type)
        if symbol.kind != "field" and any(each.kind in ("method", "field") for each in members):  # an object literal
            return certainly([place])
        return _type_of_target(evaluator, code.declared(symbol).whole)
    if any(each.kind == "method" and each.line > symbol.end for each in members):  # a constructor function
        return certainly([place])
    definition = code.definition(symbol)
    if last_name(symbol.owner) in (
        symbol.name,
        *(each.text for each in (definition.each("name") if definition else ())),
    ):
        return evaluator.types.owner(place)  # a constructor, also a named one
    is_changed = symbol.role == "decorated" and not (definition and definition.part("type"))  # perhaps, by a decorator
    return UNKNOWN if is_changed else evaluator.result(place)


def _type_of_variable(evaluator: Evaluation, variable: Variable) -> Resolution:
    source = source_of(variable.declared)
    if source and source.annotation and (stated := _type_of_target(evaluator, variable.declared)) != UNKNOWN:
        return stated
    given = [each for each in variable.writes if not _is_empty(source_of(each))]
    return one_of([_type_of_target(evaluator, each) for each in given[:MAX_CHOICES]])


def _is_empty(source: Source | None) -> bool:
    """A declaration that leaves the value to a later assignment."""
    is_plain = source is not None and source.holder.kind in ("bind", "assign") and not source.parameter
    return is_plain and source is not None and (source.value is None or source.value.text in NULLS)


def _type_of_target(evaluator: Evaluation, target: Expression) -> Resolution:
    if not (source := source_of(target)):
        return UNKNOWN
    found = given_to(evaluator, source)
    for step in source.steps:
        if isinstance(step, str):
            found = evaluator.of(member) if (member := evaluator.member(found, step, target.file)).places else UNKNOWN
        else:
            found = _item(found, step)
    return UNKNOWN if found.foreign in ("name", "object") else found


def given_to(evaluator: Evaluation, source: Source) -> Resolution:
    """The type of a whole target, before a pattern takes it apart."""
    if (own := evaluator.dialect_of(source.holder.file).given(evaluator, source)) is not None:
        return own
    if source.annotation and (
        (stated := evaluator.stated(source.annotation)) != UNKNOWN
        or source.annotation.text not in ("var", "auto", "final", "const")
    ):
        return collection_of(stated, "[]") if "..." in source.holder.words else stated
    if parameter := source.parameter:
        function = parameter.parent
        is_first = function is not None and function.part("parameter") is parameter
        return _visited(evaluator, function) if is_first else UNKNOWN
    found = evaluator.value(source.value)
    if source.holder.kind == "loop":
        found = element_of(found) if found.is_collection else UNKNOWN
    return found if source.position is None else _item(found, source.position)


def _item(whole: Resolution, position: int) -> Resolution:
    if position < len(whole.items):
        return whole.items[position]
    return element_of(whole) if whole.is_collection or (position == 0 and not whole.foreign) else UNKNOWN


def _visited(evaluator: Evaluation, callback: Expression | None) -> Resolution:
    visited = evaluator.value(visited_by(callback))
    return element_of(visited) if visited.is_collection else UNKNOWN
