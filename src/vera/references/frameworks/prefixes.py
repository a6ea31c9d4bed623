"""What a route is served under: the groups around it, and wherever its router, function or file is mounted."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from vera.records import CALLABLE_KINDS, TYPE_KINDS, FileEntry
from vera.references.frameworks.declarations import Declaration
from vera.references.frameworks.expressions import Expression
from vera.references.frameworks.scopes import ROOT, Scope, entered, inside_resource
from vera.references.frameworks.targets import Region, Targets, region_of
from vera.references.frameworks.values import Values, unknown
from vera.references.resolve.modules import closeness
from vera.references.resolve.resolution import Place
from vera.syntax.nesting import Nesting

MAX_SCOPES = 20
MAX_DEPTH = 40
MAX_CALLERS_DEEP = 3
_UNSEEN = Scope(path=unknown("mount"))


class Prefixes:
    """A route may be served in several scopes. No scope at all means that nothing is known to mount it."""

    def __init__(self, values: Values, declarations: Sequence[Declaration]) -> None:
        self._values = values
        self._names = values.names
        self._declarations = declarations
        self._routers: dict[tuple[str, int], list[Declaration]] = defaultdict(list)  # by where they start
        self._regions: dict[str, dict[tuple[int, int], list[Declaration]]] = defaultdict(lambda: defaultdict(list))
        self._nestings: dict[str, Nesting] = {}
        self._known: dict[Declaration, list[Scope]] = {}
        self._depth = 0
        self._blind_mounts: list[Declaration] = []
        self.mounts: dict[Declaration, list[Region]] = {}
        targets = Targets(values, declarations)
        for each in self._names.table.deadline.checked(declarations):
            self._add(each, targets)

    def scopes_of(self, declared: Declaration) -> list[Scope]:
        """Those in which a route or a group is declared."""
        if declared.framework.inherits_prefix and (scopes := self._of_heirs(declared)):
            return scopes
        router = declared.part("router")
        scopes = self._of_router(router) if router else self._around(declared.file, declared.mark.start, declared)
        return scopes or self._bases(declared) or [ROOT]

    def is_router(self, expression: Expression, depth: int = 0) -> bool:
        steps = expression.chain
        named = self._names.definition(expression.code, steps[-1]) if steps else None
        if named and (named.code.file.path, named.offset) in self._routers:
            return True
        if named and depth < MAX_CALLERS_DEEP and (parameter := self._names.parameter_of(named)):
            given = (call.bindings.get(parameter[1]) for call in self._names.calls_of(parameter[0]))
            return any(self.is_router(each, depth + 1) for each in given if each)
        return self._router_at(self._values.followed(expression)) is not None

    def is_handed_in(self, expression: Expression) -> bool:
        """Whether it is a parameter in mounted code, as the router of a plugin is."""
        named = self._names.definition(expression.code, expression.chain[0]) if len(expression.chain) == 1 else None
        if not named or named.place or named.module or self._names.assigned(named):
            return False
        is_first = named.code.source.endswith(b"(", 0, named.offset)
        return is_first and bool(self._around(named.code.file, named.offset))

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
        self._names.table.deadline.check()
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
        owners = self._names.resolver.types.enclosing_type(declared.code, declared.mark.start).places
        return next(filter(None, map(self._of_class, owners)), [])

    def _of_class(self, place: Place) -> list[Scope]:
        for file, symbol in self._names.resolver.types.ancestors(place).types:
            code = self._names.table.code(file)
            last_brace = code.source.rfind(b"}", 0, code.line_start(symbol.end + 1))
            if symbol.kind in TYPE_KINDS and (scopes := self._around(file, last_brace)):
                return scopes
        return []

    def _of_heirs(self, declared: Declaration) -> list[Scope]:
        """The methods of an interface or an abstract class are served by each class that inherits them."""
        file, mark = declared.file, declared.mark
        around = (each for span in self._spans_around(file, mark.start) for each in self._regions[file.path][span])
        is_outermost = "member" in mark.settings or (
            mark.kind == "route" and all("member" not in each.mark.settings for each in around)
        )
        owners = self._names.resolver.types.enclosing_type(declared.code, mark.start).places if is_outermost else ()
        heirs = self._names.resolver.subtypes.descendants(list(filter(self._is_abstract, owners)))
        heirs = [each for each in heirs if each.file.scope == file.scope and not self._is_abstract(each)]
        return _few([scope._replace(heir=each) for each in heirs for scope in self._of_class(each) or [ROOT]])

    def _is_abstract(self, place: Place) -> bool:
        return (
            place.symbol.kind == "interface"
            or b"abstract " in self._names.table.code(place.file).lines[place.symbol.line - 1]
        )

    def _of_router(self, router: Expression, depth: int = 0) -> list[Scope]:
        code = router.code
        if made := self._router_at(router):
            return self._inside(made)
        names = [step for step in router.chain if step.name.lstrip("$") not in code.language.self_names]
        held = next((index for index, step in enumerate(names) if step.arguments), len(names))
        named = self._names.definition(code, names[max(0, held - 1)]) if names and depth < MAX_SCOPES else None
        if named is None or named.module:
            return self._around(code.file, router.start)
        if value := self._names.assigned(named):
            is_mounted = (named.offset, value.end) in self._regions[named.code.file.path]
            if (self._router_at(value) or not is_mounted) and (scopes := self._of_router(value, depth + 1)):
                return scopes
        elif parameter := self._names.parameter_of(named):
            if scopes := self._of_parameter(*parameter, depth):
                return scopes
        elif named.place and named.place.symbol.kind in CALLABLE_KINDS:
            return self._around(code.file, router.start)
        return self._around(named.code.file, named.offset) or self._around(code.file, router.start)

    def _of_parameter(self, function: Place, name: str, depth: int) -> list[Scope]:
        _, *span = region_of(self._names.table, function)
        if tuple(span) in self._regions[function.file.path]:
            return []
        calls = [call for call in self._names.calls_of(function) if name in call.bindings]
        calls = [call for call in calls if call.code.file.scope == function.file.scope] or calls
        found = [self._of_router(call.bindings[name], depth + 4) for call in calls[:MAX_SCOPES]]
        return _few([scope for scopes in found for scope in scopes or [ROOT]]) if any(found) else []

    def _router_at(self, expression: Expression) -> Declaration | None:
        """The longest start of a chain of calls that makes a router."""
        starts = {token.start for token in expression.tokens[:2]}
        found = [each for start in starts for each in self._routers.get((expression.code.file.path, start), ())]
        return max(
            (each for each in found if each.mark.end <= expression.end), key=lambda each: each.mark.end, default=None
        )

    def _bases(self, declared: Declaration) -> list[Scope]:
        """The prefix of a whole application, set in the nearest file."""
        bases = [each for each in self._all_bases if each.framework is declared.framework and each is not declared]
        nearest = max(bases, key=lambda each: closeness(each.file.path, declared.file.path), default=None)
        return list(entered(ROOT, nearest)) if nearest else []

    def _may_be_mounted_unseen(self, router: Declaration) -> bool:
        is_mounted = self._around(router.file, router.mark.start)
        return not is_mounted and any(each.file != router.file for each in self._unexplained_mounts)

    @cached_property
    def _unexplained_mounts(self) -> list[Declaration]:
        return [each for each in self._blind_mounts if each.file.scope == "source"]

    @cached_property
    def _all_bases(self) -> list[Declaration]:
        return [each for each in self._declarations if each.mark.kind == "route.base" and each.file.scope == "source"]


def _few(scopes: list[Scope]) -> list[Scope]:
    return list(dict.fromkeys(scopes))[:MAX_SCOPES]
