"""Where a name in an expression is defined, and the expression that it was given there."""

from typing import NamedTuple

from vera.graph.code import Code
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.modules import Module
from vera.graph.evaluator.names import is_an_import
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.variables import Source, Variable, source_of, variable_at
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, VALUE_KINDS
from vera.syntax.expressions import Expression


class Named(NamedTuple):
    """A variable, a symbol or a module."""

    name: Expression  # in its definition; of a module, in its use
    place: Place | None = None
    module: Module | None = None

    @property
    def source(self) -> Source | None:
        is_a_value = not self.module and not (self.place and self.place.symbol.kind in CALLABLE_KINDS | NAMESPACE_KINDS)
        target = self.name.whole
        return source_of(target.call or target) if is_a_value else None


def definition(evaluator: Evaluation, expression: Expression | None) -> Named | None:
    """Of the name that an expression ends in. A member of an unknown object is taken for the only one of its name."""
    if not expression or not (name := expression.head):
        return None
    table, is_member = evaluator.table, name.is_member_name
    variable = None if is_member else variable_at(table.code(name.file), name, name.text)
    is_a_method_call = expression.kind == "call" and name.language.implicit_self
    if variable and not is_a_method_call and not is_an_import(evaluator, variable):
        return _of_variable(evaluator, variable)
    resolved = evaluator.scopes.or_default(evaluator.meaning(name))
    places = resolved.places
    if not places and is_member and not resolved.module and resolved.foreign in ("", "object"):
        places = tuple(each for each in table.named(name.text, name.file) if each.file.scope == name.file.scope)
    may_guess = is_member or name.language.visibility != "file"
    if places and (resolved.is_certain or (may_guess and len(places) == 1)):
        return named_at(evaluator, places[0])
    return Named(name, module=resolved.module) if resolved.module else None


def named_at(evaluator: Evaluation, place: Place) -> Named:
    return Named(evaluator.table.code(place.file).declared(place.symbol), place)


def function_called(evaluator: Evaluation, call: Expression) -> Place | None:
    named = definition(evaluator, call)
    return named.place if named and named.place and named.place.symbol.kind in CALLABLE_KINDS else None


def annotation_of(evaluator: Evaluation, expression: Expression | None) -> Expression | None:
    """The type that a variable's or a field's definition states."""
    named = definition(evaluator, expression)
    return named.source.annotation if named and named.source else None


def assigned(evaluator: Evaluation, named: Named) -> Expression | None:
    """The value of a variable, a constant or a field, or what a module exports without a name."""
    if named.module:
        return next((default_export(evaluator.table.code(each).root) for each in named.module.files[:1]), None)
    source = named.source
    if source and source.value and not source.steps and not source.parameter and source.holder.kind != "loop":
        return source.value
    if not named.place or named.place.symbol.kind not in VALUE_KINDS or not named.place.symbol.owner:
        return None
    code, word = evaluator.table.code(named.place.file), named.place.symbol.name
    if (key := (_only_value_set, word)) not in code.memory:
        code.memory[key] = _only_value_set(code, word)
    value: Expression | None = code.memory[key]
    return value


def _only_value_set(code: Code, field: str) -> Expression | None:
    """A field is declared in one place, and may be set in another."""
    uses = (code.at(offset).whole for offset in code.occurrences(field.encode()))
    setters = (each.parent for each in uses if each.name == field and each.role in ("target", "key"))
    values = [each.part("value") for each in setters if each and (each.kind != "pair" or code.language.typed_literals)]
    given = list(filter(None, values))
    return given[0] if len(given) == 1 else None


def default_export(root: Expression) -> Expression | None:
    for each in root.parts:
        target = each.part("target") if each.kind == "assign" else None
        if (each.kind == "export" and "default" in each.words) or (target and target.path == "module.exports"):
            return each.part("value") or each
    return None


def function_around(evaluator: Evaluation, parameter: Expression) -> Place | None:
    """The function of the outline whose parameter it is."""
    code = evaluator.table.code(parameter.file)
    symbol = code.function_at(parameter.start)
    return Place(code.file, symbol) if symbol and code.definition(symbol) is parameter.parent else None


def _of_variable(evaluator: Evaluation, variable: Variable) -> Named:
    """What a branch only may assign comes second."""
    given = [each for each in variable.writes if (source := source_of(each)) and (source.parameter or source.value)]
    name = given[-1] if given else variable.declared
    line = evaluator.table.code(name.file).line(name.start)
    own = [each for each in evaluator.table.on_line(name.text, name.file, line) if each.symbol.kind != "field"]
    is_parameter = (source := source_of(name)) is not None and source.parameter
    return Named(name, own[0] if own and not is_parameter else None)
