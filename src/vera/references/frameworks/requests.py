"""The routes that HTTP requests reach, and the requests that reach a route."""

import re
from collections.abc import Iterator
from functools import cached_property

from vera.lookup.mentions import files_mentioning
from vera.lookup.symbols import files_using
from vera.records import VALUE_KINDS, FileEntry
from vera.references.frameworks.clients import Clients, Sent
from vera.references.frameworks.expressions import whole_file
from vera.references.frameworks.names import Names
from vera.references.frameworks.records import Request, Route
from vera.references.frameworks.routes import routes_of
from vera.references.frameworks.rows import rules
from vera.references.frameworks.urls import HOLE, REST, Matcher, is_telling, is_wholly_known, shape_of, split_url
from vera.references.frameworks.values import Values
from vera.references.resolve.resolver import Resolver
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages

MAX_NAME_LENGTH = 200
MAX_ROUTES_PER_REQUEST = 8
_API_STEPS = re.compile(r"^(?:/(?:api|v\d+))+(?=/)")


class Requests:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._snapshot = resolver.table.snapshot
        self._values = Values(Names(resolver))
        self._clients = Clients(self._values)

    def to(self, route: Route) -> list[Request]:
        files = self._resolver.table.deadline.in_time(self._files_near(route))
        return [each for file in files for each in self.in_file(file) if each.route == route]

    def in_file(self, file: FileEntry) -> list[Request]:
        deadline, known = self._resolver.table.deadline, self._snapshot.cached(_requests_by_path)
        return deadline.remembered(
            known, file.path, lambda: deadline.gather(self._find(file), file.path) if self._routes else []
        )

    def _files_near(self, route: Route) -> list[FileEntry]:
        """Those that spell the route's name or a part of its path, or use a definition that does."""
        steps = [step for step in shape_of(route.path).fixed_steps if re.search(r"\w\w", step)]
        if steps:
            found = files_mentioning(self._snapshot, steps[-1])
        else:
            found = list(self._snapshot.files_that_may_hold([[b"'/", b'"/', b"`/"]]))
        found = [file for file in found if _may_send(file)]
        spelt = re.compile(rf"/{re.escape(steps[-1])}\b".encode() if steps else b"(?!)", re.IGNORECASE)
        for file in self._resolver.table.deadline.in_time(list(found)):
            code = self._resolver.table.code(file)
            holders = {code.symbol_at(each.start()) for each in spelt.finditer(code.source)}
            for symbol in filter(None, holders):
                if symbol.kind in VALUE_KINDS or (symbol.end - symbol.line <= 2 and symbol.role != "test"):
                    found += files_using(self._snapshot, symbol.name)
        if route.name:
            found += files_mentioning(self._snapshot, route.name)
        return sorted({file for file in found if _may_send(file)}, key=lambda file: file.path)

    def _find(self, file: FileEntry) -> Iterator[Request]:
        code = self._resolver.table.code(file)
        declared = self._route_lines.get(code.file.path, set())
        whole = whole_file(code)
        for name, call in self._clients.candidates(whole):
            sent = () if code.line(call.start) in declared else self._clients.sent_by(whole, call)
            for each in sent:
                routes, is_certain = self._reached(each)
                for route in routes[:MAX_ROUTES_PER_REQUEST]:
                    yield Request(code.file, call.start, name, each.method, route, is_certain)
                if routes:
                    break

    def _reached(self, sent: Sent) -> tuple[list[Route], bool]:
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

    def _named(self, sent: Sent) -> list[Route]:
        """By the name of a route, as in `reverse("home")` or `user_path(ada)`."""
        url = self._values.followed(sent.url)
        found = re.match(rules().route_names, url.source[:MAX_NAME_LENGTH])
        name = next(filter(None, found.groups()), "") if found else ""
        # A namespace or a blueprint may come first, and the route's own name may hold dots.
        names = (name, name.rpartition(":")[2], re.split(r"[:.]", name)[-1])
        routes = next((self._matcher.by_name[each] for each in names if self._matcher.by_name.get(each)), [])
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


def _may_send(file: FileEntry) -> bool:
    language = languages()[file.language]
    return (language.category == "code" or language.family == "javascript") and file.scope in ("source", "tests")


def _requests_by_path(snapshot: Snapshot) -> dict[str, list[Request]]:
    return {}
