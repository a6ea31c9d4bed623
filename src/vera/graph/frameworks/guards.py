"""What checks a request before its handler runs. A guard is known by its name, and by where that stands."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vera.graph.evaluator.constants import Constants
from vera.graph.evaluator.definitions import assigned, definition
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.declarations import VERBS
from vera.graph.frameworks.handlers import is_inline
from vera.graph.frameworks.hooks import class_macros
from vera.graph.frameworks.procedures import procedure_of
from vera.graph.frameworks.records import Route
from vera.graph.frameworks.rows import rules
from vera.records import CALLABLE_KINDS
from vera.syntax.expressions import CALL_KINDS, Expression
from vera.syntax.languages import languages

MAX_SHOWN_CALL = 45
MAX_ROUTERS = 4  # that are made from each other
_FILTERS = re.compile(r"(?:skip_|prepend_)?before_action")
_INSTALLS = ("use", "Use", "With", "middleware", "addHook", "pipe_through")
_TAKES_LABELS, _SCHEMAS = ("middleware", "pipe_through"), ("input", "output", "meta")
_MOUNTS = ("use", "include_router")
_OPENS = ("AllowAnonymous", "AllowAny", "PermitAll", "Public")
_HELPERS = ("Service", "Manager", "Store", "Config", "Schema", "Handler", "Controller", "Router", "Routes")
_CHECKS = re.compile(r"(?i)require|ensure|check|verify|middleware$|wrap$")
_INSIDE = frozenset({"function"})


class Guard(NamedTuple):
    text: str
    function: Place | None


def guards_of(evaluator: Evaluator, handler: Place, route: Route) -> list[Guard]:
    """Outermost first. One that is installed out of sight, as for a whole application, is not among them."""
    owners = evaluator.types.owner(handler).places if handler.symbol.owner else ()
    lineage = [each for owner in owners[:1] for each in reversed(evaluator.types.ancestors(owner).types)]
    own = [] if is_inline(handler.symbol) else list(_in_heading(evaluator, handler))
    if procedure := procedure_of(evaluator.table, handler) if handler.file == route.file else None:
        own += [each for each in procedure.chain[:1] if each.kind == "name"]  # tRPC's base, such as `adminProcedure`
    outer = [
        *_by_path(evaluator, route),
        *_around_route(evaluator, route),
        *(name for each in lineage for name in _in_heading(evaluator, each)),
    ]
    is_open = any(each.name in _OPENS for each in outer)
    applying = [] if any(each.name in _OPENS for each in own) else own if is_open else [*outer, *own]
    names = [each for each in applying if _is_a_guard(each) and each.name != handler.symbol.name]
    given = [argument for each in names if each.call for argument in each.call.arguments]
    found = [_guard(evaluator, each) for each in names if not any(argument.holds(each) for argument in given)]
    filters = (each for owner in owners[:1] for each in _filters(evaluator, owner, handler.symbol.name))
    return list(dict.fromkeys([*found, *filters]))


def _in_heading(evaluator: Evaluator, place: Place) -> Iterator[Expression]:
    """Decorators and their arguments, a parameter's dependency, a class's bases and its list of permissions."""
    code, symbol = evaluator.table.code(place.file), place.symbol
    for call in code.decorators(symbol):
        yield from _names_in(call)
        yield from _of_router(evaluator, call.receiver or next(iter(call.positional), None))
    if not (whole := code.definition(symbol)):
        return
    if whole.kind == "bind" and (wrapped := whole.part("value")):
        yield from _names_in(wrapped)
    fields = [each for each in whole.parts if each.kind == "bind"] if whole.kind == "type" else []
    for parameter in (*whole.each("parameter"), *whole.each("default"), *fields):
        stated = parameter.part("type") if code.language.family == "python" else None
        meant = Constants(evaluator).followed(stated) if stated else parameter  # an alias of `Annotated[...]`
        calls = (each for part in (parameter, meant) for each in (part, *part.walk()) if each.kind == "call")
        yield from (name for call in calls if call.name in ("Depends", "Security") for name in _names_in(call))
    yield from (each for each in whole.each("base") if each.name.endswith("RequiredMixin"))
    for member in (each for each in code.members(symbol) if each.name == "permission_classes"):
        yield from _names_in(code.definition(member) or whole, besides=member.name)


def _around_route(evaluator: Evaluator, route: Route) -> Iterator[Expression]:
    """In its declaration, in the groups around that, and in what their routers were given before."""
    code, span = evaluator.table.code(route.file), route.handler.span
    line = code.lines[route.line - 1]
    is_here = span is not None and span[0] == route.file
    given = (
        code.between(*span[1:])
        if span and is_here
        else code.at(code.line_start(route.line + 1) - 1 - len(line.lstrip()))
    )
    for call in reversed([each for each in (given, *given.ancestors()) if each.kind in CALL_KINDS]):
        last = [call, *call.later_calls()][-1]
        is_a_later_link = is_here and call.receiver is not None and call.receiver.holds(given)
        if last.role != "receiver" and not is_a_later_link:
            yield from _of_router(evaluator, call.receiver)
            yield from _installed_before(evaluator, call)
            others = [each for each in last.chain if each is not call and VERBS.fullmatch(each.name.upper())]
            beside = [argument for each in others for argument in each.arguments]  # in routes of the same chain
            names = _names_in(last, router=(call.chain or [call])[0])
            yield from (each for each in names if not any(argument.holds(each) for argument in beside))


def _by_path(evaluator: Evaluator, route: Route) -> Iterator[Expression]:
    """Those that an application puts before every path with a prefix, as `app.use("/admin", guard)` does."""
    table, constants = evaluator.table, Constants(evaluator)
    files = (file for name in _MOUNTS for file in table.using(name) if file.scope == route.file.scope)
    for code in map(table.code, dict.fromkeys(filter(set(table.marked("route")).__contains__, files))):
        for call in filter(None, (code.at(at).call for name in _MOUNTS for at in code.names.calls.get(name, ()))):
            path = call.entries.get("prefix") or next(iter(call.positional), None)
            prefix = constants.known_text(path).rstrip("/*")
            if code.file == route.file:
                applies = code.line(call.start) <= route.line
            else:
                applies = (
                    call.path.startswith("app.") and languages()[route.file.language].family == code.language.family
                )
            if applies and prefix and re.match(rf"(?:/api|/v\d+)*{re.escape(prefix)}(?:/|$)", route.path):
                given = [call.entries.get("dependencies")] if call.name != "use" else call.positional[1:]
                yield from (name for each in given if each for name in _names_in(each))


def _installed_before(evaluator: Evaluator, call: Expression) -> Iterator[Expression]:
    """By `router.use(guard)`, in a block that holds the call. With a path, it may be for other routes."""
    code = evaluator.table.code(call.file)
    for offset in (at for name in _INSTALLS for at in code.names.calls.get(name, ()) if at < call.start):
        use = code.at(offset).call
        is_for_all = use and all(each.kind != "string" for each in use.arguments[:1])
        if use and is_for_all and _router_of(use) == _router_of(call) and use.role != "receiver":
            block = use.enclosing("block", "function", "file", "call")
            yield from _names_in(use, router=use.receiver) if block and block.holds(call) else ()


def _router_of(call: Expression) -> str:
    return call.chain[0].name if call.receiver else ""


def _of_router(evaluator: Evaluator, router: Expression | None, depth: int = 0) -> Iterator[Expression]:
    """Those that a router was made with."""
    named = definition(evaluator, router.chain[0]) if router and router.chain and depth < MAX_ROUTERS else None
    made = assigned(evaluator, named) if named else None
    if made and made.kind in CALL_KINDS:
        yield from _of_router(evaluator, made.receiver, depth + 1)
        yield from _installed_before(evaluator, made)
        yield from (name for each in made.arguments for name in _names_in(each))


def _names_in(whole: Expression, besides: str = "", router: Expression | None = None) -> Iterator[Expression]:
    """Not those that only hold what is meant, as `authController` in `authController.login` does."""
    for each in (whole, *(whole.walk(skipping=_INSIDE) if whole.kind != "function" else ())):
        is_given = each.role not in ("key", "receiver") and each is not router
        taker = call.name if (call := each.enclosing("call")) else ""
        is_named = each.kind == "name" and each.name != besides and is_given and taker not in _SCHEMAS
        if is_named or (each.kind in ("string", "symbol") and taker in _TAKES_LABELS):
            yield each


def _is_a_guard(name: Expression) -> bool:
    is_data = (pair := name.enclosing("pair")) is not None and "response" in (pair.part("key") or pair).text
    is_of_its_holder = name.kind == "name" and _CHECKS.match(name.name)  # as in `auth.RequireClient`
    text = ".".join(name.whole.path.split(".")[-2:]) if is_of_its_holder else name.content
    is_data = is_data or (not name.call and name.name.endswith(_HELPERS))
    return not is_data and bool(re.search(rules().guards, text))


def _is_plain_call(name: Expression) -> bool:
    """As `passport.authenticate(...)` is, and no later link of a chain."""
    return name.call is not None and all(each.kind not in CALL_KINDS for each in name.whole.chain)


def _guard(evaluator: Evaluator, name: Expression) -> Guard:
    whole = name.whole if _is_plain_call(name) or not name.call else name
    whole = name.call if name.call and whole is name.whole and len(name.call.text) <= MAX_SHOWN_CALL else whole
    named = definition(evaluator, name.whole) if name.kind == "name" else None
    function = named.place if named and named.place and named.place.symbol.kind in CALLABLE_KINDS else None
    return Guard(" ".join(whole.content.split()).lstrip("@"), function)


def _filters(evaluator: Evaluator, controller: Place, action: str) -> Iterator[Guard]:
    """Rails's, without those that are skipped for the action."""
    names: dict[str, None] = {}
    for call in class_macros(evaluator, controller, _FILTERS):
        only, others = (
            Constants(evaluator).texts(call.entries[key]) if key in call.entries else None for key in ("only", "except")
        )
        if (only is None or action in only) and action not in (others or ()):
            for name in (each.content for each in call.positional if each.kind == "symbol"):
                names.pop(name, None) if call.name.startswith("skip") else names.setdefault(name)
    for name in (each for each in names if re.search(rules().guards, each)):
        yield Guard(name, next(iter(evaluator.types.member_of(controller, name).places), None))
