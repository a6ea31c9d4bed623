"""The calls that send HTTP requests, and the routes that they reach."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from vera.lookup.mentions import files_mentioning
from vera.lookup.symbols import files_using
from vera.records import VALUE_KINDS, FileEntry
from vera.references.frameworks.declarations import VERBS
from vera.references.frameworks.expressions import Expression, Step, calls_between, whole_file
from vera.references.frameworks.names import Names, chain_start
from vera.references.frameworks.records import Request, Route
from vera.references.frameworks.routes import routes_of
from vera.references.frameworks.rows import Client, rules
from vera.references.frameworks.urls import HOLE, REST, Matcher, is_telling, is_wholly_known, shape_of, split_url
from vera.references.frameworks.values import Values, options_in
from vera.references.resolve.code import Code
from vera.references.resolve.resolver import Resolver
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages

MAX_METHOD_LENGTH = 40
MAX_NAME_LENGTH = 200
MAX_WRAPPER_DEPTH = 3
MAX_ROUTES_PER_REQUEST = 8
# Among a helper's first arguments: a string that starts as a URL does, or a name that says it is one.
_MAY_PASS_A_URL = re.compile(
    rb"""[\w$]+(?:<[^()]{1,200}>)?[( ]\s*(?:[^,()\n]{1,40},\s*){0,2}?"""
    rb"""(?:[f$]?["'`](?:/|https?:|[$#]?\{|[\w-]+/)|[\w.$]*(?i:url|uri|path|endpoint|route|api)|reverse\()"""
)
_API_STEPS = re.compile(r"^(?:/(?:api|v\d+))+(?=/)")


class _Sent(NamedTuple):
    method: str  # "" where it is not known
    url: Expression
    base: str | None = ""  # None where the client may have one that is not known


class Requests:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._snapshot = resolver.table.snapshot
        self._names = Names(resolver)
        self._values = Values(self._names)

    def to(self, route: Route) -> list[Request]:
        files = self._resolver.table.deadline.checked(self._files_near(route))
        return [each for file in files for each in self.in_file(file) if each.route == route]

    def in_file(self, file: FileEntry) -> list[Request]:
        known = self._snapshot.cached(_requests_by_path)
        if file.path not in known:
            found = self._find(self._resolver.table.code(file)) if self._routes else ()
            known[file.path] = sorted(found, key=lambda each: each.offset)
        return known[file.path]

    def _files_near(self, route: Route) -> list[FileEntry]:
        """Those that spell the route's name or a part of its path, or use a definition that does."""
        steps = [step for step in shape_of(route.path).fixed_steps if re.search(r"\w\w", step)]
        if steps:
            found = files_mentioning(self._snapshot, steps[-1])
        else:
            found = list(self._snapshot.files_that_may_hold([[b"'/", b'"/', b"`/"]]))
        found = [file for file in found if _may_send(file)]
        spelt = re.compile(rf"/{re.escape(steps[-1])}\b".encode() if steps else b"(?!)", re.IGNORECASE)
        for file in list(found):
            code = self._resolver.table.code(file)
            holders = {code.symbol_at(each.start()) for each in spelt.finditer(code.source)}
            for symbol in filter(None, holders):
                if symbol.kind in VALUE_KINDS or (symbol.end - symbol.line <= 2 and symbol.role != "test"):
                    found += files_using(self._snapshot, symbol.name)
        if route.name:
            found += files_mentioning(self._snapshot, route.name)
        return sorted({file for file in found if _may_send(file)}, key=lambda file: file.path)

    def _find(self, code: Code) -> Iterator[Request]:
        declared = self._route_lines.get(code.file.path, set())
        whole = whole_file(code)
        for name, offsets in code.names.calls.items():
            for offset in self._resolver.table.deadline.checked(offsets):
                is_candidate = _clients_named(name) or _MAY_PASS_A_URL.match(code.source, offset)
                if not is_candidate or code.line(offset) in declared or not (step := whole.call_at(offset)):
                    continue
                for sent in self._sent_by(whole, step, 0):
                    routes, is_certain = self._reached(sent)
                    for route in routes[:MAX_ROUTES_PER_REQUEST]:
                        yield Request(code.file, offset, name, sent.method, route, is_certain)
                    if routes:
                        break

    def _sent_by(self, scope: Expression, call: Step, depth: int) -> Iterator[_Sent]:
        """By the calls inside a helper of the project's, with this call's arguments, or else by the call itself."""
        if call.arguments is None or not call.arguments.tokens:
            return
        function = self._names.function_called(scope.code, call) if depth < MAX_WRAPPER_DEPTH else None
        if function:
            code, start, *_ = self._names.of_place(function)
            body = Expression(
                code, start, code.line_start(function.symbol.end + 1), self._names.bind(function, scope, call)
            )
            for offset, name in calls_between(code, start + 1, body.end):
                is_candidate = _clients_named(name) or _MAY_PASS_A_URL.match(code.source, offset)
                if is_candidate and (inner := body.call_at(offset)):
                    for sent in self._sent_by(body, inner, depth + 1):
                        if self._values.text(sent.url) != self._values.text(
                            Expression(sent.url.code, sent.url.start, sent.url.end)
                        ):
                            yield sent._replace(method=_verb_in(call.name) or sent.method)
        for client in _clients_named(call.name):
            if sent_itself := self._read(scope, call, client):
                yield sent_itself

    def _read(self, scope: Expression, call: Step, client: Client) -> _Sent | None:
        end = scope.code.receiver_end(call.start)
        receiver = scope.at(chain_start(scope.code, end), end) if end else None
        written = receiver.source if receiver else ""
        if not call.arguments or not re.search(client.receivers, written) or re.search(rules().not_clients, written):
            return None
        arguments = call.arguments.split(",")
        options = {
            key: value for each in arguments[1:] for key, value in options_in(self._values.followed(each)).items()
        }
        options |= self._values.options(call.arguments)
        is_object = arguments[0].pair() or options_in(arguments[0])
        url = (options.get("url") or options.get("uri") or options.get("path")) if is_object else None
        if url is None and client.url >= len(arguments):
            return None
        stated = [options[key] for key in ("method", "type") if key in options]
        stated += arguments[client.method : client.method + 1] if client.method is not None else []
        method = _verb_in(call.name) or self._method(stated)
        if method is None and client.method is not None and not is_object:
            return None
        if method is None:
            chained = " ".join(
                step.name
                for step in [*(receiver.chain if receiver else ()), *scope.at(call.end, call.end).calls_after()]
            )
            method = _verb_in(chained) or ("" if stated or (len(arguments) > 1 and not options) else "GET")
        base = (
            self._base_of(receiver)
            if receiver and client.has_base
            else ""
            if not client.has_base or scope.code.file.scope == "tests"
            else None
        )
        return _Sent(method, url or arguments[client.url], base)

    def _method(self, stated: list[Expression]) -> str | None:
        verbs = (_verb_in(self._values.followed(each).source[:MAX_METHOD_LENGTH]) for each in stated)
        return next(filter(None, verbs), None)

    def _base_of(self, receiver: Expression) -> str | None:
        made = self._values.followed(receiver)
        for step in made.chain:
            options = self._values.options(step.arguments) if step.arguments else {}
            if stated := next((options[key] for key in rules().base_options if key in options), None):
                return self._values.text(stated)
            if step.arguments and step.name in rules().base_options:
                return self._values.text(step.arguments)
        return "" if receiver.code.file.scope == "tests" else None

    def _reached(self, sent: _Sent) -> tuple[list[Route], bool]:
        """The routes, and whether that is certain."""
        if named := self._named(sent):
            return named, len({(each.file, each.line) for each in named}) == 1
        url = self._values.text(sent.url)
        if sent.base and "://" not in url:
            url = f"{sent.base.rstrip('/')}/{url.lstrip('/')}"
        host, path = split_url(url)
        is_own = re.fullmatch(rules().own_hosts, host.replace(HOLE, "x"))
        if not is_own or " " in path or "/" not in url or not path.strip(HOLE):
            return [], False
        has_base = sent.base is None or path.startswith(HOLE) or not url.startswith(("/", "http"))
        path = "/" + path.lstrip(HOLE).lstrip("/")
        # An unknown end may be a query, and an extension may only choose the format.
        paths = dict.fromkeys([path, re.sub(f"(?<=[^/]){HOLE}+$", "", path), re.sub(r"\.\w{2,4}$", "", path)])
        for each in paths:
            if found := [route for route in self._matcher.exactly(sent.method, each) if _says_enough(route, each)]:
                is_one = len({(route.file, route.line) if not sent.method else route.path for route in found}) == 1
                return found, is_one and is_wholly_known(found[0], each)
        for each in paths:
            found = self._matcher.after_a_base(sent.method, each) if has_base else []
            found = found or list(filter(is_telling, self._matcher.exactly(sent.method, _API_STEPS.sub("", each))))
            if found:
                return found, False
        return [], False

    def _named(self, sent: _Sent) -> list[Route]:
        """By the name of a route, as in `reverse("home")` or `user_path(ada)`."""
        url = self._values.followed(sent.url)
        found = re.match(rules().route_names, url.source[:MAX_NAME_LENGTH])
        name = next(filter(None, found.groups()), "") if found else ""
        routes = self._matcher.by_name.get(name) or self._matcher.by_name.get(re.split(r"[:.]", name)[-1], [])
        return [each for each in routes if name and each.accepts(sent.method)]

    @cached_property
    def _routes(self) -> list[Route]:
        """A test's own routes are stand-ins, unless there are no others."""
        routes = routes_of(self._resolver)
        return [each for each in routes if each.file.scope != "tests"] or routes

    @cached_property
    def _matcher(self) -> Matcher:
        return Matcher(self._routes)

    @cached_property
    def _route_lines(self) -> dict[str, set[int]]:
        lines: dict[str, set[int]] = {}
        for route in routes_of(self._resolver):
            lines.setdefault(route.file.path, set()).add(route.line)
        return lines


def _says_enough(route: Route, path: str) -> bool:
    """A route of parameters alone fits nearly anything."""
    return is_telling(route) or (path.count("/") == 1 and HOLE not in path and REST not in shape_of(route.path).ranks)


@lru_cache(4096)
def _clients_named(name: str) -> list[Client]:
    return [row for row in rules().clients if re.fullmatch(row.calls, name)]


def _verb_in(name: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)
    verbs = (rules().verb_spellings.get(word, word) for word in map(str.upper, words))
    return next((verb for verb in verbs if VERBS.fullmatch(verb)), "")


def _may_send(file: FileEntry) -> bool:
    return languages()[file.language].category == "code" and file.scope in ("source", "tests")


def _requests_by_path(snapshot: Snapshot) -> dict[str, list[Request]]:
    return {}
