"""A repository's routes, each with its whole path."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from vera.graph.evaluator.constants import Constants, unknown
from vera.graph.evaluator.definitions import definition
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.declarations import VERBS, Declaration
from vera.graph.frameworks.file_routes import FileRouting
from vera.graph.frameworks.prefixes import Prefixes
from vera.graph.frameworks.procedures import routes_of_procedure
from vera.graph.frameworks.records import Handler, Route, written
from vera.graph.frameworks.rows import Action, rules
from vera.graph.frameworks.scopes import ROOT, Scope, actions_of, inside_resource, joined, plain_path, spelt_name
from vera.graph.frameworks.subclasses import by_its_attribute
from vera.lookup.names import last_name
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages
from vera.syntax.marks import ROUTE_CAPTURES
from vera.terms import name_keys

MAX_ROUTES_PER_DECLARATION = 200
_ACTION_PATH = re.compile(r"/?((?:[\w-]+/)*)([\w-]+)")


class Routes:
    def __init__(self, evaluator: Evaluator, callers: Callers) -> None:
        self._evaluator = evaluator
        self._callers = callers

    def all(self) -> list[Route]:
        families = {languages()[file.language].family for file in self._evaluator.table.marked("route")}
        return [route for family in sorted(families | FileRouting.families()) for route in self.of(family)]

    def of(self, family: str) -> list[Route]:
        """Those that a family of languages declares, by file and line."""
        table = self._evaluator.table

        def declared() -> Iterator[Route]:
            yield from _Table(self._evaluator, self._callers, family).routes(family)

        return table.remembered((Route, family), lambda: table.deadline.gather(declared()))


class _Table:
    def __init__(self, evaluator: Evaluator, callers: Callers, family: str) -> None:
        self._evaluator, self._callers, self._table = evaluator, callers, evaluator.table
        files = (file for file in self._table.marked("route") if languages()[file.language].family == family)
        marks = ((file, mark) for file in files for mark in self._table.code(file).marks("route"))
        marked = (Declaration(Constants(evaluator), *each) for each in marks)
        meant = (by_its_attribute(each) if "subclass" in each.mark.settings else each for each in marked)
        self._declarations = [turn for each in meant if each for turn in each.in_each_turn()]
        self._prefixes = Prefixes(evaluator, callers, self._declarations)
        self._files = FileRouting(self._table)
        self._in_order: dict[str, bool] = {}

    def routes(self, family: str) -> list[Route]:
        declared = [each for each in self._declarations if each.mark.kind in ROUTE_CAPTURES]
        gather = self._table.deadline.gather
        by_declaration = {
            each: gather(islice(self._routes(each), MAX_ROUTES_PER_DECLARATION), each.file.path) for each in declared
        }
        superseded = self._only_mounts(declared)
        found = [route for each in declared if each not in superseded for route in by_declaration[each]]
        found += gather(self._files.routes(family))
        return sorted(dict.fromkeys(found), key=lambda route: (route.file.path, route.line, route.path, route.method))

    def _only_mounts(self, declared: list[Declaration]) -> set[Declaration]:
        """A call that both a route's and a mount's pattern match is a mount if its target has routes."""
        mounts = (each for each in self._prefixes.mounts if self._prefixes.is_in_use(each))
        in_use = {(each.file, span) for each in mounts for span in (each.mark[1:3], *each.mark.parts.get("target", ()))}
        return {each for each in declared for span in each.mark.parts.get("handler", ()) if (each.file, span) in in_use}

    def _routes(self, declared: Declaration) -> Iterator[Route]:
        router = declared.part("router")
        if declared.mark.kind == "route.maybe" and not (router and self._is_on_a_router(declared, router)):
            return
        if "procedure" in declared.mark.settings:
            yield from routes_of_procedure(self._callers, declared, self._prefixes.bases)
            return
        if "by_file" in declared.mark.settings:
            path, handler = self._files.path_of(declared.file), declared.part("handler")
            value = handler.parent.part("value") if handler and handler.parent else None
            if path or not value or value.kind != "name":  # elsewhere, `DELETE = trashIcon` is just a constant
                yield self._route(declared, ROOT, declared.methods(), path or "/" + unknown("file"), written(handler))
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
        for call, bound in (
            self._callers.giving(declared.constants, path) if path and path.enclosing("function") else ()
        ):
            stated = bound.bound(method) if method and method.kind == "name" and not method.is_member_name else method
            passed = bound.followed(stated) if stated and stated is not method else None
            methods = VERBS.findall(passed.text.upper()) if passed else declared.methods()
            methods, text = _method_and_path(methods, bound.text(path) if path else "")
            parts = (handler, *handler.walk()) if handler and handler.chain else ()
            names = [each for each in parts if each.kind == "name"]
            given = next((value for each in reversed(names) if (value := bound.bound(each)) is not each), None)
            route = self._route(declared, scope, methods, joined(scope.path, text), written(given or handler))
            line = self._table.code(call.file).line((call.head or call).start)
            yield route._replace(file=call.file, line=line) if given else route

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
        named = definition(self._evaluator, declared.part("handler"))
        if named is None or named.place is None:
            return actions
        types = self._evaluator.types
        bases = types.base_names(named.place)
        provided = {name for base in bases for name in declared.framework.provided.get(base, ())}
        return [each for each in actions if each.name in provided or types.member_of(named.place, each.name).places]

    def _handler(self, declared: Declaration, scope: Scope, path: str) -> Handler:
        parts = [option] if (option := declared.option("handler")) else declared.parts("handler")
        parts = [declared.constants.bound(each) for each in parts]
        if not declared.framework.handler:
            return written(parts[0] if parts else None)
        parts = parts[0].parts if len(parts) == 1 and parts[0].kind == "list" else parts
        texts = [declared.constants.text(each) if each.kind == "string" else spelt_name(each) for each in parts]
        is_spelt = all(re.fullmatch(r"[\w/\\.:#@]+", text) for text in texts)
        if not is_spelt or (parts and parts[0].kind == "name" and declared.code.is_inert(parts[0].start)):
            return written(parts[0])
        controller, action = declared.word("controller") or scope.controller, declared.word("action") or ""
        match re.split(r"[#@]|::(?=[a-z])", "#".join(texts)) if texts else []:
            case [controller, action]:
                pass
            case [name] if last_name(name.lstrip("/"))[:1].isupper():
                controller = name
            case [name] if parts[0].chain:
                return written(parts[0])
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
            words = {file.language, *name_keys(" ".join(each.module for each in self._table.imports(file)).encode())}
            self._in_order[file.path] = not words.isdisjoint(rules().tried_in_order)
        return Route(file, declared.line, ",".join(methods) or "ANY", path, handler, "", self._in_order[file.path])

    def _filled(self, declared: Declaration, scope: Scope, placeholder: Mapping[str, str]) -> str:
        types = self._evaluator.types
        if placeholder["of"] == "handler":
            places = [
                Place(declared.file, each) for each in filter(None, [declared.code.symbol_at(declared.mark.start)])
            ]
        else:
            owners = [scope.heir] if scope.heir else types.enclosing_type(declared.code, declared.mark.start).places
            places = [each for owner in owners for each in types.ancestors(owner).types]
        for file, symbol in places if "attribute" in placeholder else ():
            for call in self._table.code(file).decorators(symbol):
                if call.name.removesuffix("Attribute") == placeholder["attribute"] and call.arguments:
                    return declared.constants.text(call.arguments[0])
        return places[0].symbol.name.removesuffix(placeholder["suffix"]) if places and "suffix" in placeholder else ""


def _method_and_path(methods: list[str], pattern: str) -> tuple[list[str], str]:
    """A pattern may start with its method, as in `GET /users`."""
    verb, space, path = pattern.partition(" ")
    return ([verb], path.strip()) if space and VERBS.fullmatch(verb) else (methods, pattern)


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
