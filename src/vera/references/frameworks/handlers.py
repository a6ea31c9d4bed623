"""The definitions that a route runs, and the routes that a definition serves."""

import re
from collections import defaultdict
from collections.abc import Iterator

from vera.lookup.names import last_name
from vera.lookup.symbols import symbols_named
from vera.records import CALLABLE_KINDS, NAMESPACE_KINDS, FileEntry, Symbol
from vera.references.frameworks.declarations import VERBS
from vera.references.frameworks.expressions import Expression
from vera.references.frameworks.names import Names
from vera.references.frameworks.records import INLINE, Route
from vera.references.frameworks.routes import routes_of
from vera.references.frameworks.rows import rules
from vera.references.resolve.modules import closeness
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.syntax.languages import languages

MAX_WRAPPERS = 5
MAX_HANDLER_BYTES = 1000


class Handlers:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._table = resolver.table
        self._names = Names(resolver)
        self._by_word: dict[str, dict[str, list[Route]]] = {}
        self._inline: dict[str, list[Route]] = defaultdict(list)  # by the path of the handler's file

    def of(self, route: Route, method: str = "") -> list[Place]:
        """A class is followed by its members for a method, or for all. Inline code gets a symbol named as the route."""
        found = self._stated(route)
        is_type = bool(found) and found[0].symbol.kind in NAMESPACE_KINDS and not route.handler.member
        if not is_type:
            return found
        verbs = [verb for verb in VERBS.pattern.split("|") if route.accepts(verb) and method in ("", verb)]
        names = {each.format(verb=verb.lower(), Verb=verb.title()) for each in rules().dispatch for verb in verbs}
        return found + [
            each for name in sorted(names) for each in self._resolver.types.member_of(found[0], name).places
        ]

    def routes_served_by(self, place: Place) -> list[Route]:
        file, symbol = place
        stem = re.split(r"[/.]", file.path.removesuffix("/index" + file.path[file.path.rfind(".") :]) + ".")[-3:]
        words = {_folded(each) for each in (last_name(symbol.name), last_name(symbol.owner), *stem)}
        families = dict.fromkeys([languages()[file.language].family, *rules().serves_any_language])
        routes = [each for family in families for word in words for each in self._index(family).get(word, ())]
        routes += [each for each in self._inline[file.path] if each.title == symbol.name]
        return sorted(each for each in set(routes) if place in self.of(each))

    def routes_naming(self, place: Place) -> list[Route]:
        """Those whose line has no use of it as code. Most symbols are spared the cost of working out every route."""
        if not re.search(rules().named_handlers, f"{place.file.path} {place.symbol.qualified_name}"):
            return []
        return [each for each in self.routes_served_by(place) if each.handler.span is None]

    def inline_at(self, file: FileEntry, offset: int) -> Place | None:
        """The handler without a name that holds an offset."""
        self._index(languages()[file.language].family)
        spans = [
            (span[2] - span[1], each)
            for each in self._inline[file.path]
            if (span := each.handler.span) and span[1] <= offset < span[2]
        ]
        found = self._stated(min(spans)[1]) if spans else []
        return found[0] if found and is_inline(found[0].symbol) else None

    def _index(self, family: str) -> dict[str, list[Route]]:
        """By the words that may name a route's handler, so that only a few routes need resolving."""
        if family not in self._by_word:
            index = self._by_word[family] = defaultdict(list)
            for route in self._table.deadline.in_time(routes_of(self._resolver, family)):
                for word in set(self._words(route)):
                    index[_folded(word)].append(route)
                if route.handler.span and route.handler.text == INLINE:
                    self._inline[route.handler.span[0].path].append(route)
        return self._by_word[family]

    def _words(self, route: Route) -> Iterator[str]:
        if route.handler.span is None:
            yield from filter(None, (route.handler.member, re.split(r"[/\\.:]", route.handler.type_name)[-1]))
            return
        file, start, end = route.handler.span
        text = self._table.code(file).source[start : min(end, start + MAX_HANDLER_BYTES)].decode(errors="replace")
        for word in re.findall(r"[\w$]+", text):
            yield word
            for entry in self._resolver.scopes.bindings(file).get(word, ()):  # it may have another name at home
                yield from (last_name(entry.name), *re.split(r"[/.]", entry.module)[-2:])

    def _stated(self, route: Route) -> list[Place]:
        handler = route.handler
        if handler.span is None:
            return self._by_names(route) if handler.type_name else []
        file, start, end = handler.span
        code = self._table.code(file)
        written = Expression(code, start, end)
        first, last = code.line(start), code.line(end - 1)
        defined = [each for each in self._table.in_file(handler.text, file) if each.symbol.line == first]
        if defined and code.is_inert(start):
            if code.language.family in rules().serves_any_language:
                return self._implementations(defined[0])
            owners = self._resolver.types.owner(defined[0]).places
            is_declaration = any(each.symbol.kind == "interface" for each in owners)
            return [*(self._resolver.subtypes.overrides(defined[0]) if is_declaration else ()), *defined]
        if found := self._by_code(written, 0):
            return [found]
        if handler.text != INLINE:
            return []
        return [Place(file, Symbol(route.title, "function", "", first, first, last, first, "entry"))]

    def _by_code(self, written: Expression, depth: int) -> Place | None:
        """`views.show`, `Show.as_view()`, `guard(show)` or `make_handler(db)`."""
        if depth > MAX_WRAPPERS:
            return None
        if pair := written.pair():
            return self._by_code(pair[1], depth + 1)
        if items := written.items():
            return self._by_code(items[-1], depth + 1) if written.tokens[-1].text != "{" else None
        steps = written.chain
        arguments = steps[-1].arguments.split(",") if steps and steps[-1].arguments else []
        if any(not each.chain and each.tokens[-1].text == "{" and len(each.tokens) > 1 for each in arguments):
            return None  # it wraps inline code
        for argument in reversed(arguments):
            wrapped = self._by_code(argument, depth + 1) if not argument.pair() else None
            if wrapped and wrapped.symbol.kind in CALLABLE_KINDS | NAMESPACE_KINDS:
                return wrapped
        for step in reversed(steps[-2:]):
            named = self._names.definition(written.code, step)
            if named and named.place:
                return named.place
            if named and (value := self._names.assigned(named)):
                return self._by_code(value, depth + 1)
            if not step.arguments:
                break
        return None

    def _by_names(self, route: Route) -> list[Place]:
        *modules, name = re.split(r"[/\\.]|::", route.handler.type_name)
        imports = self._resolver.scopes.bindings(route.file).get(name, ())
        if imports and not modules:
            *modules, name = re.split(r"[/\\.]+", f"{imports[0].module}.{imports[0].name}".strip("."))
        found = (Place(*each) for each in symbols_named(self._table.snapshot, name.replace("_", "")))
        types = [each for each in found if each.symbol.kind in NAMESPACE_KINDS]

        def fit(place: Place) -> tuple[bool, bool, int, int]:
            ending = _folded("".join([*modules, name]))
            in_name, in_path = _folded(place.symbol.qualified_name), _folded(place.file.path.rpartition(".")[0])
            is_inside = in_name.endswith(ending) or in_path.endswith(ending)
            return in_name == ending, is_inside, closeness(place.file.path, route.file.path), -len(place.file.path)

        if (best := max(types, key=fit, default=None)) is None:
            return []
        members = self._resolver.types.member_of(best, route.handler.member).places if route.handler.member else ()
        return list(members) or [best]

    def _implementations(self, declared: Place) -> list[Place]:
        """A service's method is implemented under its own name, in any language."""
        found = (Place(*each) for each in symbols_named(self._table.snapshot, declared.symbol.name))
        own = [each for each in found if each.symbol.kind == "method" and each != declared]
        own = [each for each in own if each.file.scope == "source" and not each.file.generated]
        service = _folded(last_name(declared.symbol.owner))
        users = [each for each in own if service.encode() in self._table.code(each.file).source.lower()]
        return [*(users or own), declared]


def is_inline(symbol: Symbol) -> bool:
    return symbol.kind == "function" and " " in symbol.name and symbol.role == "entry"


def _folded(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
