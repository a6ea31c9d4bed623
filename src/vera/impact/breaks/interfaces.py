"""Types that no longer implement what they name as a supertype, and overrides that override nothing now."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.overloads import have_one_signature
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import function_of, is_constructor, parameters_of
from vera.impact.breaks.conversions import lost_conversions
from vera.impact.breaks.sides import Break, Sides, edge_at, subject_of
from vera.impact.records import MOST_URGENT_FIRST, ChangedFile, Edit
from vera.lookup.names import last_name
from vera.records import CALLABLE_KINDS, TYPE_KINDS, VALUE_KINDS, FileEntry, Site
from vera.store.protocols import Snapshot
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages

# Where a class that lacks an abstract method is an error.
CHECKED_FAMILIES = ("jvm", "dotnet", "javascript", "php", "rust", "swift", "python", "dart")
OF_EVERY_OBJECT = ("toString", "equals", "hashCode", "clone", "ToString", "Equals", "GetHashCode")
MARKING_BASES = frozenset({"ABC", "ABCMeta", "Generic", "object"})  # which have no members to speak of


class Implementation(NamedTuple):
    """A type, or a class without a name."""

    file: FileEntry
    offset: int
    name: str
    members: list[Place]  # its own, and what extends it elsewhere
    supertypes: list[Place]
    is_abstract: bool
    is_open: bool  # it has a library's supertype too


class Fault(NamedTuple):
    key: tuple[str, ...]  # the same on both sides
    file: FileEntry
    offset: int
    text: str
    is_certain: bool


def unmet_interfaces(sides: Sides) -> Iterator[Break]:
    """A fault counts only if it is new, so that what Vera misreads on both sides says nothing."""
    for file, edit in sides.edits(*MOST_URGENT_FIRST):
        symbol, family = edit.symbol, languages()[file.language].family
        is_member = symbol.kind == "method" or (symbol.kind == "field" and family == "javascript")
        may_matter = is_member and edit.kind != "modified" and file.status != "added" and not is_constructor(symbol)
        if not may_matter or not file.entry:
            continue
        if sides.after.evaluator.dialect_of(file.entry).has_implicit_interfaces:
            yield from lost_conversions(sides, file, edit)
        elif family in CHECKED_FAMILIES:
            yield from _new_faults(sides, file, file.entry, edit)


def _new_faults(sides: Sides, file: ChangedFile, home: FileEntry, edit: Edit) -> Iterator[Break]:
    names = {each.name for each in (edit.symbol, edit.before) if each}
    faults = list(_faults(sides.after.evaluator, home, edit, names))
    earlier = sides.before.table.file_at(file.old_path) if faults else None
    old_edit = edit._replace(symbol=edit.before or edit.symbol)
    known = Counter(each.key for each in (_faults(sides.before.evaluator, earlier, old_edit, names) if earlier else ()))
    found = Counter(each.key for each in faults)
    for fault in faults:
        if found[fault.key] > known[fault.key]:
            edge = edge_at(sides.after.table.code(fault.file), fault.offset, fault.is_certain and not known[fault.key])
            yield Break(edge, subject_of(file, edit), fault.text)
    yield from _of_a_librarys_method(sides, file, home, edit)


def _faults(evaluator: Evaluator, file: FileEntry, edit: Edit, names: set[str]) -> Iterator[Fault]:
    """Of what holds a member, and of its subtypes, as far as they concern these names."""
    owner = edit.symbol.owner
    for each in evaluator.table.deadline.checked(_implementations(evaluator, file, owner, names)):
        is_below = edit.kind != "added" and any(base.symbol.qualified_name == owner for base in each.supertypes)
        for name in sorted(names):
            inherited = [member for base in each.supertypes for member in _declared(evaluator, base, name)]
            own = [member for member in each.members if member.symbol.name == name]
            for wanted in () if each.is_abstract else inherited:
                yield from _unmet(evaluator, each, wanted, own, inherited)
            for member in own if is_below or not each.is_open else ():
                offset = _override_mark(evaluator, member)
                if offset is not None and not any(_serves(evaluator, member, base) for base in inherited):
                    key = (each.file.path, each.name, name, "override")
                    is_certain = not any(_serves(evaluator, member, base, by_count=True) for base in inherited)
                    yield Fault(key, each.file, offset, f"`{name}` overrides nothing now", is_certain)


def _unmet(
    evaluator: Evaluator, each: Implementation, wanted: Place, own: list[Place], inherited: list[Place]
) -> Iterator[Fault]:
    given = [*own, *(member for member in inherited if not _is_required(evaluator, member))]
    if not _is_required(evaluator, wanted) or any(_serves(evaluator, member, wanted) for member in given):
        return
    name = f"{last_name(wanted.symbol.owner)}.{wanted.symbol.name}"
    is_by_its_line = own and not evaluator.dialect_of(each.file).has_overloads and own[0].file == each.file
    offset = evaluator.table.code(each.file).name_offset(own[0].symbol) if is_by_its_line else each.offset
    is_certain = not any(_serves(evaluator, member, wanted, by_count=True) for member in given)
    is_certain &= not each.is_open or bool(own) or each.file.language == "java"
    yield Fault((each.file.path, each.name, name), each.file, offset, f"does not implement `{name}`", is_certain)


def _implementations(evaluator: Evaluator, file: FileEntry, owner: str, names: set[str]) -> Iterator[Implementation]:
    table = evaluator.table
    holders = [each for each in table.in_file(last_name(owner), file) if each.symbol.qualified_name == owner]
    holders = holders or list(evaluator.scopes.at_top(file, last_name(owner)).places)
    types = [each for each in holders if each.symbol.kind in TYPE_KINDS]
    types += evaluator.subtypes.descendants(types)
    for place in (each for each in types if each.symbol.kind in TYPE_KINDS):
        code, lineage = table.code(place.file), evaluator.types.ancestors(place)
        definition = code.definition(place.symbol)
        is_abstract = evaluator.types.is_abstract(place) or bool(
            definition and {"abstract", "sealed", "partial", "enum"} & {*definition.words}
        )
        is_abstract |= place.file.language == "python" and _has_abstract_methods(evaluator, place)
        members = [member for name in names for member in _declared(evaluator, place, name)]
        offset, name = code.name_offset(place.symbol), place.symbol.qualified_name
        yield Implementation(
            place.file, offset, name, members, lineage.types[1:], is_abstract, _is_open(evaluator, place)
        )
    sites = [pair for each in types for pair in table.subtype_sites(last_name(each.symbol.name))]
    for home in dict.fromkeys([file, *(each for each, site in sites if site.subject == site.value)]):
        for made in _anonymous_classes(evaluator, home):
            lineages = [evaluator.types.ancestors(each) for each in evaluator.value(made).places[:1]]
            holder = table.code(home).symbol_at(made.start)
            if lineages and (home == file or not set(lineages[0].types).isdisjoint(types)):
                members = [
                    each for name in names for each in table.in_file(name, home) if _is_in(evaluator, each, made)
                ]
                name = f"{holder.qualified_name if holder else ''} {made.name}"
                offset = made.origin.source.find(b"{", max(each.end for each in made.parts if each.role))
                yield Implementation(home, offset, name, members, lineages[0].types, False, lineages[0].is_open)


def _is_open(evaluator: Evaluator, place: Place) -> bool:
    lineage = evaluator.types.ancestors(place)
    unknown = set(evaluator.types.base_names(place)).difference(each.symbol.name for each in lineage.types)
    return lineage.is_open and not unknown <= MARKING_BASES


def _anonymous_classes(evaluator: Evaluator, file: FileEntry) -> Iterator[Expression]:
    code = evaluator.table.code(file)
    for site in evaluator.table.ask(_supertypes_in, file) if file.language == "java" else ():
        for offset in code.occurrences(site.value.encode(), code.line_start(site.line), code.line_start(site.end + 1)):
            made = code.at(offset).enclosing("new")
            if site.subject == site.value and made and made.name == site.value and made.text.endswith("}"):
                yield made


def _supertypes_in(snapshot: Snapshot, file: FileEntry) -> list[Site]:
    return [site for home, site in snapshot.cached(_supertypes) if home == file]


def _supertypes(snapshot: Snapshot) -> list[tuple[FileEntry, Site]]:
    return snapshot.sites("supertype")


def _is_in(evaluator: Evaluator, member: Place, made: Expression) -> bool:
    function = function_of(evaluator.table, member)
    return function is not None and function.parent is made


def _declared(evaluator: Evaluator, place: Place, name: str) -> list[Place]:
    members = evaluator.types.member_of(place, name).places
    return [each for each in members if last_name(each.symbol.owner) == last_name(place.symbol.name)]


def _has_abstract_methods(evaluator: Evaluator, place: Place) -> bool:
    code = evaluator.table.code(place.file)
    is_marked = not {"ABC", "Protocol"}.isdisjoint(site.value for _, site in evaluator.types.stated_supertypes(place))
    return is_marked or b"abstractmethod" in code.source[slice(*code.span(place.symbol))]


def _is_required(evaluator: Evaluator, member: Place) -> bool:
    code, function = evaluator.table.code(member.file), function_of(evaluator.table, member)
    if member.file.language == "python":
        return any(each.name == "abstractmethod" for each in code.decorators(member.symbol))
    if (definition := function or code.definition(member.symbol)) is None:
        return False
    holder = definition.parent if definition.role == "type" else None  # as of `onPick?: () => void`
    words = {*definition.words, *(holder.words if holder else ())}
    if not words.isdisjoint({"?", "optional", "static", "native", "extern", "external"}):
        return False
    is_described = any(each.symbol.kind in ("interface", "trait") for each in evaluator.types.owner(member).places)
    has_body = bool(function and function.part("body"))
    is_callable = member.symbol.kind in CALLABLE_KINDS or code.language.structural_types
    return not has_body and is_callable and (is_described or "abstract" in words)


def _serves(evaluator: Evaluator, member: Place, wanted: Place, *, by_count: bool = False) -> bool:
    """Whether one may stand for another of its name."""
    functions = [function_of(evaluator.table, each) for each in (member, wanted)]
    if VALUE_KINDS & {member.symbol.kind, wanted.symbol.kind} or not all(functions) or member.file.language == "python":
        return True
    ours, theirs = ([each for each in parameters_of(function) if not each.is_receiver] for function in functions)
    if evaluator.dialect_of(member.file).has_overloads:
        return len(ours) == len(theirs) if by_count else have_one_signature(evaluator, member, wanted)
    is_enough = sum(each.is_required for each in ours) <= len(theirs) or any(each.is_variadic for each in theirs)
    takes_all = len(ours) >= len(theirs) or any(each.is_variadic for each in ours)
    return is_enough and (takes_all or languages()[member.file.language].structural_types)


def _override_mark(evaluator: Evaluator, member: Place) -> int | None:
    """Where it says that it overrides."""
    code, function = evaluator.table.code(member.file), function_of(evaluator.table, member)
    mark = next((each for each in code.decorators(member.symbol) if each.name == "Override"), None)
    is_marked = function and "override" in function.words
    return mark.start if mark else code.name_offset(member.symbol) if is_marked else None


def _of_a_librarys_method(sides: Sides, file: ChangedFile, home: FileEntry, edit: Edit) -> Iterator[Break]:
    """An override that is gone, or has another name or other parameters, while what it overrides is not in sight."""
    before, after, code = sides.before.evaluator, sides.after.evaluator, sides.after.table.code(home)
    old = sides.old_place(file, edit) if edit.before and edit.before.role == "override" else None
    if not old or _override_mark(before, old) is None:
        return
    owners = before.types.owner(old).places
    bases = [base for each in owners for base in before.types.ancestors(each).types[1:]]
    functions = (function_of(side.table, each) for side, each in ((before, old), (after, Place(home, edit.symbol))))
    takes_as_many = edit.kind == "signature" and len({len(parameters_of(each)) for each in functions}) == 1
    if takes_as_many or any(_declared(before, each, old.symbol.name) for each in bases):
        return
    subject, name = subject_of(file, edit), old.symbol.name
    if edit.kind != "removed" and (offset := _override_mark(after, Place(home, edit.symbol))) is not None:
        yield Break(edge_at(code, offset, False), subject, f"`{edit.symbol.name}` overrides nothing now")
    for owner in after.types.owner(Place(home, edit.symbol)).places if name not in OF_EVERY_OBJECT else ():
        if owner.file == home and owner.symbol.line and owner.symbol.kind in TYPE_KINDS and _is_open(after, owner):
            yield Break(edge_at(code, code.name_offset(owner.symbol), False), subject, f"lacks a library's `{name}`")
