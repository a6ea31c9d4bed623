"""One repository's graph for one query. Its edges are worked out when they are asked for."""

from collections.abc import Container, Iterator, Sequence

from vera.deadline import Deadline
from vera.graph.edges import Edge
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.env import EnvReads
from vera.graph.frameworks.handlers import Handlers
from vera.graph.frameworks.hops import Hops
from vera.graph.frameworks.queues import Queues
from vera.graph.frameworks.records import EnvRead
from vera.graph.frameworks.requests import SENDING_SCOPES, Requests
from vera.graph.frameworks.routes import Routes
from vera.graph.frameworks.sql import Statements
from vera.graph.languages import dialect_of
from vera.graph.pointers import Pointers, calls_through_field
from vera.records import CALLABLE_KINDS, FileEntry, Site
from vera.store.protocols import Snapshot
from vera.syntax.languages import languages


class Graph:
    def __init__(self, snapshot: Snapshot, deadline: Deadline) -> None:
        self.evaluator = Evaluator(snapshot, deadline, dialect_of)
        self.table = self.evaluator.table
        self.callers = Callers(self.evaluator)
        self.routes = Routes(self.evaluator, self.callers)
        self.handlers = Handlers(self.evaluator, self.routes)
        self.requests = Requests(self.evaluator, self.routes)
        self.hops = Hops(self.evaluator, self.callers)
        self.queues = Queues(self.evaluator, self.callers)
        self.pointers = Pointers(self.evaluator, self.callers)

    def env_reads(self) -> list[EnvRead]:
        return self.table.remembered(EnvReads, EnvReads(self.evaluator, self.callers).all)

    def statements(self) -> list[tuple[FileEntry, Site]]:
        return self.table.remembered(Statements, Statements(self.evaluator, self.callers).all)

    def inline_handler(self, file: FileEntry, offset: int) -> Place | None:
        """The function without a name, around an offset, that a route or a hop runs."""
        return self.handlers.inline_at(file, offset) or self.hops.inline_at(file, offset)

    def runs(self, place: Place) -> bool:
        """Whether it is a function, or a constant that wraps one, as `const save = guarded(() => {})` does."""
        file, symbol = place
        if (
            symbol.kind not in ("constant", "variable")
            or symbol.owner
            or not languages()[file.language].object_literals
        ):
            return symbol.kind in CALLABLE_KINDS
        value = whole.part("value") if (whole := self.table.code(file).definition(symbol)) else None
        while value and value.kind == "call" and not value.receiver and value.arguments:
            value = next((each for each in value.arguments if each.kind == "function"), value.arguments[0])
        return value is not None and value.kind == "function"

    def function_at(self, file: FileEntry, offset: int) -> Place | None:
        """The innermost one, which may be a handler without a name."""
        code = self.table.code(file)
        around = (each for each in reversed(code.outline) if each.start <= code.line(offset) <= each.end)
        symbol = next((each for each in around if each.holds_lines and self.runs(Place(file, each))), None)
        inline = self.inline_handler(file, offset)
        if inline and (symbol is None or symbol.line <= inline.symbol.line):
            return inline
        return Place(file, symbol) if symbol else None

    def delegations(self, constructor: Place) -> Iterator[Edge]:
        """The calls by which another constructor may hand over to one: `this(...)`, or a subtype's `super(...)`."""
        types, owners = self.evaluator.types, self.evaluator.types.owner(constructor).places
        for place in (*owners, *self.evaluator.subtypes.descendants(list(owners))):
            code = self.table.code(place.file)
            is_heir = not set(owners).isdisjoint(types.inherited_by(place).places)
            words = code.language.self_names[:1] if place in owners else code.language.super_names if is_heir else ()
            for offset in (at for word in words for at in code.occurrences(word.encode(), *code.span(place.symbol))):
                name = code.at(offset)
                is_own = name.text in words and place in types.enclosing_type(code, offset).places
                if is_own and name.call and name.call.role != "receiver":
                    yield Edge(place.file, code.line(offset), offset, "call", True, constructor)

    def routes_to(self, handler: Place) -> Iterator[Edge]:
        """A route refers to its handler, also where it names that in a string or by convention."""
        for route in self.handlers.routes_naming(handler):
            offset = self.table.code(route.file).line_start(route.line)
            yield Edge(route.file, route.line, offset, "use", True, handler, "http", route.title)

    def requests_to(self, handler: Place, scopes: Container[str] = SENDING_SCOPES) -> Iterator[Edge]:
        """Of a class's members, a request reaches only the one for its method."""
        routes = self.handlers.routes_served_by(handler)
        for request in (each for route in routes for each in self.requests.to(route, scopes)):
            if handler in self.handlers.of(request.route, request.method):
                line = self.table.code(request.file).line(request.offset)
                yield Edge(
                    request.file, line, request.offset, "call", request.is_certain, None, "http", request.route.title
                )

    def hops_to(self, handler: Place, uses: Sequence[Edge], scopes: Container[str] = SENDING_SCOPES) -> Iterator[Edge]:
        """The senders of what it receives. `uses` are its own, of which some may register it."""
        handed = [self.table.code(each.file).at(each.offset) for each in uses if each.kind == "use" and each.is_certain]
        for key, file, offset in self.hops.senders_to(handler, handed, scopes):
            yield Edge(
                file,
                self.table.code(file).line(offset),
                offset,
                "call",
                key.is_telling,
                handler,
                key.channel.via,
                key.title,
            )

    def calls_through_fields(self, uses: Sequence[Edge]) -> Iterator[Edge]:
        """The calls of the fields that some uses store a function in."""
        for use in (each for each in uses if each.kind == "use" and each.is_certain):
            yield from calls_through_field(self.evaluator, self.table.code(use.file).at(use.offset).whole)
