"""The keys of a sender or a receiver: a constant's text, a definition, or a type."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from vera.graph.evaluator.constants import Constants
from vera.graph.evaluator.definitions import annotation_of, definition
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place, Resolution
from vera.graph.evaluator.signatures import function_of, parameters_of
from vera.graph.frameworks.channels import Key, Row
from vera.records import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS
from vera.syntax.expressions import Expression

MAX_KEYS = 20
# They wrap a key that is their first argument, or stand for it.
_WRAPPERS = ("CustomEvent", "Event", "Queue", "ProducerRecord")
_CLIENTS = ("trpc", "api", "client", "useUtils", "useContext", "useTRPC")


class End(NamedTuple):
    """What a key may be read from."""

    call: Expression | None = None  # or the object that holds the handler
    handler: Place | None = None
    name: str = ""  # of the handler, where an object gives it one


def keys_of(evaluator: Evaluator, row: Row, end: End, *, is_sent: bool = False) -> list[Key]:
    """A type that is sent also reaches those who listen for its supertypes."""
    if row.on and not re.search(row.on, _receiver_and_type(evaluator, end.call)):
        return []
    for place in row.key:
        found = list(_at(evaluator, place, end))[:MAX_KEYS]
        places = [each for each in found if isinstance(each, Place)]
        published = [each for each in places if is_sent and _is_a_type(each)]
        places += [base for each in published for base in evaluator.types.ancestors(each).types[1:]]
        keys = [Key(row.channel, each) for each in found if isinstance(each, str) and each]
        keys += [Key(row.channel, each.symbol.name, f"{each.file.path} {each.symbol.owner}") for each in places]
        if keys:
            return keys
    return []


def _receiver_and_type(evaluator: Evaluator, call: Expression | None) -> str:
    """As they are written."""
    receiver = call.receiver if call else None
    return " ".join(each.text for each in (receiver, annotation_of(evaluator, receiver)) if each)


def _at(evaluator: Evaluator, place: str | int, end: End) -> Iterator[str | Place]:
    call, handler, constants = end.call, end.handler, Constants(evaluator)
    if isinstance(place, int):
        yield from _meant(constants, call.positional[place : place + 1] if call else [])
    elif place.startswith("option:") and call:
        option = constants.options(call.arguments or [call]).get(place.removeprefix("option:"))
        yield from _meant(constants, [option] if option else [])
    elif place.startswith("decorator:"):
        named = definition(evaluator, call.receiver) if call else None
        owners = evaluator.types.owner(handler).places if handler else ()
        decorators = [each for file, symbol in owners for each in evaluator.table.code(file).decorators(symbol)]
        decorators += named.name.parent.parts if named and named.name.parent else []
        yield from _meant(
            constants,
            [value for each in decorators if f"decorator:{each.name}" == place for value in each.arguments[:1]],
        )
    elif place == "receiver" and call and call.receiver:
        links = call.receiver.chain  # options may stand between, as in `Job.set(wait: 1).perform_later`
        receiver = next((each for each in reversed(links) if each.name not in ("set", "using")), call.receiver)
        is_an_instance = evaluator.value(receiver).is_instance  # which shares no key with the others of its type
        found = _meant(constants, [receiver])
        yield from (each for each in found if not (is_an_instance and isinstance(each, Place) and _is_a_type(each)))
    elif place == "class" and call and call.receiver:
        yield call.receiver.text
    elif place == "before" and call and call.role == "argument" and call.parent:
        first = call.parent.arguments[0]
        yield constants.known_text(constants.options([first]).get("channel", first))
    elif place == "path" and call and call.receiver:
        names = [each.name for each in call.receiver.chain]
        yield from (
            ".".join(names[start:]) for start in (1, 2) if names[start:] and (start == 1 or names[1] in _CLIENTS)
        )
    elif place == "name":
        yield end.name or (handler.symbol.name if handler else "")
    elif handler:
        yield from _of_handler(evaluator, place, handler)


def _of_handler(evaluator: Evaluator, place: str, handler: Place) -> Iterator[str | Place]:
    if place == "self":
        yield handler
    elif place == "owner":
        yield from evaluator.types.owner(handler).places
    elif place == "module":  # its root is not known
        steps = [*posixpath.splitext(handler.file.path)[0].removesuffix("/__init__").split("/"), handler.symbol.name]
        yield from (".".join(steps[start:]) for start in range(len(steps)))
    elif place == "parameter":
        for first in parameters_of(function_of(evaluator.table, handler))[:1]:
            held = (each for each in (first.type.arguments if first.type else ()))  # as in `ConsumeContext<Shipped>`
            yield from _types(evaluator.stated(first.type)) or [
                each for stated in held for each in _types(evaluator.stated(stated))
            ]


def _meant(constants: Constants, expressions: Sequence[Expression]) -> Iterator[str | Place]:
    evaluator = constants.evaluator
    lists = ((constants.items(each) if each.kind == "list" else None) or [each] for each in expressions)
    for given in chain.from_iterable(lists):
        value = constants.followed(given)
        if value.name in _WRAPPERS and value.positional:
            yield constants.known_text(value.positional[0])
        elif text := constants.known_text(given):
            yield text
        elif given.kind != "function":
            named = definition(evaluator, given) if given.kind in ("name", "member") else None
            is_itself = named and named.place and named.place.symbol.kind in (*CALLABLE_KINDS, *VALUE_KINDS - {"field"})
            yield from [named.place] if named and named.place and is_itself else _types(evaluator.value(given))


def _types(resolved: Resolution) -> list[Place]:
    return [each for each in resolved.places if _is_a_type(each)] if resolved.is_certain else []


def _is_a_type(place: Place) -> bool:
    return place.symbol.kind in TYPE_KINDS
