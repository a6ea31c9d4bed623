"""What a call sends: its method and its URL, read from an HTTP client's arguments or through the project's helpers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vera.files.roles import MINIFIED_LINE_BYTES
from vera.graph.code import Code
from vera.graph.evaluator.constants import Constants, bindings_of
from vera.graph.evaluator.definitions import function_called
from vera.graph.evaluator.signatures import function_of
from vera.graph.evaluator.values import returned_by
from vera.graph.frameworks.declarations import VERBS
from vera.graph.frameworks.rows import Client, rules
from vera.syntax.expressions import Expression

MAX_METHOD_LENGTH = 40
MAX_WRAPPER_DEPTH = 3
MAX_URL_POSITION = 3
# A string that starts as a URL does, and a name that says it is one
_STARTS_A_URL = re.compile(r"/|https?:|[$#]?\{|%s|[\w-]+/")
NAMES_A_URL = re.compile(r"(?i:url|uri|path|endpoint|route|api)|^reverse$")
_METHOD_CONSTANT = re.compile(r"\w*Method\.\w+")


class Sent(NamedTuple):
    method: str  # "" where it is not known
    url: Expression
    constants: Constants  # with the arguments that led to it
    base: str | None  # None where the client may have one that is not known


def candidates(code: Code, start: int, end: int) -> Iterator[Expression]:
    """The calls that are named as a client's are, or may hand a URL to a helper. Minified code says nothing."""
    for offset, name in code.calls_between(start, end):
        is_minified = len(code.lines[code.line(offset) - 1]) > MINIFIED_LINE_BYTES
        call = code.at(offset).call if _clients_named(name) or not is_minified else None
        first = call.arguments[:MAX_URL_POSITION] if call else []
        if call and first and (_clients_named(name) or any(map(_may_be_a_url, first))):
            yield call


def sent_by(constants: Constants, call: Expression, depth: int = 0) -> Iterator[Sent]:
    """By the calls inside a helper of the project's, with this call's arguments, and then by the call itself."""
    evaluator = constants.evaluator
    helper = function_called(evaluator, call) if depth < MAX_WRAPPER_DEPTH else None
    if helper and (function := function_of(evaluator.table, helper)):
        bound = constants.given(bindings_of(evaluator, helper, call))
        for inner in evaluator.table.deadline.checked(candidates(evaluator.table.code(helper.file), *function.span)):
            for sent in sent_by(bound, inner, depth + 1):
                # A request that no argument shapes is the helper's own.
                if sent.constants.text(sent.url) != Constants(evaluator).text(sent.url):
                    yield sent._replace(method=sent.method or _verb_in(call.name))
    yield from filter(None, (_read(constants, call, client) for client in _clients_named(call.name)))


def _may_be_a_url(argument: Expression) -> bool:
    while argument.kind in ("operation", "choice", "pair", "cast") and argument.parts:
        argument = argument.part("value") or argument.parts[0]
    if argument.kind == "string":
        return bool(_STARTS_A_URL.match(argument.content))
    return bool(NAMES_A_URL.search(argument.path)) or any(
        _may_be_a_url(each) for each in (argument.receiver, *argument.arguments[:1]) if each and each.kind == "string"
    )


def _read(constants: Constants, call: Expression, client: Client) -> Sent | None:
    receiver, arguments = call.receiver, call.positional or call.arguments
    sender = ".".join(each.name + "(" * (each.kind == "call") for each in receiver.chain) or "?" if receiver else ""
    if not re.search(client.receivers, sender) or re.search(rules().not_clients, sender):
        return None
    options = constants.options(call.arguments)
    if client.described_by in options:
        described = next(iter(returned_by(constants.evaluator, given := options[client.described_by])), given)
        arguments, options = [described], described.entries
    is_by_name = (
        arguments[0].kind == "pair" or bool(constants.options(arguments[:1])) or {"url", "method"} <= options.keys()
    )
    urls = [options[key] for key in ("url", "uri", "path") if is_by_name and key in options]
    urls += arguments[client.url : client.url + 1]
    stated = [options[key] for key in ("method", "type") if key in options]
    stated += arguments[client.method : client.method + 1] if client.method is not None else []
    stated += [each for each in arguments[1:2] if _METHOD_CONSTANT.fullmatch(each.path)]
    method = client.verb or _verb_in(call.name) or _method_among(constants, stated)
    if not urls or (not method and client.method is not None and not is_by_name):
        return None
    chained = [*(receiver.chain if receiver else ()), *call.later_calls()]
    method = method or _verb_in(" ".join(each.name for each in chained))
    method = method or _method_among(
        constants, [value for each in chained if each.name == "method" for value in each.arguments]
    )
    is_open = bool(stated) or (len(arguments) > 1 and not options)  # what can't be read may hold a method
    return Sent(
        method or ("" if is_open else "GET"), urls[0], constants, _base_of(constants, call) if client.has_base else ""
    )


def _method_among(constants: Constants, stated: list[Expression]) -> str:
    return next(filter(None, (_verb_in(constants.followed(each).text[:MAX_METHOD_LENGTH]) for each in stated)), "")


def _base_of(constants: Constants, call: Expression) -> str | None:
    """A test's client is taken to have none."""
    for link in constants.followed(call.receiver).chain if call.receiver else ():
        options = constants.options(link.arguments)
        if stated := next((options[key] for key in rules().base_options if key in options), None):
            return constants.text(stated)
        if link.arguments and link.name in rules().base_options:
            return constants.text(link.arguments[0])
    return "" if call.file.scope == "tests" else None


@lru_cache(4096)
def _clients_named(name: str) -> list[Client]:
    return [row for row in rules().clients if re.fullmatch(row.calls, name)]


def _verb_in(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)
    verbs = (rules().verb_spellings.get(word, word) for word in map(str.upper, words))
    return next((verb for verb in verbs if VERBS.fullmatch(verb)), "")
