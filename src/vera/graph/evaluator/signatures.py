"""A function's parameters, and how a call's arguments meet them."""

import re
from typing import Literal, NamedTuple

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
    given_by: Literal["either", "position", "label", "block"] = "either"

    @property
    def is_required(self) -> bool:
        return not (self.default or self.is_variadic or self.is_receiver or self.given_by == "block")


def is_constructor(symbol: Symbol) -> bool:
    is_named_so = symbol.name in (*CONSTRUCTORS, "__post_init__") and symbol.role == "entry"
    return symbol.kind == "method" and (is_named_so or symbol.name == last_name(symbol.owner))


def function_of(table: SymbolTable, place: Place) -> Expression | None:
    """Also a type that has parameters of its own."""
    found = table.code(place.file).definition(place.symbol) if place.symbol.line else None
    stated = found.part("type") if found and found.kind == "bind" and place.symbol.kind == "method" else None
    found = stated or found  # as in `onPick: (id: string) => void`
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
    needs_labels = is_marked_variadic = False
    for part in function.parts if function else ():
        if part.role == "default" and found:
            found[-1] = found[-1]._replace(default=part)
        elif part.role == "label":
            is_marked_variadic |= part.text == "vararg"
        elif part.role == "parameter" and part.kind == "literal" and part.text in ("*", "/"):
            needs_labels |= part.text == "*"
            found = [each._replace(given_by="position") for each in found] if part.text == "/" else found
        elif part.role == "parameter" and part.text not in ("void", "()"):
            for target in (part.each("target") if part.kind == "bind" else []) or [part]:
                parameter = _parameter(part, target, is_first=not found, needs_label=needs_labels)
                found.append(parameter._replace(is_variadic=True) if is_marked_variadic else parameter)
                needs_labels |= target.kind == "spread" and target.words == ["*"] and part.language.family == "python"
            is_marked_variadic = False
    if found and function and not {"params", "..."}.isdisjoint(function.words):
        found[-1] = found[-1]._replace(is_variadic=True)
    return found


def _parameter(part: Expression, target: Expression, *, is_first: bool, needs_label: bool) -> Parameter:
    name, family = next(names_in(target), target).text, part.language.family
    label = next((each for each in part.each("label") if each.text not in ("val", "var")), None)
    is_variadic = "spread" in (part.kind, target.kind) or part.text == "..." or not _VARIADIC.isdisjoint(part.words)
    is_receiver = is_first and (name in (*part.language.self_names, "self") or "this" in part.words)
    stated, default = (part.part("type"), part.part("value")) if part.kind == "bind" else (None, None)
    default = default or (part if "?" in part.words or (family == "dart" and _is_bracketed(part)) else None)
    parameter = Parameter(target, label.text if label else name.lstrip("$"), stated, default, is_variadic, is_receiver)
    if target.kind == "spread" and "&" in target.words:
        return parameter._replace(given_by="block")
    is_labelled = needs_label or "**" in target.words or (family == "ruby" and ":" in part.words)
    return parameter._replace(given_by="label") if is_labelled else parameter


def _is_bracketed(parameter: Expression) -> bool:
    """Dart's optional ones stand in braces or brackets."""
    before = parameter.origin.source[(parameter.parent or parameter).start : parameter.start]
    is_inside = before.count(b"{") + before.count(b"[") > before.count(b"}") + before.count(b"]")
    return is_inside and not before.rstrip().endswith(b"required")


def matched(
    parameters: list[Parameter], call: Expression, arguments: list[Expression] | None = None
) -> list[tuple[Parameter | None, Expression]]:
    """Each argument, or each of these, with the parameter that takes it. A receiver's takes the receiver."""
    has_receiver = bool(parameters) and parameters[0].is_receiver
    waiting = [each for each in parameters[has_receiver:] if each.given_by in ("either", "position")]
    by_label = {each.label: each for each in parameters if each.given_by != "position"}
    others = next((each for each in parameters if each.is_variadic and each.given_by == "label"), None)
    block = next((each for each in parameters if each.given_by == "block"), None)
    found: list[tuple[Parameter | None, Expression]] = (
        [(parameters[0], call.receiver)] if has_receiver and call.receiver else []
    )
    for argument in (call.arguments or call.each("item")) if arguments is None else arguments:
        is_trailing = argument.kind == "function" and argument.end == call.end
        if argument.kind == "pair" and (key := argument.part("key")):
            taker = by_label.get(key.content, others)
            waiting = [each for each in waiting if each is not taker or each.is_variadic]
            found.append((taker, argument.part("value") or key))
        elif is_trailing and (block or waiting):
            found.append((block or waiting.pop(), argument))
        else:
            found.append((waiting[0] if waiting else None, argument))
            waiting = waiting if waiting and waiting[0].is_variadic else waiting[1:]
    return found


def lacking(parameters: list[Parameter], pairs: list[tuple[Parameter | None, Expression]]) -> list[Parameter]:
    """The required ones that no argument is matched with. What is spread may hold any."""
    if any(value.kind == "spread" for _, value in pairs):
        return []
    return [each for each in parameters if each.is_required and all(each is not taker for taker, _ in pairs)]
