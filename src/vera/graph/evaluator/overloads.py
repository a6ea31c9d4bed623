"""Which of several functions of one name a call runs: by its arguments' count, labels and known types."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from vera.graph.evaluator.annotations import NULLS, has_no_bound
from vera.graph.evaluator.conventions import primitive, widens
from vera.graph.evaluator.evaluation import Evaluation
from vera.graph.evaluator.resolution import UNKNOWN, Place, Resolution
from vera.graph.evaluator.signatures import Parameter, function_of, lacking, matched, parameters_of
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS
from vera.syntax.expressions import Expression


class Fit(IntEnum):
    NO = 0
    UNKNOWN = 1
    ANY = 2  # the parameter takes anything
    LOOSE = 3  # by a conversion, or as a subtype
    EXACT = 4


class _Match(NamedTuple):
    fits: list[tuple[Fit, str]]  # of each argument, with its parameter's type
    is_plain: bool  # it needs no default and no variadic parameter


def chosen_overloads(evaluator: Evaluation, resolved: Resolution, name: Expression) -> Resolution:
    are_functions = all(
        each.symbol.kind in CALLABLE_KINDS and each.symbol.name == name.text for each in resolved.places
    )
    if not (resolved.is_certain and resolved.places and are_functions):
        return resolved
    overloads = with_inherited(evaluator, resolved.places)
    places = fitting(evaluator, overloads, name.call) if name.call and len(overloads) > 1 else overloads
    return resolved._replace(places=tuple(places or overloads), is_ambiguous=len(places or overloads) > 1)


def fitting(evaluator: Evaluation, overloads: Sequence[Place], call: Expression) -> list[Place]:
    """Those that a call may run. One that takes the arguments as they are comes before one that needs more."""
    fits = {place: fit for place in overloads if (fit := _fits(evaluator, place, call)) is not None}
    return [place for place, fit in fits.items() if not any(_beats(other, fit) for other in fits.values())]


def _beats(best: _Match, other: _Match) -> bool:
    """Where their parameters differ, it must be known to fit better. What is unknown may fit, but not exactly."""
    differing = [
        (ours[0], theirs[0]) for ours, theirs in zip(best.fits, other.fits, strict=False) if ours[1] != theirs[1]
    ]
    margins = [ours - (Fit.LOOSE if theirs is Fit.UNKNOWN else theirs) for ours, theirs in differing]
    if best.is_plain and not other.is_plain:
        return all(ours is not Fit.UNKNOWN for ours, _ in differing)
    is_known = all(ours > Fit.UNKNOWN for ours, _ in differing)
    return best.is_plain >= other.is_plain and any(margins) and min(margins) >= 0 and is_known


def signature(evaluator: Evaluation, place: Place) -> tuple[str, ...]:
    """By which an override is told from an overload."""
    parameters = parameters_of(function_of(evaluator.table, place))
    labels = [each.label for each in parameters] if evaluator.dialect_of(place.file).needs_labels else []
    return *labels, *(_erased(each.type) for each in parameters)


def have_one_signature(evaluator: Evaluation, first: Place, second: Place) -> bool:
    """A type parameter fits any type."""
    ours, theirs = signature(evaluator, first), signature(evaluator, second)
    return len(ours) == len(theirs) and all(
        a == b or _is_generic(a) or _is_generic(b) for a, b in zip(ours, theirs, strict=True)
    )


def _is_generic(name: str) -> bool:
    return name[:1].isupper() and name not in ("Object", "Any") and has_no_bound(name)


def _erased(stated: Expression | None) -> str:
    if stated and stated.kind == "list":
        return f"{_erased(stated.part('item'))}[]"
    if stated and stated.kind == "index":
        return _erased(stated.part("receiver"))
    return (stated.name or stated.text) if stated else ""


def with_inherited(evaluator: Evaluation, places: Sequence[Place]) -> list[Place]:
    found, symbol = list(places), places[0].symbol
    is_inherited = symbol.kind == "method" and symbol.name != last_name(symbol.owner)
    owners = evaluator.types.owner(places[0]).places if is_inherited else ()
    if owners:  # an extension may add more
        namesakes = evaluator.table.owned(symbol.name, last_name(symbol.owner), places[0].file)
        methods = (each for each in namesakes if each.symbol.kind in CALLABLE_KINDS)
        found += [each for each in methods if each not in found and evaluator.types.owner(each).places == owners]
    for base in evaluator.types.ancestors(owners[0]).types[1:] if owners else ():
        for inherited in evaluator.types.member_of(base, symbol.name).places:
            if inherited.symbol.kind == "method" and not any(
                have_one_signature(evaluator, each, inherited) for each in found
            ):
                found.append(inherited)
    return found


def _fits(evaluator: Evaluation, place: Place, call: Expression) -> _Match | None:
    """None if it cannot be called so."""
    if (function := function_of(evaluator.table, place)) is None:
        return _Match([(Fit.UNKNOWN, "?")] * len(call.arguments), is_plain=True)
    parameters = parameters_of(function)
    is_called_on_its_type = call.receiver and call.receiver.name == last_name(place.symbol.owner)
    if parameters and is_called_on_its_type:
        parameters[0] = parameters[0]._replace(is_receiver=False)
    pairs = matched(parameters, call)
    given = [each for each, _ in pairs]
    if None in given or (lacking(parameters, pairs) and not _is_declared_apart(evaluator, place)):
        return None
    if evaluator.dialect_of(place.file).needs_labels and not all(
        each and is_labelled_so(each, value, call) for each, value in pairs
    ):
        return None
    fits = [
        (fit_of(evaluator, each, value), _erased(each.type)) for each, value in pairs if each and not each.is_receiver
    ]
    is_plain = all((each in given or each.is_receiver) and not each.is_variadic for each in parameters)
    return None if any(fit is Fit.NO for fit, _ in fits) else _Match(fits, is_plain)


def _is_declared_apart(evaluator: Evaluation, place: Place) -> bool:
    """A prototype elsewhere may give it defaults."""
    name = evaluator.table.code(place.file).declared(place.symbol)
    return name.is_member_name and any(
        any(each.default for each in parameters_of(member))
        for owner in evaluator.types.owner(place).places
        if (definition := function_of(evaluator.table, owner))
        for member in definition.walk(skipping=frozenset({"function"}))
        if member.kind == "function" and (own := member.part("name")) and own.text == name.text
    )


def is_labelled_so(parameter: Parameter, argument: Expression, call: Expression) -> bool:
    is_trailing = argument.kind == "function" and argument.end == call.end
    follows_a_label = any(each.kind == "pair" and each.end < argument.start for each in call.arguments)
    is_further = parameter.is_variadic and argument.role == "argument" and follows_a_label
    return is_trailing or is_further or (argument.role == "value") == (parameter.label != "_")


def fit_of(evaluator: Evaluation, parameter: Parameter, argument: Expression) -> Fit:
    wanted, found = evaluator.stated(parameter.type), evaluator.value(argument)
    ours, theirs = primitive(found.type_name), primitive(wanted.type_name)
    if argument.text in NULLS:
        return Fit.NO if theirs not in ("", "string") and wanted.type_name.islower() else Fit.UNKNOWN
    if _erased(parameter.type).lower() in ("object", "any") or (
        wanted == UNKNOWN and _is_generic(_erased(parameter.type))
    ):
        return Fit.ANY
    if parameter.is_variadic and found.type_name == "[]":
        return Fit.UNKNOWN
    if found.is_certain and found.places:
        lineage = [evaluator.types.ancestors(each) for each in found.places]
        if wanted.is_certain and wanted.places:
            is_subtype = any(each in wanted.places for line in lineage for each in line.types)
            is_alias = any(each.symbol.kind == "type_alias" for each in (*found.places, *wanted.places))
            return Fit.EXACT if found.places[0] in wanted.places else Fit.LOOSE if is_subtype else Fit(is_alias)
        return Fit(not theirs and (not wanted.type_name or any(line.is_open for line in lineage)))
    if not found.type_name:
        return Fit.UNKNOWN
    if wanted.is_certain and wanted.places:
        dialect, home = evaluator.dialect_of(argument.file), evaluator.table.code(wanted.places[0].file)
        return Fit(ours == "function" or (dialect.converts_implicitly and dialect.conversion in home.source))
    if (ours, theirs) == ("string", "char"):  # a pointer to one, in C
        return Fit.LOOSE if argument.language.family == "c" else Fit.NO
    if ours and theirs:
        return Fit.EXACT if ours == theirs else Fit.LOOSE if widens(ours, theirs) else Fit.NO
    if found.type_name == wanted.type_name:
        return Fit.EXACT if found.places == wanted.places else Fit.UNKNOWN
    # Nothing extends a primitive type, and few of a library's types are its supertypes.
    is_apart = (theirs and not evaluator.dialect_of(argument.file).converts_implicitly) or (
        ours not in ("", "function") and wanted.type_name and not widens(ours, wanted.type_name)
    )
    return Fit.NO if is_apart else Fit.UNKNOWN
