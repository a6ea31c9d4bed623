"""Where a type has an interface by having its methods, it breaks where it is used as one that it has lost."""

from collections.abc import Iterator, Sequence

from vera.graph.evaluator.conventions import library_interfaces
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.overloads import signature
from vera.graph.evaluator.resolution import Place
from vera.impact.breaks.sides import Break, Sides, edge_at, subject_of
from vera.impact.breaks.values import GIVEN, expressions_near
from vera.impact.records import ChangedFile, Edit
from vera.syntax.expressions import Expression

Name = tuple[str, str]  # of a type: its folder, and its own


def lost_conversions(sides: Sides, file: ChangedFile, edit: Edit) -> Iterator[Break]:
    before, after = sides.before.evaluator, sides.after.evaluator
    old, subject = edit.before or edit.symbol, subject_of(file, edit)
    home = sides.before.table.file_at(file.old_path)
    if not home or not file.entry:
        return
    owners = before.types.owner(Place(home, old)).places
    if any(map(_is_an_interface, owners)):
        interfaces = list(owners)
    else:
        namesakes = sides.before.table.named(old.name, home) if edit.before else ()
        interfaces = [owner for each in namesakes for owner in before.types.owner(each).places]
        yield from _to_a_librarys_interface(sides, file, edit, owners)
    interfaces = list(filter(_is_an_interface, dict.fromkeys(interfaces)))
    for earlier in filter(_is_an_interface, [*interfaces, *before.subtypes.descendants(interfaces)]):
        if not (interface := _now(after, earlier)):
            continue
        kept = set(map(_name, after.subtypes.implementers(interface)))
        implementers = (_now(after, each) for each in before.subtypes.implementers(earlier) if _name(each) not in kept)
        lost = {each for each in implementers if each and after.table.code(interface.file).members(interface.symbol)}
        unseen = set(lost)
        for value, place, is_certain in _conversions(after, interface, lost) if lost else ():
            unseen.discard(place)
            edge = edge_at(after.table.code(value.file), value.start, is_certain)
            yield Break(
                edge, subject, f"uses `{place.symbol.name}` as `{interface.symbol.name}`, which it no longer is"
            )
        for place in sorted(unseen):
            code = after.table.code(place.file)
            problem = f"does not implement `{interface.symbol.name}`"
            yield Break(edge_at(code, code.name_offset(place.symbol), False), subject, problem)


def _to_a_librarys_interface(sides: Sides, file: ChangedFile, edit: Edit, owners: Sequence[Place]) -> Iterator[Break]:
    """What a library's function takes is not known, so any that is handed the type may have asked for the method."""
    before, after, old = sides.before.evaluator, sides.after.evaluator, edit.before
    for earlier in owners[:1] if old else ():
        had = (methods for methods in library_interfaces().values() if old and old.name in methods)
        is_one = any(all(before.types.member_of(earlier, name).places for name in methods) for methods in had)
        if not old or not is_one or not (place := _now(after, earlier)) or _has_the_same_types(sides, file, edit):
            continue
        for value, _ in _values(after, place, {place}):
            outer = value.parent if value.role == "argument" and value.parent else None
            is_handed_over = outer and outer.receiver and outer.head and after.meaning(outer.head).foreign
            stated = value.parent.part("type") if value.parent and value.parent.kind == "bind" else None
            if is_handed_over or after.expected(value).foreign or (stated and not after.stated(stated).places):
                problem = f"hands `{place.symbol.name}` to a library, which may need its `{old.name}`"
                yield Break(edge_at(after.table.code(value.file), value.start, False), subject_of(file, edit), problem)


def _has_the_same_types(sides: Sides, file: ChangedFile, edit: Edit) -> bool:
    if edit.kind != "signature" or not file.entry or not (old := sides.old_place(file, edit)):
        return False
    return signature(sides.before.evaluator, old) == signature(sides.after.evaluator, Place(file.entry, edit.symbol))


def _is_an_interface(place: Place) -> bool:
    return place.symbol.kind == "interface"


def _name(place: Place) -> Name:
    return place.file.folder, place.symbol.qualified_name


def _now(evaluator: Evaluator, earlier: Place) -> Place | None:
    namesakes = evaluator.table.named(earlier.symbol.name, earlier.file)
    return next((each for each in namesakes if _name(each) == _name(earlier)), None)


def _conversions(evaluator: Evaluator, interface: Place, types: set[Place]) -> Iterator[tuple[Expression, Place, bool]]:
    """The values of some types that stand where an interface is expected, or are stored or matched where it may be."""
    for value, place in _values(evaluator, interface, types):
        is_asserted = value.kind == "cast" and interface in evaluator.value(value.part("value")).places
        wanted, is_stored = (
            evaluator.expected(value),
            value.parent
            and (value.parent.kind in ("assign", "object", "new", "block") or value.parent.name == "append"),
        )
        if is_asserted or interface in wanted.places:
            yield value, place, True
        elif is_stored and place not in wanted.places and not wanted.foreign:
            yield value, place, False


def _is_a_case(stated: Expression) -> bool:
    """Of a switch on types."""
    return stated.role == "type" and stated.parent is not None and stated.parent.kind == "block"


def _values(evaluator: Evaluator, near: Place, types: set[Place]) -> Iterator[tuple[Expression, Place]]:
    """Of some types, where they are passed, assigned or returned."""
    for value in expressions_near(evaluator, near):
        is_given = (value.role in GIVEN or _is_a_case(value)) and value.kind not in (
            "literal",
            "string",
            "pair",
            "function",
        )
        if (
            is_given
            and (found := evaluator.stated(value) if _is_a_case(value) else evaluator.value(value)).is_certain
            and found.places
            and found.places[0] in types
        ):
            yield value, found.places[0]
