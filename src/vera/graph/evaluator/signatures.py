"""A function's parameters, and how a call's arguments meet them."""

import re
from typing import NamedTuple

from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.graph.evaluator.variables import names_in
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, Symbol
from vera.syntax.expressions import Expression

CONSTRUCTORS = ("__init__", "initialize", "__construct", "constructor", "init")
MAX_ABSTRACT_LINES = 8
_IS_ABSTRACT = re.compile(rb"@(?:abc\.)?abstractmethod|raise NotImplementedError|: \.\.\.\n")
_VARIADIC = frozenset({"...", "vararg", "params", "*", "**"})


class Parameter(NamedTuple):
    target: Expression  # its name, or a pattern
    label: str  # by which a call may give it
    type: Expression | None
    default: Expression | None
    is_variadic: bool
    is_receiver: bool


def is_constructor(symbol: Symbol) -> bool:
    is_named_so = symbol.name in (*CONSTRUCTORS, "__post_init__") and symbol.role == "entry"
    return symbol.kind == "method" and (is_named_so or symbol.name == last_name(symbol.owner))


def function_of(table: SymbolTable, place: Place) -> Expression | None:
    """Also a type that has parameters of its own."""
    found = table.code(place.file).definition(place.symbol) if place.symbol.line else None
    is_callable = found and (
        found.kind == "function" or (found.kind == "type" and place.symbol.kind not in CALLABLE_KINDS)
    )
    return found if is_callable else None


def has_body(table: SymbolTable, place: Place) -> bool:
    """An interface's method has none, and neither has one that only says that subtypes must supply it."""
    code, symbol = table.code(place.file), place.symbol
    if symbol.kind == "method" and _IS_ABSTRACT.search(code.source, *code.span(symbol)):
        return symbol.end - symbol.signature_end > MAX_ABSTRACT_LINES
    function = function_of(table, place) if symbol.signature_end == symbol.end else None
    return symbol.signature_end < symbol.end or bool(function.part("body") if function else symbol.kind != "method")


def parameters_of(function: Expression | None) -> list[Parameter]:
    found: list[Parameter] = []
    for part in function.parts if function else ():
        if part.role == "default" and found:
            found[-1] = found[-1]._replace(default=part)
        for target in (
            (part.each("target") if part.kind == "bind" else []) or [part] if part.role == "parameter" else ()
        ):
            name = next(names_in(target), target).text
            label = next((each for each in part.each("label") if each.text not in ("val", "var")), None)
            is_variadic = (
                "spread" in (part.kind, target.kind) or part.text == "..." or not _VARIADIC.isdisjoint(part.words)
            )
            is_receiver = not found and (name in (*part.language.self_names, "self") or "this" in part.words)
            stated, default = (part.part("type"), part.part("value")) if part.kind == "bind" else (None, None)
            default = default or (part if "?" in part.words else None)
            if part.text != "void":
                spelt = label.text if label else name.lstrip("$")
                found.append(Parameter(target, spelt, stated, default, is_variadic, is_receiver))
    modifiers = {*function.words, *(each.text for each in function.each("label"))} if function else set()
    if found and modifiers & {"vararg", "params", "..."}:
        found[-1] = found[-1]._replace(is_variadic=True)
    return found


def matched(parameters: list[Parameter], call: Expression) -> list[tuple[Parameter | None, Expression]]:
    """Each argument with the parameter that takes it. A receiver's parameter takes the receiver."""
    has_receiver = bool(parameters) and parameters[0].is_receiver
    waiting, by_label = parameters[has_receiver:], {each.label: each for each in parameters}
    found: list[tuple[Parameter | None, Expression]] = (
        [(parameters[0], call.receiver)] if has_receiver and call.receiver else []
    )
    for argument in call.arguments or call.each("item"):
        if argument.kind == "pair" and (key := argument.part("key")):
            taker = by_label.get(key.content)
            waiting = [each for each in waiting if each is not taker or each.is_variadic]
            found.append((taker, argument.part("value") or key))
        elif argument.kind == "function" and argument.end == call.end and waiting:  # a trailing block
            found.append((waiting.pop(), argument))
        else:
            found.append((waiting[0] if waiting else None, argument))
            waiting = waiting if waiting and waiting[0].is_variadic else waiting[1:]
    return found
