"""Uses of a function that its new signature no longer suits."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vera.graph.edges import Edge
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.overloads import with_inherited
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import CONSTRUCTORS, function_of, is_constructor, parameters_of
from vera.graph.evaluator.variables import names_in
from vera.impact.breaks.fit import Callee, arguments_for, fits_surely, misfit, mistyped
from vera.impact.breaks.sides import Break, Sides, edge_at, subject_of
from vera.lookup.names import last_name, spelling
from vera.records import CALLABLE_KINDS, TYPE_KINDS
from vera.syntax.expressions import Expression

# Where a call that does not fit is an error, and Vera knows all the ways of passing an argument.
STRICT_LANGUAGES = frozenset(
    {"c", "csharp", "go", "java", "kotlin", "php", "python", "ruby", "rust", "swift", "tsx", "typescript"}
)
# Any other may change what a Python function takes.
PLAIN_DECORATORS = frozenset(
    {"abstractmethod", "asynccontextmanager", "cache", "classmethod", "contextmanager", "final", "lru_cache"}
    | {"override", "staticmethod"}
)


class Problem(NamedTuple):
    text: str
    is_certain: bool = False
    is_faint: bool = False  # not worth telling where the change has been in the call's file


def misfit_calls(sides: Sides) -> Iterator[Break]:
    for file, edit in sides.edits("signature", "renamed", "added"):
        is_new_constructor = edit.kind == "added" and is_constructor(edit.symbol) and file.status != "added"
        if not file.entry or not (any(edit.heads) or is_new_constructor):
            continue
        place, old, subject = Place(file.entry, edit.symbol), sides.old_place(file, edit), subject_of(file, edit)
        if not function_of(sides.after.table, place) or not sides.may_search(spelling(*place)):
            continue
        yield from (Break(edge, subject, text) for edge, text in _uses_of_dropped_parameters(sides, place, old))
        overloads = sides.after.table.owned_in_file(edit.symbol.name, file.entry).get(last_name(edit.symbol.owner), [])
        has_overloads = sides.after.evaluator.dialect_of(file.entry).has_overloads
        meant = list(dict.fromkeys([place, *(each for each in overloads if each.symbol.kind != "field")]))
        own = {each[:2] for each in sides.old_uses(old)} if old and has_overloads else set()
        for edge in sides.after.uses(meant):
            if not (is_constructor(edit.symbol) or sides.is_plausible(edge, place)):
                continue
            if edge.kind == "call":
                found = call_problem(sides, edge, old, meant, was_its_call=edge[:2] in own)
            else:
                found = _value_problem(sides, edge, place, old) if old and edge.kind == "use" else None
            if found:
                yield Break(edge._replace(is_certain=edge.is_certain and found.is_certain), subject, found.text)


def call_problem(
    sides: Sides, edge: Edge, old: Place | None, meant: Sequence[Place] = (), *, was_its_call: bool
) -> Problem | None:
    """Of any call of that name on the edge's line.

    `meant` are those that an uncertain one may run, the changed one first. `was_its_call` says that of all overloads
    it may have run the old one.
    """
    evaluator, code = sides.after.evaluator, sides.after.table.code(edge.file)
    earlier = Callee.at(sides.before.evaluator, old) if old else None
    line = code.calls_between(code.line_start(edge.line), code.line_start(edge.line + 1))
    for offset in dict.fromkeys([edge.offset, *(at for at, name in line if name == code.called.get(edge.offset))]):
        is_in_a_tag = code.is_in_template_tag(offset) and code.is_call(offset)
        name = code.name_at(offset, code.called[offset]) if is_in_a_tag else code.at(offset)
        call = evaluator.dialect_of(code.file).construction(name)
        if call is None or call.kind == "tag" or call.text.endswith("`"):
            continue
        places = _run_by(evaluator, name, meant if offset == edge.offset else ())
        if not places and old and is_constructor(old.symbol) and call.arguments:
            return Problem("passes arguments to a constructor that is gone", _has_no_base(evaluator, name))
        callees = [Callee.at(evaluator, each) for each in sorted(places, key=lambda each: each not in meant[:1])]
        is_unedited = sides.stood_before(code, offset, call.end)
        suited = earlier if earlier and is_unedited and not misfit(evaluator, earlier, call) else None
        # An unedited call that did not fit before either is one that Vera misreads.
        if callees and all(callees) and (suited or not is_unedited or not earlier):
            found = _problem(evaluator, call, list(filter(None, callees)), suited, was_its_call, is_gone=not meant)
            if found and not (found.is_faint and any(each.path == code.file.path for each in sides.files)):
                return found
    return None


def _problem(
    evaluator: Evaluator,
    call: Expression,
    callees: list[Callee],
    suited: Callee | None,
    was_its_call: bool,
    *,
    is_gone: bool,
) -> Problem | None:
    """The first of the callees is the changed one, unless that `is_gone`.

    `suited` is the old function, if the call fitted it and is unedited, which shows that it is read rightly.
    """
    reasons = [misfit(evaluator, each, call) or mistyped(evaluator, each, call) for each in callees]
    first, fitting = callees[0], [each for each, reason in zip(callees, reasons, strict=True) if not reason]
    if suited and len(callees) > 1 and evaluator.dialect_of(call.file).has_overloads and not was_its_call:
        return None
    if not fitting:
        is_alone = len(callees) == 1 or not (is_gone or reasons[0].startswith("passes another"))
        text = reasons[0] if is_alone else "fits none of its overloads"
        return Problem(text, _is_an_error(evaluator, first, call, reasons, suited))
    is_changed_here = suited and first.place.file.path == suited.place.file.path
    has_no_sure_one = was_its_call and not any(fits_surely(evaluator, each, call) for each in fitting)
    if suited and first in fitting and not is_gone:
        is_its_call = is_changed_here and (len(callees) == 1 or has_no_sure_one)
        return _subtle_problem(evaluator, suited, first, call) if is_its_call else None
    if evaluator.dialect_of(call.file).has_overloads:
        return Problem("no longer fits the overload that it called") if suited and has_no_sure_one else None
    are_for_other_platforms = all(each.place.file != first.place.file for each in fitting)
    return Problem(reasons[0]) if is_changed_here and are_for_other_platforms else None


def _run_by(evaluator: Evaluator, name: Expression, meant: Sequence[Place]) -> list[Place]:
    """With all their overloads."""
    resolved = evaluator.scopes.or_default(evaluator.meaning(name))
    is_delegation = name.text in (*name.language.self_names, *name.language.super_names, "new")
    places = list(resolved.places if resolved.is_certain and resolved.places and not is_delegation else meant)
    types = [each for each in places if each.symbol.kind in TYPE_KINDS]
    types += [
        owner for each in places[:1] if is_constructor(each.symbol) for owner in evaluator.types.owner(each).places
    ]
    if types:
        names = (last_name(types[0].symbol.name), *CONSTRUCTORS)
        members = (each for own in names for each in evaluator.types.member_of(types[0], own).places)
        primary = [types[0]] if parameters_of(function_of(evaluator.table, types[0])) else []
        return [*primary, *(each for each in members if is_constructor(each.symbol))]
    if places and evaluator.dialect_of(name.file).has_overloads and places[0].symbol.kind in CALLABLE_KINDS:
        return with_inherited(evaluator, places)
    # TypeScript's overloads hide the function that implements them.
    declared = (
        each for each in places if (function := function_of(evaluator.table, each)) and not function.part("body")
    )
    return (name.language.family == "javascript" and list(declared)) or places


def _has_no_base(evaluator: Evaluator, name: Expression) -> bool:
    """From which it could take a constructor, and no decorator that could make one."""
    places = evaluator.meaning(name).places
    return name.language.name in STRICT_LANGUAGES and all(
        not evaluator.types.base_names(each) and not evaluator.table.code(each.file).decorators(each.symbol)
        for each in places
    )


def _is_an_error(
    evaluator: Evaluator, callee: Callee, call: Expression, reasons: list[str], suited: Callee | None
) -> bool:
    """Rather than something that Vera does not know to be right. `reasons` say why each overload does not fit."""
    is_by_type = any(each.startswith("passes another") for each in reasons)
    language, symbol = callee.place.file.language, callee.place.symbol
    if not {language, call.file.language} <= STRICT_LANGUAGES or (language == "php" and "too many" in reasons[0]):
        return False
    holder = callee.function.parent
    is_typed_apart = holder and holder.kind == "bind" and holder.part("type") not in (None, callee.function)
    if is_typed_apart or (holder and holder.kind == "call"):  # then its variable or its wrapper says what it takes
        return False
    if suited:
        return suited.decorators == callee.decorators and not (is_by_type and callee.function.each("generic"))
    if language == "python" and callee.decorators - PLAIN_DECORATORS:
        return False
    if language == "go" and [each.kind for each in call.arguments] == ["call"]:  # which may give several
        return False
    owners = evaluator.types.owner(callee.place).places if symbol.owner else ()
    has_unseen = evaluator.dialect_of(call.file).has_overloads and (
        language != "java" or any(evaluator.types.ancestors(each).is_open or each.symbol.role for each in owners)
    )
    return not has_unseen and not is_by_type


def _subtle_problem(evaluator: Evaluator, old: Callee, new: Callee, call: Expression) -> Problem | None:
    """Of an unedited call whose arguments still fit by their number."""
    (was, before), (now, after) = (arguments_for(evaluator, each, call) for each in (old, new))
    is_stricter = sum(each.is_required for each in now) > sum(each.is_required for each in was) or len(now) < len(was)
    if is_stricter and any(value.kind == "spread" for _, value in after) and not any(each.is_variadic for each in now):
        return Problem("spreads as many arguments as before")
    old_labels, labels = ({each.label for each in parameters} for parameters in (was, now))
    for (earlier, _), (taker, value) in zip(before, after, strict=False):
        if not (earlier and taker) or value.kind == "spread" or (earlier.is_variadic and earlier.given_by == "label"):
            continue
        if earlier.label != taker.label and (earlier.label in labels or taker.label in old_labels):
            return Problem(f"now passes its `{earlier.label}` as `{taker.label}`")
        is_retyped = earlier.type and taker.type and not _is_widened(earlier.type, taker.type)
        if is_retyped and call.language.family != "python":
            return Problem(f"passes `{taker.label}`, which has another type now", is_faint=True)
    targets = call.parent.each("target") if call.parent and call.parent.each("value") == [call] else []
    if call.language.family == "go" and len(targets) == _result_count(old) != _result_count(new) and targets:
        return Problem(f"takes {len(targets)} of its {_result_count(new)} results", is_certain=True)
    is_awaited = re.search(rb"\b(?:await|return|void)\s*\Z", call.origin.source[max(0, call.start - 20) : call.start])
    if "async" in set(new.function.words) - set(old.function.words) and not is_awaited:
        return Problem("does not await it")
    return None


def _is_widened(old: Expression, new: Expression) -> bool:
    ours, theirs = (set(re.findall(r"\w+", each.text)) for each in (old, new))
    return ours <= theirs or not theirs.isdisjoint({"any", "unknown", "Object", "object", "Any", "interface"})


def _result_count(callee: Callee) -> int:
    return sum(len(each.each("target")) or 1 for each in callee.function.each("type"))


def _value_problem(sides: Sides, edge: Edge, place: Place, old: Place) -> Problem | None:
    """Whoever is handed a function calls it as before. A framework reads a decorated one's parameters."""
    was = parameters_of(function_of(sides.before.table, old))
    now = parameters_of(function_of(sides.after.table, place))
    use = sides.after.table.code(edge.file).at(edge.offset).whole
    is_handed_on = use.role in ("argument", "value", "item") and use.parent and use.parent.kind != "export"
    if place.symbol.kind not in CALLABLE_KINDS or place.symbol.role == "decorated" or not is_handed_on:
        return None
    grown = sum(each.is_required for each in now) - sum(each.is_required for each in was)
    is_exact = use.language.family in ("go", "jvm", "dotnet", "rust", "c")
    if (grown > 0 or (grown and is_exact)) and sides.is_unedited(edge.file, edge.line):
        return Problem("hands it on to be called with its old parameters")
    return None


def _uses_of_dropped_parameters(sides: Sides, place: Place, old: Place | None) -> Iterator[tuple[Edge, str]]:
    function, code = function_of(sides.after.table, place), sides.after.table.code(place.file)
    was = parameters_of(function_of(sides.before.table, old)) if old and place.symbol.kind in CALLABLE_KINDS else []
    names = [
        {name.text for each in parameters for name in names_in(each.target)}
        for parameters in (was, parameters_of(function))
    ]
    for name in sorted(names[0] - names[1]):
        for offset in code.occurrences(name.encode(), *function.span) if function else ():
            use = code.at(offset)
            is_bare = use.kind == "name" and use.text == name and not use.is_member_name and use.role != "key"
            if not is_bare or code.is_inert(offset):
                continue
            resolved = sides.after.evaluator.meaning(use)
            if not (resolved.variable or resolved.module or (resolved.is_certain and resolved.places)):
                is_certain = code.language.name in STRICT_LANGUAGES and sides.is_unedited(code.file, code.line(offset))
                is_certain &= (
                    name not in sides.after.evaluator.scopes.bindings(code.file) and resolved.foreign != "inherited"
                )
                yield edge_at(code, offset, is_certain), f"uses the parameter `{name}`, which is gone"
