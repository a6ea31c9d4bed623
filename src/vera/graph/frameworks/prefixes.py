"""What a route is served under: the groups around it, and wherever its router, function or file is mounted."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from vera.graph.evaluator.constants import Constants, bindings_of, key_of, unknown
from vera.graph.evaluator.definitions import Named, assigned, definition, function_around
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import closeness
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.callers import Callers
from vera.graph.frameworks.declarations import Declaration
from vera.graph.frameworks.rows import rules
from vera.graph.frameworks.scopes import ROOT, Scope, entered, inside_resource
from vera.graph.frameworks.subclasses import router_made_by
from vera.graph.frameworks.targets import Region, Targets, region_of
from vera.records import CALLABLE_KINDS, TYPE_KINDS, FileEntry
from vera.syntax.expressions import CALL_KINDS, Expression
from vera.syntax.nesting import Nesting

MAX_SCOPES = 20
MAX_DEPTH = 40
MAX_CALLERS_DEEP = 3
_UNSEEN = Scope(path=unknown("mount"))


class Prefixes:
    """A route may be served in several scopes. No scope at all means that nothing is known to mount it."""

    def __init__(self, evaluator: Evaluator, callers: Callers, declarations: Sequence[Declaration]) -> None:
        self._evaluator = evaluator
        self._table, self._types = evaluator.table, evaluator.types
        self._callers = callers
        self._declarations = declarations
        self._routers: dict[tuple[str, int], list[Declaration]] = defaultdict(list)  # by where they start
        self._regions: dict[str, dict[tuple[int, int], list[Declaration]]] = defaultdict(lambda: defaultdict(list))
        self._nestings: dict[str, Nesting] = {}
        self._known: dict[Declaration, list[Scope]] = {}
        self._depth = 0
        self._blind_mounts: list[Declaration] = []
        self.mounts: dict[Declaration, list[Region]] = {}
        targets = Targets(evaluator, declarations)
        for each in self._table.deadline.checked(declarations):
            self._add(each, targets)

    def scopes_of(self, declared: Declaration) -> list[Scope]:
        """Those in which a route or a group is declared."""
        if declared.framework.inherits_prefix and (scopes := self._of_heirs(declared)):
            return scopes
        router = declared.part("router")
        scopes = self._of_router(router) if router else self._around(declared.file, declared.mark.start, declared)
        return scopes or self._bases(declared) or [ROOT]

    def is_router(self, expression: Expression, depth: int = 0) -> bool:
        named = definition(self._evaluator, expression)
        if named and self._routers.get(key_of(named.name)):
            return True
        if named and depth < MAX_CALLERS_DEEP and named.source and named.source.parameter:
            return any(self.is_router(each, depth + 1) for each in self._arguments_for(named))
        return self._router_at(Constants(self._evaluator).followed(expression)) is not None

    def is_handed_in(self, expression: Expression) -> bool:
        """Whether it is the first parameter in mounted code, as the router of a plugin is."""
        named = definition(self._evaluator, expression) if expression.kind == "name" else None
        parameter = named and named.source and named.source.parameter
        is_first = parameter and parameter.parent and parameter.parent.part("parameter") is parameter
        return bool(parameter and is_first and self._around(parameter.file, parameter.start))

    def is_in_use(self, mount: Declaration) -> bool:
        """Whether a route is served under it. Ask after `scopes_of` every route."""
        return mount in self._known

    def _add(self, declared: Declaration, targets: Targets) -> None:
        mark, regions = declared.mark, []
        if mark.kind == "route.router":
            self._routers[declared.file.path, mark.start].append(declared)
        elif mark.kind == "route.group" and "label" not in mark.parts:
            regions = [Region(declared.file, mark.start, mark.end)]
        elif mark.kind == "route.resource":
            regions = [Region(declared.file, mark.start + 1, mark.end), *targets.of(declared)]
        elif mark.kind == "route.mount":
            regions = self.mounts[declared] = targets.of(declared)
            if targets.is_blind(declared):
                self._blind_mounts.append(declared)
        for file, start, end in dict.fromkeys(regions):
            self._regions[file.path][start, end].append(declared)

    def _inside(self, declared: Declaration) -> list[Scope]:
        """The scopes that a group, a router, a mount or a resource opens."""
        if declared not in self._known and self._depth < MAX_DEPTH:
            self._known[declared] = []  # routers may mount each other
            self._depth += 1
            outer = self.scopes_of(declared)
            if outer == [ROOT] and "mountable" in declared.mark.settings and self._may_be_mounted_unseen(declared):
                outer = [_UNSEEN]
            enter = inside_resource if declared.mark.kind == "route.resource" else entered
            self._known[declared] = _few([inner for scope in outer for inner in enter(scope, declared)])
            self._depth -= 1
        return self._known.get(declared, [])

    def _around(self, file: FileEntry, offset: int, asker: Declaration | None = None) -> list[Scope]:
        self._table.deadline.check()
        regions, spans = self._regions[file.path], self._spans_around(file, offset)
        if asker and asker.mark.kind == "route.group":  # only a wider span holds a group
            spans = [span for span in spans if span[1] - span[0] >= asker.mark.end - asker.mark.start]
        for span in spans:
            openers = [each for each in regions[span] if not (asker and each.gives_path_of(asker))]
            if scopes := _few([scope for each in openers for scope in self._inside(each)]):
                return scopes
        return self._inherited(asker) if asker and asker.framework.inherits_prefix else []

    def _spans_around(self, file: FileEntry, offset: int) -> list[tuple[int, int]]:
        if file.path not in self._nestings:
            self._nestings[file.path] = Nesting(self._regions[file.path])
        return self._nestings[file.path].around(offset)

    def _inherited(self, declared: Declaration) -> list[Scope]:
        """A class without a prefix of its own has that of its base class."""
        if declared.mark.kind == "route.group" and "member" not in declared.mark.settings:
            return []
        owners = self._types.enclosing_type(declared.code, declared.mark.start).places
        return next(filter(None, map(self._of_class, owners)), [])

    def _of_class(self, place: Place) -> list[Scope]:
        for file, symbol in self._types.ancestors(place).types:
            whole = self._table.code(file).definition(symbol) if symbol.kind in TYPE_KINDS else None
            if whole and (scopes := self._around(file, whole.end - 1)):
                return scopes
        return []

    def _of_heirs(self, declared: Declaration) -> list[Scope]:
        """The methods of an interface or an abstract class are served by each class that inherits them."""
        file, mark = declared.file, declared.mark
        around = (each for span in self._spans_around(file, mark.start) for each in self._regions[file.path][span])
        is_outermost = "member" in mark.settings or (
            mark.kind == "route" and all("member" not in each.mark.settings for each in around)
        )
        owners = self._types.enclosing_type(declared.code, mark.start).places if is_outermost else ()
        heirs = self._evaluator.subtypes.descendants(list(filter(self._is_abstract, owners)))
        heirs = [each for each in heirs if each.file.scope == file.scope and not self._is_abstract(each)]
        heirs = [each for each in heirs if not self._withdraws(each, declared.part("handler"))]
        return [scope._replace(heir=each) for each in heirs for scope in self._of_class(each) or [ROOT]]

    def _withdraws(self, heir: Place, handler: Expression | None) -> bool:
        """By overriding the handler with a method that is marked as none."""
        overrides = self._types.member_of(heir, handler.text).places if handler else ()
        marks = (call.name for file, symbol in overrides for call in self._table.code(file).decorators(symbol))
        return rules().no_route in marks

    def _is_abstract(self, place: Place) -> bool:
        whole = self._table.code(place.file).definition(place.symbol)
        return place.symbol.kind == "interface" or bool(whole and "abstract" in whole.words)

    def _of_router(self, router: Expression, depth: int = 0) -> list[Scope]:
        if made := self._router_at(router):
            return self._inside(made)
        links = [each for each in router.chain if each.name not in router.language.self_names]
        held = next((index for index, each in enumerate(links) if each.kind in CALL_KINDS), len(links))
        named = definition(self._evaluator, links[max(0, held - 1)]) if links and depth < MAX_SCOPES else None
        if named is None or named.module or (named.place and named.place.symbol.kind in CALLABLE_KINDS):
            return self._around(router.file, router.start)
        scopes = []
        if value := assigned(self._evaluator, named):
            is_mounted = (min(named.name.start, value.start), value.end) in self._regions[value.file.path]
            scopes = self._of_router(value, depth + 1) if self._router_at(value) or not is_mounted else []
        elif named.source and named.source.parameter:
            scopes = self._of_parameter(named, named.source.parameter, depth)
        return scopes or self._around(named.name.file, named.name.start) or self._around(router.file, router.start)

    def _of_parameter(self, named: Named, parameter: Expression, depth: int) -> list[Scope]:
        function = function_around(self._evaluator, parameter)
        if not function or region_of(self._table, function)[1:] in self._regions[function.file.path]:
            return []
        given = list(self._arguments_for(named))
        given = [each for each in given if each.file.scope == function.file.scope] or given
        found = [self._of_router(each, depth + 4) for each in given[:MAX_SCOPES]]
        return _few([scope for scopes in found for scope in scopes or [ROOT]]) if any(found) else []

    def _arguments_for(self, parameter: Named) -> Iterator[Expression]:
        source = parameter.source
        function = source and source.parameter and function_around(self._evaluator, source.parameter)
        for call in self._callers.calls_of(function) if function else ():
            bindings = bindings_of(self._evaluator, function, call) if function else {}
            yield from filter(None, [Constants(self._evaluator, bindings).value_of(parameter.name)])

    def _router_at(self, expression: Expression) -> Declaration | None:
        """The longest start of a chain of calls that makes a router."""
        if expression.chain and key_of(expression) not in self._routers:
            made = (router_made_by(Constants(self._evaluator), each) for each in expression.chain[:2])
            self._routers[key_of(expression)] = list(filter(None, made))
        found = (each for each in self._routers.get(key_of(expression), ()) if each.mark.end <= expression.end)
        return max(found, key=lambda each: each.mark.end, default=None)

    def _bases(self, declared: Declaration) -> list[Scope]:
        """The prefix of a whole application, set in the nearest file."""
        bases = [each for each in self.bases if each.framework is declared.framework and each is not declared]
        nearest = max(bases, key=lambda each: closeness(each.file.path, declared.file.path), default=None)
        return list(entered(ROOT, nearest)) if nearest else []

    def _may_be_mounted_unseen(self, router: Declaration) -> bool:
        is_mounted = self._around(router.file, router.mark.start)
        return not is_mounted and any(each.file != router.file for each in self._unexplained_mounts)

    @cached_property
    def _unexplained_mounts(self) -> list[Declaration]:
        return [each for each in self._blind_mounts if each.file.scope == "source"]

    @cached_property
    def bases(self) -> list[Declaration]:
        return [each for each in self._declarations if each.mark.kind == "route.base" and each.file.scope == "source"]


def _few(scopes: list[Scope]) -> list[Scope]:
    return list(dict.fromkeys(scopes))[:MAX_SCOPES]
