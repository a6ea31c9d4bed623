"""Why a call does not fit a function."""

import re
from typing import NamedTuple

from vera.graph.evaluator.conventions import primitive
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.overloads import Fit, fit_of, is_labelled_so
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import Parameter, function_of, is_constructor, lacking, matched, parameters_of
from vera.records import TYPE_KINDS
from vera.syntax.expressions import Expression

Pairs = list[tuple[Parameter | None, Expression]]
_DECORATOR = re.compile(rb"\s*@(?:\w+\.)*(\w+)")


class Callee(NamedTuple):
    """On either side of a change."""

    place: Place
    function: Expression
    decorators: frozenset[str]

    @classmethod
    def at(cls, evaluator: Evaluator, place: Place) -> "Callee | None":
        if (function := function_of(evaluator.table, place)) is None:
            return None
        heading = evaluator.table.code(place.file).lines[place.symbol.start - 1 : place.symbol.line]
        marks = filter(None, map(_DECORATOR.match, heading))
        return cls(place, function, frozenset(each[1].decode() for each in marks))


def arguments_for(evaluator: Evaluator, callee: Callee, call: Expression) -> tuple[list[Parameter], Pairs]:
    """The parameters that a call has to fill, and which takes each of its arguments."""
    parameters, family = _to_fill(evaluator, callee, call), call.language.family
    arguments = [each for each in call.arguments if not _is_beside_the_arguments(each, call)]
    if family == "ruby" and not any(each.given_by == "label" for each in parameters):  # its pairs are one hash
        first = next((each for each in arguments if each.kind == "pair" or "**" in each.words), None)
        arguments = [*arguments[: arguments.index(first)], call] if first else arguments
    if family == "elixir":
        first = next((each for each in arguments if each.kind == "pair"), None)
        piped = call.parent.parts[:1] if call.parent and "|>" in call.parent.words else []
        arguments = [*(each for each in piped if each is not call), *call.positional, *[call] * bool(first)]
    return parameters, matched(parameters, call, arguments)


def misfit(evaluator: Evaluator, callee: Callee, call: Expression) -> str:
    """By the count and the labels of its arguments. "" if it fits."""
    parameters, pairs = arguments_for(evaluator, callee, call)
    dialect, takers = evaluator.dialect_of(callee.place.file), [taker for taker, _ in pairs]
    for taker, value in pairs:
        key = value.parent.part("key") if value.parent and value.parent.kind == "pair" and value is not call else None
        if taker is None and key:
            return f"passes `{key.content}`, which it does not take"
        if taker and key and not taker.is_variadic and sum(each is taker for each in takers) > 1:
            return f"passes `{key.content}` twice"
        if taker and dialect.needs_labels and not is_labelled_so(taker, value, call):
            return f"does not label `{taker.label}` as it should"
    if missing := lacking(parameters, pairs) or _lacking_before_a_spread(parameters, pairs, call):
        return "lacks " + ", ".join(f"`{each.label}`" for each in missing)
    if any(taker is None and (value.kind != "spread" or call.language.family == "go") for taker, value in pairs):
        return "has too many arguments"
    return ""


def mistyped(evaluator: Evaluator, callee: Callee, call: Expression) -> str:
    """By the types of its arguments, where a compiler checks them. The callee must be on the evaluator's side."""
    pairs, dialect = arguments_for(evaluator, callee, call)[1], evaluator.dialect_of(callee.place.file)
    for taker, value in pairs if call.language.family not in ("python", "ruby", "php") else ():
        is_plain = taker and value.kind in ("string", "literal") and taker.type and primitive(taker.type.text)
        if taker and (dialect.has_overloads or is_plain) and _is_of_another_type(evaluator, callee, taker, value):
            return f"passes another type for `{taker.label}`"
    return ""


def fits_surely(evaluator: Evaluator, callee: Callee, call: Expression) -> bool:
    pairs = arguments_for(evaluator, callee, call)[1]
    return all(taker and fit_of(evaluator, taker, value) > Fit.UNKNOWN for taker, value in pairs)


def _is_of_another_type(evaluator: Evaluator, callee: Callee, taker: Parameter, value: Expression) -> bool:
    if value.kind == "spread" or fit_of(evaluator, taker, value) is not Fit.NO:
        return False
    # Elsewhere a literal number suits any type of number.
    is_a_string = taker.type is not None and primitive(taker.type.text) == "string"
    return evaluator.dialect_of(callee.place.file).has_overloads or is_a_string != (value.kind == "string")


def _to_fill(evaluator: Evaluator, callee: Callee, call: Expression) -> list[Parameter]:
    """Without the receiver's, unless the call names the type, as `Base.save(self)` does."""
    parameters, symbol, family = parameters_of(callee.function), callee.place.symbol, call.language.family
    if family == "python":
        has_receiver = symbol.kind == "method" and "staticmethod" not in callee.decorators
        has_receiver = has_receiver and bool(parameters) and not parameters[0].is_variadic
    else:
        has_receiver = bool(parameters) and parameters[0].is_receiver
    plain = [each._replace(is_receiver=False) for each in parameters]
    if not has_receiver or (is_constructor(symbol) and call.name != symbol.name) or "classmethod" in callee.decorators:
        return plain[has_receiver:]
    if family == "javascript" or (call.receiver is None and call.language.implicit_self):
        return plain[1:]
    named = evaluator.meaning(call.receiver.head) if call.receiver and call.receiver.head else None
    is_a_type = (
        named and call.receiver and call.receiver.kind != "call" and call.receiver.text not in call.language.self_names
    )
    is_unbound = call.receiver is None or (call.head and call.head.is_scoped)
    if is_unbound or (named and is_a_type and any(each.symbol.kind in TYPE_KINDS for each in named.places)):
        return plain
    return plain[1:]


def _is_beside_the_arguments(argument: Expression, call: Expression) -> bool:
    """Ruby's block, and what C#'s initialiser sets."""
    if call.language.family == "ruby":
        return (argument.kind == "function" and not argument.text.startswith("->")) or argument.words == ["&"]
    if call.language.family != "dotnet" or call.kind != "new" or not call.text.endswith("}"):
        return False
    before = call.origin.source[call.start : argument.start]
    return before.count(b"(") <= before.count(b")")


def _lacking_before_a_spread(parameters: list[Parameter], pairs: Pairs, call: Expression) -> list[Parameter]:
    """Go spreads a slice into the variadic parameter alone."""
    takers = [taker for taker, value in pairs if value.kind == "spread" and call.language.family == "go"]
    return [each for each in takers if each and not each.is_variadic and parameters[-1].is_variadic]
