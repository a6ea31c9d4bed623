"""What a call sends: its method and its URL, read from an HTTP client's arguments or through the project's helpers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from vera.files.roles import MINIFIED_LINE_BYTES
from vera.references.frameworks.declarations import VERBS
from vera.references.frameworks.expressions import Expression, Step, calls_between, options_in
from vera.references.frameworks.names import chain_start
from vera.references.frameworks.rows import Client, rules
from vera.references.frameworks.values import Values
from vera.references.resolve.code import Code
from vera.references.resolve.resolution import Place

MAX_METHOD_LENGTH = 40
MAX_WRAPPER_DEPTH = 3
# Among a helper's first arguments: a string that starts as a URL does, or a name that says it is one.
_MAY_PASS_A_URL = re.compile(
    rb"""[\w$]+(?:<[^()]{1,200}>)?[( ]\s*(?:[^,()\n]{1,40},\s*){0,2}?"""
    rb"""(?:[f$]?["'`](?:/|https?:|[$#]?\{|[\w-]+/)|[\w.$]*(?i:url|uri|path|endpoint|route|api)|reverse\()"""
)
_METHOD_CONSTANT = re.compile(r"\w*Method(?:\.|::)\w+")


class Sent(NamedTuple):
    method: str  # "" where it is not known
    url: Expression
    base: str | None  # None where the client may have one that is not known


class Clients:
    def __init__(self, values: Values) -> None:
        self._values = values
        self._names = values.names

    def candidates(self, scope: Expression) -> Iterator[tuple[str, Step]]:
        """The calls that are named as a client's are, or may hand a URL to a helper. In order, each with its name."""
        for offset, name in self._names.table.deadline.checked(calls_between(scope.code, scope.start, scope.end)):
            is_candidate = _clients_named(name) or _MAY_PASS_A_URL.match(scope.code.source, offset)
            if is_candidate and (call := scope.call_at(offset)) and call.arguments and call.arguments.split(","):
                yield name, call

    def sent_by(self, scope: Expression, call: Step, depth: int = 0) -> Iterator[Sent]:
        """By the calls inside a helper of the project's, with this call's arguments, and then by the call itself."""
        if depth < MAX_WRAPPER_DEPTH and (helper := self._helper(scope, call)):
            code, start, *_ = self._names.of_place(helper)
            end = code.line_start(helper.symbol.end + 1)
            body = Expression(code, start + 1, end, self._names.bind(helper, scope, call))
            for _, inner in self.candidates(body):
                for sent in filter(self._depends_on_arguments, self.sent_by(body, inner, depth + 1)):
                    yield sent._replace(method=sent.method or _verb_in(call.name))
        yield from filter(None, (self._read(scope, call, client) for client in _clients_named(call.name)))

    def _helper(self, scope: Expression, call: Step) -> Place | None:
        """A function's body is known by its lines. In minified code those hold the whole script, and say nothing."""
        if _is_minified(scope.code, scope.code.line(call.start)):
            return None
        found = self._names.function_called(scope.code, call)
        return None if not found or _is_minified(self._names.table.code(found.file), found.symbol.line) else found

    def _depends_on_arguments(self, sent: Sent) -> bool:
        """If not, the request is the helper's own."""
        unbound = Expression(sent.url.code, sent.url.start, sent.url.end)
        return self._values.text(sent.url) != self._values.text(unbound)

    def _read(self, scope: Expression, call: Step, client: Client) -> Sent | None:
        end = scope.code.receiver_end(call.start)
        receiver = scope.at(chain_start(scope.code, end), end) if end else scope.at(call.start, call.start)
        if not call.arguments or not re.search(client.receivers, receiver.source):
            return None
        arguments = call.arguments.split(",")
        options: dict[str, Expression] = {}
        for each in arguments[1:]:
            options |= options_in(self._values.followed(each))
        options |= self._values.options(call.arguments)
        if client.described_by in options:
            described = _result_of(options[client.described_by])
            arguments, options = [described], options_in(described)
        is_by_name = bool(arguments[0].pair() or options_in(arguments[0]) or {"url", "method"} <= options.keys())
        urls = [options[key] for key in ("url", "uri", "path") if is_by_name and key in options]
        urls += arguments[client.url : client.url + 1]
        stated = [options[key] for key in ("method", "type") if key in options]
        stated += arguments[client.method : client.method + 1] if client.method is not None else []
        stated += [each for each in arguments[1:2] if _METHOD_CONSTANT.fullmatch(each.source)]
        method = client.verb or _verb_in(call.name) or self._method_among(stated)
        lacks_method = not method and client.method is not None and not is_by_name
        if not urls or lacks_method or re.search(rules().not_clients, receiver.source):
            return None
        chained = [*receiver.chain, *scope.at(call.end, call.end).calls_after()]
        method = method or _verb_in(" ".join(step.name for step in chained))
        method = method or self._method_among(
            [each.arguments for each in chained if each.name == "method" and each.arguments]
        )
        is_open = bool(stated) or (len(arguments) > 1 and not options)  # what can't be read may hold a method
        return Sent(method or ("" if is_open else "GET"), urls[0], self._base_of(receiver) if client.has_base else "")

    def _method_among(self, stated: list[Expression]) -> str:
        verbs = (_verb_in(self._values.followed(each).source[:MAX_METHOD_LENGTH]) for each in stated)
        return next(filter(None, verbs), "")

    def _base_of(self, receiver: Expression) -> str | None:
        """A test's client is taken to have none."""
        for step in self._values.followed(receiver).chain:
            options = self._values.options(step.arguments) if step.arguments else {}
            if stated := next((options[key] for key in rules().base_options if key in options), None):
                return self._values.text(stated)
            if step.arguments and step.name in rules().base_options:
                return self._values.text(step.arguments)
        return "" if receiver.code.file.scope == "tests" else None


def _is_minified(code: Code, line: int) -> bool:
    return code.line_start(line + 1) - code.line_start(line) > MINIFIED_LINE_BYTES


def _result_of(function: Expression) -> Expression:
    """Of an arrow function without a block."""
    body = function.split("=>")[-1]
    return body.inside(body.tokens[0]) if len(body.tokens) == 1 and body.tokens[0].text == "(" else body


@lru_cache(4096)
def _clients_named(name: str) -> list[Client]:
    return [row for row in rules().clients if re.fullmatch(row.calls, name)]


def _verb_in(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)
    verbs = (rules().verb_spellings.get(word, word) for word in map(str.upper, words))
    return next((verb for verb in verbs if VERBS.fullmatch(verb)), "")
