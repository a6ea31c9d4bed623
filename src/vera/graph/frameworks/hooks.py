"""The functions that a mapper runs when a model is written: Active Record's callbacks and Django's signals."""

import re
from collections.abc import Iterator, Sequence

from vera.graph.evaluator.constants import Constants
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.handlers import place_of
from vera.syntax.expressions import Expression

_CALLBACK = re.compile(r"(?:before|after|around)_(?:(create|update|destroy|save)(?:_commit)?|commit)")
_CHANGES = {"save": ("create", "update"), "delete": ("destroy",), None: ("create", "update", "destroy")}
_SIGNALS = ("pre_save", "post_save", "pre_delete", "post_delete")


def hooks_of(evaluator: Evaluator, model: Place, change: Sequence[str]) -> Iterator[tuple[str, Place]]:
    """Each with the name of its hook. `change` is what the write may be: "create", "update" or "destroy"."""

    def find() -> list[tuple[str, Sequence[str], Place]]:
        return [*_callbacks(evaluator, model), *_receivers(evaluator, model)]

    hooks = evaluator.table.remembered((hooks_of, model), find)
    return ((name, place) for name, changes, place in hooks if not set(changes).isdisjoint(change))


def models_hooked_by(evaluator: Evaluator, function: Place) -> list[Place]:
    """Those that run a function when they are written."""
    code, symbol = evaluator.table.code(function.file), function.symbol
    senders = (each.entries.get("sender") for each in code.decorators(symbol) if each.name == "receiver")
    models = [model for each in senders for model in evaluator.value(each).places]
    if code.language.family == "ruby":
        models += evaluator.types.enclosing_type(code, code.line_start(symbol.line)).places
    return [each for each in models if any(hook == function for _, hook in hooks_of(evaluator, each, _CHANGES[None]))]


def class_macros(evaluator: Evaluator, owner: Place, names: re.Pattern[str]) -> Iterator[Expression]:
    """The calls that stand directly in a class or in its ancestors, the ancestors' first."""
    for file, symbol in reversed(evaluator.types.ancestors(owner).types):
        code = evaluator.table.code(file)
        for offset, name in code.calls_between(*code.span(symbol)):
            if names.fullmatch(name) and code.symbol_at(offset) == symbol and (call := code.at(offset).call):
                yield call


def _callbacks(evaluator: Evaluator, model: Place) -> Iterator[tuple[str, Sequence[str], Place]]:
    for call in class_macros(evaluator, model, _CALLBACK):
        kind, only = _CALLBACK.findall(call.name)[0] or None, call.entries.get("on")
        changes = Constants(evaluator).texts(only) if only else _CHANGES.get(kind, [kind or ""])
        for given in call.positional:
            if given.kind == "function":
                yield call.name, changes, place_of(evaluator.table.code(call.file), given)
            else:
                yield from (
                    (call.name, changes, each) for each in evaluator.types.member_of(model, given.content).places
                )


def _receivers(evaluator: Evaluator, model: Place) -> Iterator[tuple[str, Sequence[str], Place]]:
    table = evaluator.table
    for code in map(table.code, dict.fromkeys(file for name in _SIGNALS for file in table.using(name))):
        for offset in code.names.calls.get("receiver", ()):
            call, symbol = code.at(offset).call, code.function_at(offset)
            if call and symbol and model in evaluator.value(call.entries.get("sender")).places:
                signals = (each.name for each in call.walk() if each.name in _SIGNALS)
                yield from ((each, _CHANGES[each.partition("_")[2]], Place(code.file, symbol)) for each in signals)
