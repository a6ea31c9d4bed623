"""The definitions that a route runs, and the routes that a definition serves."""

import re
from collections.abc import Iterator
from functools import cached_property

from vera.graph.code import Code
from vera.graph.evaluator.definitions import assigned, definition
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import closeness
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.variables import FRAME_KINDS
from vera.graph.frameworks.declarations import VERBS
from vera.graph.frameworks.records import INLINE, Route
from vera.graph.frameworks.routes import Routes
from vera.graph.frameworks.rows import rules
from vera.lookup.names import last_name
from vera.lookup.symbols import symbols_named
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, FileEntry, Symbol
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages
from vera.syntax.marks import ROUTE_CAPTURES
from vera.terms import words

MAX_WRAPPERS = 5
FEW_FILES = 20  # that may have routes: so many are quicker to read than to search


class Handlers:
    def __init__(self, evaluator: Evaluator, routes: Routes) -> None:
        self._evaluator = evaluator
        self._table = evaluator.table
        self._routes = routes

    def of(self, route: Route, method: str = "") -> list[Place]:
        """A class is followed by its members for a method, or for all. Inline code gets a symbol named as the route."""
        found = self._stated(route)
        is_type = bool(found) and found[0].symbol.kind in NAMESPACE_KINDS and not route.handler.member
        if not is_type:
            return found
        verbs = [verb for verb in VERBS.pattern.split("|") if route.accepts(verb) and method in ("", verb)]
        names = _dispatch_names(verbs)
        return found + [
            each for name in sorted(names) for each in self._evaluator.types.member_of(found[0], name).places
        ]

    def routes_served_by(self, place: Place) -> list[Route]:
        file, symbol = place
        is_indexed = self._table.remembers((Handlers, languages()[file.language].family))
        if not is_indexed and not self._may_serve(place):
            return []
        stem = re.split(r"[/.]", file.path.removesuffix("/index" + file.path[file.path.rfind(".") :]) + ".")[-3:]
        words = {folded(each) for each in (last_name(symbol.name), last_name(symbol.owner), *stem)}
        families = dict.fromkeys([languages()[file.language].family, *rules().serves_any_language])
        routes = [each for family in families for word in words for each in self._index(family).get(word, ())]
        routes += [each for each in self._inline_routes(file) if each.title == symbol.name]
        return sorted(each for each in set(routes) if place in self.of(each))

    def _may_serve(self, place: Place) -> bool:
        """Most symbols are spared the cost of working out every route: no file with routes could name them."""
        file, symbol = place
        if self.has_routes(file) or _is_routed_by_path(file) or self._is_named_by_convention(place):
            return True
        if len(self._marked) <= FEW_FILES and not any(map(self.has_routes, self._marked)):
            return False
        name, owner = last_name(symbol.name), last_name(symbol.owner)
        # A class or a module that is handed over whole is asked only for some members.
        is_asked_for = not self._table.is_member(place) or name in _dispatch_names(VERBS.pattern.split("|"))
        handed = {name, *((owner, *self._table.modules(file).names_of(file)) if is_asked_for else ())} - {""}
        files = (each for word in {*handed, owner} - {""} for each in self._table.mentioning(word))
        return any(_may_name(self._table.code(each), handed, owner) for each in files if self.has_routes(each))

    def has_routes(self, file: FileEntry) -> bool:
        return file in self._marked and any(
            each.kind in ROUTE_CAPTURES for each in self._table.code(file).marks("route")
        )

    @cached_property
    def _marked(self) -> set[FileEntry]:
        return set(self._table.marked("route"))

    def _is_named_by_convention(self, place: Place) -> bool:
        return bool(re.search(rules().named_handlers, f"{place.file.path} {place.symbol.qualified_name}"))

    def routes_naming(self, place: Place) -> list[Route]:
        """Those whose line has no use of it as code."""
        routes = self.routes_served_by(place) if self._is_named_by_convention(place) else []
        return [each for each in routes if each.handler.span is None]

    def inline_at(self, file: FileEntry, offset: int) -> Place | None:
        """The handler without a name that holds an offset."""
        if not self.has_routes(file) and not _is_routed_by_path(file):
            return None
        spans = [
            (span[2] - span[1], each)
            for each in self._inline_routes(file)
            if (span := each.handler.span) and span[1] <= offset < span[2]
        ]
        found = self._stated(min(spans)[1]) if spans else []
        return found[0] if found and is_inline(found[0].symbol) else None

    def _inline_routes(self, file: FileEntry) -> list[Route]:
        return self._index(languages()[file.language].family).get(file, [])

    def _index(self, family: str) -> dict[str | FileEntry, list[Route]]:
        """By the words that may name a route's handler, so that few need resolving. Inline ones by their file."""

        def indexed() -> dict[str | FileEntry, list[Route]]:
            index: dict[str | FileEntry, list[Route]] = {}
            for route in self._table.deadline.in_time(self._routes.of(family)):
                homes = route.handler.span[:1] if route.handler.span and route.handler.text == INLINE else ()
                for key in {*map(folded, self._words(route)), *homes}:
                    index.setdefault(key, []).append(route)
            return index

        return self._table.remembered((Handlers, family), indexed)

    def _words(self, route: Route) -> Iterator[str]:
        if route.handler.span is None:
            yield from filter(None, (route.handler.member, re.split(r"[/\\.:]", route.handler.type_name)[-1]))
            return
        file, start, end = route.handler.span
        given = self._table.code(file).between(start, end)
        parts = () if given.kind in FRAME_KINDS else given.walk(skipping=FRAME_KINDS)
        for word in (each.content for each in (given, *parts) if each.kind in ("name", "string", "symbol")):
            yield word
            for entry in self._evaluator.scopes.bindings(file).get(word, ()):  # it may have another name at home
                yield from (last_name(entry.name), *re.split(r"[/.]", entry.module)[-2:])

    def _stated(self, route: Route) -> list[Place]:
        handler = route.handler
        if handler.span is None:
            return self._by_names(route) if handler.type_name else []
        file, start, end = handler.span
        code = self._table.code(file)
        first, last = code.line(start), code.line(end - 1)
        defined = [each for each in self._table.in_file(handler.text, file) if each.symbol.line == first]
        if defined and code.is_inert(start):
            if code.language.family in rules().serves_any_language:
                return self._implementations(defined[0])
            owners = self._evaluator.types.owner(defined[0]).places
            is_declaration = any(each.symbol.kind == "interface" for each in owners)
            return [*(self._evaluator.subtypes.overrides(defined[0]) if is_declaration else ()), *defined]
        if found := run_by(self._evaluator, code.between(start, end)):
            return [found]
        if handler.text != INLINE:
            return []
        return [inline(file, route.title, first, last)]

    def _by_names(self, route: Route) -> list[Place]:
        *modules, name = re.split(r"[/\\.]|::", route.handler.type_name)
        imports = self._evaluator.scopes.bindings(route.file).get(name, ())
        if imports and not modules:
            *modules, name = re.split(r"[/\\.]+", f"{imports[0].module}.{imports[0].name}".strip("."))
        found = (Place(*each) for each in self._table.ask(_named, name.replace("_", "")))
        types = [each for each in found if each.symbol.kind in NAMESPACE_KINDS]

        def fit(place: Place) -> tuple[bool, bool, int, int]:
            ending = folded("".join([*modules, name]))
            in_name, in_path = folded(place.symbol.qualified_name), folded(place.file.path.rpartition(".")[0])
            is_inside = in_name.endswith(ending) or in_path.endswith(ending)
            return in_name == ending, is_inside, closeness(place.file.path, route.file.path), -len(place.file.path)

        if (best := max(types, key=fit, default=None)) is None:
            return []
        members = self._evaluator.types.member_of(best, route.handler.member).places if route.handler.member else ()
        return list(members) or [best]

    def _implementations(self, declared: Place) -> list[Place]:
        """A service's method is implemented under its own name, in any language."""
        found = (Place(*each) for each in self._table.ask(_named, declared.symbol.name))
        own = [each for each in found if each.symbol.kind == "method" and each != declared]
        own = [each for each in own if each.file.scope == "source" and not each.file.generated]
        service = folded(last_name(declared.symbol.owner))
        users = [each for each in own if service.encode() in self._table.code(each.file).source.lower()]
        return [*(users or own), declared]


def run_by(evaluator: Evaluator, handler: Expression | None, depth: int = 0) -> Place | None:
    """The definition behind `views.show`, `Show.as_view()`, `guard(show)`, `show.bind(this)` or `make_handler(db)`."""
    if handler is None or depth > MAX_WRAPPERS:
        return None
    if handler.kind in ("pair", "cast", "list"):
        inner = handler.parts[-1] if handler.kind == "list" and handler.parts else handler.part("value")
        return run_by(evaluator, inner, depth + 1)
    if any(each.kind == "function" for each in handler.arguments):  # it wraps inline code
        return None
    for argument in reversed(handler.positional):
        wrapped = run_by(evaluator, argument, depth + 1)
        if wrapped and wrapped.symbol.kind in CALLABLE_KINDS | NAMESPACE_KINDS:
            return wrapped
    for link in reversed(handler.chain[-2:]):
        if (named := definition(evaluator, link)) and named.place:
            return named.place
        if named and (value := assigned(evaluator, named)):
            return run_by(evaluator, value, depth + 1)
        if link.kind != "call":
            break
    return None


def inline(file: FileEntry, title: str, first: int, last: int) -> Place:
    """A symbol for a handler without a name."""
    return Place(file, Symbol(title, "function", "", first, first, last, first, "entry"))


def place_of(code: Code, function: Expression, title: str = "") -> Place:
    """Its symbol, or else one that is named after what takes it."""
    if (symbol := code.function_at(function.end - 1)) and code.definition(symbol) is function:
        return Place(code.file, symbol)
    taker = function.parent and (function.parent.part("key") or function.parent.part("target") or function.parent)
    title = title or f"{(taker and taker.name) or 'inline'} callback"
    return inline(code.file, title, code.line(function.start), code.line(function.end - 1))


def _dispatch_names(verbs: list[str]) -> set[str]:
    return {each.format(verb=verb.lower(), Verb=verb.title()) for each in rules().dispatch for verb in verbs}


def _may_name(code: Code, handed: set[str], owner: str) -> bool:
    """A route spells a handler or its class. Else the file imports it or has it as a value, as for a table."""
    if code.language.family in rules().serves_any_language:
        return True
    if _may_name not in code.memory:
        routes = b" ".join(code.source[each.start : each.end] for each in code.marks("route"))
        imports = " ".join(f"{each.module} {each.name}" for each in code.names.imports).encode()
        texts = (routes, imports)
        code.memory[_may_name] = [{folded(each.decode(errors="replace")) for each in words(text)} for text in texts]
    spelt, imported = code.memory[_may_name]
    is_named = any(folded(word) in spelt or folded(word) in imported or not word.isidentifier() for word in handed)
    return is_named or folded(owner) in spelt or any(not code.is_call(at) for word in handed for at in code.uses(word))


def _is_routed_by_path(file: FileEntry) -> bool:
    return any(re.fullmatch(row.files, file.path) for row in rules().file_routes)


def _named(snapshot: Snapshot, name: str) -> list[tuple[FileEntry, Symbol]]:
    return list(symbols_named(snapshot, name))


def is_inline(symbol: Symbol) -> bool:
    return symbol.kind == "function" and " " in symbol.name and symbol.role == "entry"


def folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
