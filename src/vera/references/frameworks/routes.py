"""A repository's routes, each with its whole path."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice

from vera.lookup.names import last_name
from vera.records import FileEntry
from vera.references.frameworks.declarations import VERBS, Declaration
from vera.references.frameworks.expressions import Expression, calls_between, whole_file
from vera.references.frameworks.file_routes import FileRouting
from vera.references.frameworks.names import Names
from vera.references.frameworks.prefixes import Prefixes
from vera.references.frameworks.records import INLINE, Handler, Route
from vera.references.frameworks.rows import Action, rules
from vera.references.frameworks.scopes import ROOT, Scope, actions_of, inside_resource, joined, plain_path, spelt_name
from vera.references.frameworks.values import Values, unknown
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.store.protocols import Snapshot
from vera.syntax.frameworks import ROUTE_CAPTURES
from vera.syntax.languages import languages
from vera.syntax.marks import Mark, mark_of

MAX_HANDLER_LENGTH = 80
MAX_ROUTES_PER_DECLARATION = 200
_INLINE_CODE = re.compile(r"[\n{]|=>| -> |^lambda\b|^(?:do|fn|func|function|async)\b|^\|")
_ACTION_PATH = re.compile(r"/?((?:[\w-]+/)*)([\w-]+)")


def routes_of(resolver: Resolver, family: str | None = None) -> list[Route]:
    """By file and line. With a family of languages, only those that it declares."""
    snapshot, deadline = resolver.table.snapshot, resolver.table.deadline
    known, marks = snapshot.cached(_routes_by_family), snapshot.cached(_marks_by_family)
    families = [family] if family else sorted({*marks, *FileRouting.families()})

    def declared_in(family: str) -> Iterator[Route]:
        yield from _Table(resolver, marks.get(family, [])).routes(family)

    lists = (deadline.remembered(known, each, partial(deadline.gather, declared_in(each))) for each in families)
    return [route for routes in lists for route in routes]


class _Table:
    def __init__(self, resolver: Resolver, marks: list[tuple[FileEntry, Mark]]) -> None:
        self._resolver = resolver
        self._values = Values(Names(resolver))
        self._declarations = [turn for each in marks for turn in Declaration(self._values, *each).in_each_turn()]
        self._prefixes = Prefixes(self._values, self._declarations)
        self._files = FileRouting(resolver.table)
        self._in_order: dict[str, bool] = {}

    def routes(self, family: str) -> list[Route]:
        declared = [each for each in self._declarations if each.mark.kind in ROUTE_CAPTURES]
        gather = self._resolver.table.deadline.gather
        by_declaration = {
            each: gather(islice(self._routes(each), MAX_ROUTES_PER_DECLARATION), each.file.path) for each in declared
        }
        superseded = self._only_mounts(declared)
        found = [route for each in declared if each not in superseded for route in by_declaration[each]]
        found += gather(self._files.routes(family))
        return sorted(dict.fromkeys(found), key=lambda route: (route.file.path, route.line, route.path, route.method))

    def _only_mounts(self, declared: list[Declaration]) -> set[Declaration]:
        """A call that both a route's and a mount's pattern match is a mount if its target has routes."""
        mounts = {
            (each.file, *span): each for each in self._prefixes.mounts for span in each.mark.parts.get("options", ())
        }
        mounts |= {(each.file, each.mark.start, each.mark.end): each for each in self._prefixes.mounts}
        return {
            each
            for each in declared
            for capture in ("options", "handler")
            for span in each.mark.parts.get(capture, ())
            if (mount := mounts.get((each.file, *span))) and self._prefixes.is_in_use(mount)
        }

    def _routes(self, declared: Declaration) -> Iterator[Route]:
        router = declared.part("router")
        if declared.mark.kind == "route.maybe" and not (router and self._is_on_a_router(declared, router)):
            return
        if "by_file" in declared.mark.settings:
            path = self._files.path_of(declared.file) or "/" + unknown("file")
            yield self._route(declared, ROOT, declared.methods(), path, _written(declared.part("handler")))
            return
        for scope in self._prefixes.scopes_of(declared):
            if declared.mark.kind == "route.resource":
                yield from self._of_resource(declared, scope)
            else:
                yield from list(self._of_wrapper(declared, scope)) or self._of_route(declared, scope)

    def _is_on_a_router(self, declared: Declaration, router: Expression) -> bool:
        if self._prefixes.is_router(router):
            return True
        return self._prefixes.is_handed_in(router) and declared.paths()[0].startswith("/")

    def _of_route(self, declared: Declaration, scope: Scope) -> Iterator[Route]:
        detail = declared.word("detail")
        scope = scope.on(declared.word("on") if detail is None else "member" if detail else "collection")
        own = "".join(declared.captured_paths()[:1])
        handler, name = self._handler(declared, scope, own), _name(declared, scope, own)
        for methods, path in (_method_and_path(declared.methods(), each) for each in declared.paths()):
            whole = path.lstrip("~") if declared.is_absolute(path) else joined(scope.path, plain_path(path))
            route = self._route(declared, scope, methods, whole + declared.mark.settings.get("suffix", ""), handler)
            yield route._replace(name=name)

    def _of_wrapper(self, declared: Declaration, scope: Scope) -> Iterator[Route]:
        """A path that is made of a function's parameter gives a route for each call.

        If the call gives the handler too, the function is only a helper, and the route is declared at the call.
        """
        path, handler, method = map(declared.part, ("path", "handler", "method"))
        if path is None or not declared.code.function_at(path.start):
            return
        words = re.findall(r"\w+", handler.source) if handler and handler.chain else []
        for call, bound in self._values.through_callers(path):
            stated = bound.bindings.get(method.source) if method else None
            methods = VERBS.findall(self._values.followed(stated).source.upper()) if stated else declared.methods()
            methods, text = _method_and_path(methods, self._values.text(bound))
            given = next((bound.bindings[word] for word in reversed(words) if word in bound.bindings), None)
            route = self._route(declared, scope, methods, joined(scope.path, text), _written(given or handler))
            yield route._replace(file=call.code.file, line=call.code.line(call.step.start)) if given else route

    def _of_resource(self, declared: Declaration, outer: Scope) -> Iterator[Route]:
        actions = actions_of(declared)
        if declared.framework.provided:
            actions = self._implemented(declared, actions)
        for scope in inside_resource(outer, declared):
            for action in actions:
                place = scope.on(action.on)
                handler = _named_handler(declared, scope, scope.controller, action.name)
                route = self._route(declared, scope, [action.method], joined(place.path, action.path), handler)
                yield route._replace(name=_resource_name(declared, place, action))

    def _implemented(self, declared: Declaration, actions: list[Action]) -> list[Action]:
        """Those that the resource's class defines, or has from the framework's base classes."""
        target = declared.part("handler")
        named = self._values.names.definition(declared.code, target.chain[-1]) if target and target.chain else None
        if named is None or named.place is None:
            return actions
        types, table = self._resolver.types, self._resolver.table
        lineage = types.ancestors(named.place).types
        bases = [site.value for each in lineage for _, site in table.supertype_sites(last_name(each.symbol.name))]
        provided = {name for base in bases for name in declared.framework.provided.get(base, ())}
        return [each for each in actions if each.name in provided or types.member_of(named.place, each.name).places]

    def _handler(self, declared: Declaration, scope: Scope, path: str) -> Handler:
        parts = [option] if (option := declared.option("handler")) else declared.parts("handler")
        parts = [self._values.given(each) for each in parts]
        if not declared.framework.handler:
            return _written(parts[0] if parts else None)
        parts = (parts[0].items() or parts) if len(parts) == 1 and parts[0].source.startswith("[") else parts
        texts = [self._values.text(each) if "#{" in each.source else spelt_name(each) for each in parts]
        is_spelt = all(re.fullmatch(r"[\w/\\.:#@]+", text) for text in texts)
        if not is_spelt or (parts and parts[0].code.is_inert(parts[0].start) and parts[0].tokens[0].kind == "word"):
            return _written(parts[0])
        controller, action = declared.word("controller") or scope.controller, declared.word("action") or ""
        match re.split(r"[#@]|::(?=[a-z])", "#".join(texts)) if texts else []:
            case [controller, action]:
                pass
            case [name] if last_name(name.lstrip("/"))[:1].isupper():
                controller = name
            case [name] if parts[0].tokens[0].kind == "word":
                return _written(parts[0])
            case [action]:
                pass
            case _ if not action and (spelt := _ACTION_PATH.fullmatch(path.removesuffix("(.:format)"))):
                action = spelt[2].replace("-", "_")
                controller = spelt[1].rstrip("/") if spelt[1] and not declared.word("controller") else controller
        return _named_handler(declared, scope, controller, action) if controller else Handler(action)

    def _route(self, declared: Declaration, scope: Scope, methods: list[str], path: str, handler: Handler) -> Route:
        for placeholder, meaning in declared.framework.placeholders.items():
            if len(pieces := re.split(re.escape(placeholder), path, flags=re.IGNORECASE)) > 1:
                path = (self._filled(declared, scope, meaning) or unknown(placeholder[1:])).join(pieces)
        path = "/" + (path.rstrip("/") if declared.framework.trims_slash or scope.trims_slash else path).removeprefix(
            "/"
        )
        for old, new in declared.framework.spellings:
            path = re.sub(old, new, path)
        file = declared.file
        if file.path not in self._in_order:
            words = {file.language, *self._resolver.table.snapshot.imported_words(file)}
            self._in_order[file.path] = not words.isdisjoint(rules().tried_in_order)
        return Route(file, declared.mark.line, ",".join(methods) or "ANY", path, handler, "", self._in_order[file.path])

    def _filled(self, declared: Declaration, scope: Scope, placeholder: Mapping[str, str]) -> str:
        types = self._resolver.types
        if placeholder["of"] == "handler":
            places = [
                Place(declared.file, each) for each in filter(None, [declared.code.symbol_at(declared.mark.start)])
            ]
        else:
            owners = [scope.heir] if scope.heir else types.enclosing_type(declared.code, declared.mark.start).places
            places = [each for owner in owners for each in types.ancestors(owner).types]
        for file, symbol in places if "attribute" in placeholder else ():
            code = self._resolver.table.code(file)
            for offset, name in calls_between(code, code.line_start(symbol.start), code.line_start(symbol.line + 1)):
                is_wanted = name.removesuffix("Attribute") == placeholder["attribute"]
                if is_wanted and (call := whole_file(code).call_at(offset)) and call.arguments:
                    return self._values.text(call.arguments)
        return places[0].symbol.name.removesuffix(placeholder["suffix"]) if places and "suffix" in placeholder else ""


def _method_and_path(methods: list[str], pattern: str) -> tuple[list[str], str]:
    """A pattern may start with its method, as in `GET /users`."""
    verb, space, path = pattern.partition(" ")
    return ([verb], path.strip()) if space and VERBS.fullmatch(verb) else (methods, pattern)


def _written(handler: Expression | None) -> Handler:
    """A handler that is given as code."""
    if handler is None:
        return Handler("")
    text = handler.source.strip("\"'")
    is_inline = len(text) > MAX_HANDLER_LENGTH or _INLINE_CODE.search(text)
    return Handler(INLINE if is_inline else text, span=(handler.code.file, handler.start, handler.end))


def _named_handler(declared: Declaration, scope: Scope, controller: str, action: str) -> Handler:
    framework = declared.framework
    path = controller.lstrip("/\\") if controller.startswith(("/", "\\")) else joined(scope.module, controller)
    shown = path if "#" in framework.handler else path.replace("/", "\\" if "@" in framework.handler else ".")
    text = (framework.handler or "{}.{}").format(shown, action) if action else shown
    return Handler(text, type_name=framework.handler_type.format(path), member=action)


def _name(declared: Declaration, scope: Scope, path: str) -> str:
    own = declared.word("name")
    if not declared.framework.derives_names:
        return own or ""
    own = own or (re.sub(r"[/-]", "_", path.strip("/")) if _ACTION_PATH.fullmatch(path) else "")
    names = [own, scope.name] if scope.resource and not scope.is_nested else [scope.name, own]
    return "_".join(filter(None, names)) if own else ""


def _resource_name(declared: Declaration, place: Scope, action: Action) -> str:
    return action.label.format(
        name=place.name, resource="".join(declared.captured_paths()[:1]), base=declared.word("base") or ""
    )


def _routes_by_family(snapshot: Snapshot) -> dict[str, list[Route]]:
    return {}


def _marks_by_family(snapshot: Snapshot) -> dict[str, list[tuple[FileEntry, Mark]]]:
    found: dict[str, list[tuple[FileEntry, Mark]]] = {}
    for file, site in snapshot.sites("route"):
        found.setdefault(languages()[file.language].family, []).append((file, mark_of(site)))
    for file, site in snapshot.sites("prefix") if found else ():
        found.get(languages()[file.language].family, []).append((file, mark_of(site)))
    return found
