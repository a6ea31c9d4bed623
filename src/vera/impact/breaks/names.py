"""Uses of a name that is gone, has moved or is now hidden, and imports of a file that is gone."""

import builtins as python_builtins
import re
from collections.abc import Iterator

from vera.graph.code import Code
from vera.graph.edges import Edge
from vera.graph.evaluator.conventions import builtins, forwarders
from vera.graph.evaluator.labels import is_shorthand
from vera.graph.evaluator.resolution import Place
from vera.graph.evaluator.signatures import is_constructor
from vera.impact.breaks.arguments import call_problem
from vera.impact.breaks.sides import MAX_FILE_VISITS, Break, Sides, edge_at, subject_of
from vera.impact.imports import Imports
from vera.impact.records import ChangedFile, Edit, Subject
from vera.lookup.names import last_name, spelling
from vera.manifests.imports import normalized
from vera.records import CALLABLE_KINDS, TYPE_KINDS, FileEntry, Symbol
from vera.syntax.languages import languages
from vera.terms import MAX_WORD_LENGTH, words

# That a project may have defined for itself, before its language had them or without need
_BUILT_IN = {
    "python": dir(python_builtins),
    "go": ["min", "max", "clear", "any", "comparable"],
    "javascript": ["Awaited", "NoInfer", "Omit", "NonNullable", "Parameters", "ReturnType", "Partial", "Required"],
}


def stale_names(sides: Sides) -> Iterator[Break]:
    for file in sides.files:
        is_away = file.status in ("deleted", "renamed")
        gone = {edit.gone: edit for edit in file.comparison.edits if edit.gone}
        if not (is_away or gone) or not (home := sides.before.table.file_at(file.old_path)):
            continue
        if is_away:
            yield from _imports_of(sides, file, home)
        # Every symbol of a renamed file is gone from its old place. A type stands for its members.
        symbols = [each for each in sides.before.table.outline(home) if each.kind != "block"] if is_away else list(gone)
        owners = tuple(f"{each.qualified_name}." for each in gone if each.kind != "module")
        for symbol in symbols:
            is_member = sides.before.table.is_member(place := Place(home, symbol))
            is_named_alone = symbol.kind in TYPE_KINDS or (
                not f"{symbol.owner}.".startswith(owners) and (symbol in gone or not is_member)
            )
            if is_named_alone and symbol.role not in ("test", "callback") and sides.may_search(spelling(*place)):
                yield from _uses_of(sides, file, place, gone.get(symbol))
    for file, edit in sides.edits("signature"):
        yield from _uses_of_hidden(sides, file, edit)


def _uses_of(sides: Sides, file: ChangedFile, place: Place, edit: Edit | None) -> Iterator[Break]:
    symbol = place.symbol
    subject = subject_of(file, edit) if edit else Subject(file.old_path, symbol.qualified_name)
    problem = f"uses `{last_name(symbol.name)}`, which was {edit.kind if edit else 'moved'}"
    for edge in [*sides.old_uses(place), *_on_edited_lines(sides, place)]:
        code = sides.after.table.code(edge.file)
        if is_constructor(symbol) or _still_resolves(sides, code, edge.offset, place):
            if edge.kind == "call" and (found := call_problem(sides, edge, place, was_its_call=True)):
                yield Break(edge._replace(is_certain=edge.is_certain and found.is_certain), subject, found.text)
        elif sides.is_plausible(edge, place):
            is_certain = edge.is_certain and not _may_remain(sides, file, place)
            yield Break(edge._replace(is_certain=is_certain), subject, problem)


def _on_edited_lines(sides: Sides, place: Place) -> Iterator[Edge]:
    """The earlier side has other lines in their place, so they are judged by what stands before the name."""
    name = spelling(*place)
    family = languages()[place.file.language].family
    for file in (each for each in sides.files if each.status in ("modified", "renamed")):
        if file.entry and languages()[file.language].family == family and not is_constructor(place.symbol):
            code, lines = sides.after.table.code(file.entry), set(file.comparison.added_lines)
            for offset in (at for at in code.uses(name) if code.line(at) in lines):
                if (is_certain := _means(sides, file, code, offset, place)) is not None:
                    yield edge_at(code, offset, is_certain, "call" if code.is_call(offset) else "use")


def _means(sides: Sides, file: ChangedFile, code: Code, offset: int, place: Place) -> bool | None:
    """Whether a word certainly means a definition that is gone, or None if it cannot."""
    (home, symbol), evaluator, name = place, sides.after.evaluator, spelling(*place)
    use, is_member = code.name_at(offset, name), sides.before.table.is_member(place)
    if use.is_member_name or (is_member and code.language.implicit_self):
        receiver = evaluator.value(use.receiver) if use.is_member_name else evaluator.types.enclosing_type(code, offset)
        if receiver.module and not is_member:
            return any(each.path == home.path for each in receiver.module.files) or None
        if not receiver.is_certain:
            return False if is_member else None
        lineage = (base for each in receiver.places for base in evaluator.types.ancestors(each).types)
        return any(last_name(each.symbol.name) == last_name(symbol.owner) for each in lineage) or None
    if is_member or use.role == "key":
        return None
    if entries := evaluator.scopes.bindings(code.file).get(name):
        sources = (each for entry in entries for each in Imports(evaluator).files_of(code.file, entry))
        return any(each.path == home.path for each in sources) or None
    earlier = sides.before.table.file_at(file.old_path)
    return (earlier is not None and place in sides.before.evaluator.scopes.at_top(earlier, name).places) or None


def _still_resolves(sides: Sides, code: Code, offset: int, place: Place) -> bool:
    """To a definition that was moved, inherited or imported in its stead, or to a variable."""
    evaluator, name = sides.after.evaluator, spelling(*place)
    written = name if code.source.startswith(name.encode(), offset) else _word_at(code.source, offset)
    if not written:
        return False
    use = code.name_at(offset, written)
    if (use.role == "key" or is_shorthand(use)) and sides.before.table.is_member(place):
        return bool(evaluator.label(use, written).places)
    if not (resolved := evaluator.meaning(use, written)).is_certain:
        return False
    if resolved.places or resolved.variable or resolved.module:
        return not resolved.places or any(_may_stand_in(sides, each, place, code, offset) for each in resolved.places)
    first = next(iter(use.whole.chain), use).name
    if resolved.foreign != "name":
        return resolved.foreign in ("value", "object")
    if entries := evaluator.scopes.bindings(code.file).get(first):
        earlier = sides.before.table.file_at(code.file.path) or code.file
        was_bound = {each[1:] for each in sides.before.evaluator.scopes.bindings(earlier).get(first, ())}
        is_reexported = any(
            evaluator.scopes.bindings(each).get(name)
            for entry in entries
            for each in Imports(evaluator).files_of(code.file, entry)
        )
        return is_reexported or was_bound != {each[1:] for each in entries}
    family = code.language.family
    return not use.is_member_name and written in (*builtins(family), *_BUILT_IN.get(family, ()))


def _may_stand_in(sides: Sides, found: Place, gone: Place, code: Code, offset: int) -> bool:
    """A method is no field where they are kept apart, and where fields are declared, assigning makes none."""
    if found.file.language == "java" and found.symbol.name != gone.symbol.name:  # an accessor that nothing writes
        return b"lombok" in sides.after.table.code(found.file).source
    if _is_of_an_outer_type(found.symbol, gone.symbol):
        return False
    if code.language.separate_fields and found.symbol.name == gone.symbol.name:
        kinds = [each.symbol.kind in CALLABLE_KINDS for each in (found, gone)]
        return kinds[0] == kinds[1] or kinds[0] == code.is_call(offset)
    return found.file.language not in ("typescript", "tsx") or not sides.after.evaluator.types.is_only_assigned(found)


def _is_of_an_outer_type(field: Symbol, gone: Symbol) -> bool:
    """A name falls to it by accident, and a static class cannot reach it."""
    return field.kind == gone.kind == "field" and gone.owner.startswith(f"{field.owner}.")


def _may_remain(sides: Sides, file: ChangedFile, place: Place) -> bool:
    """Whether something that Vera does not see may provide it still: a library's base class, or code that runs."""
    (home, symbol), types = place, sides.before.evaluator.types
    is_misread = file.entry and file.entry.problem and not home.problem
    if (
        is_misread
        or symbol.role == "override"
        or languages()[home.language].declarative
        or types.is_only_assigned(place)
    ):
        return True
    if file.entry:  # a new statement may bind it, as a destructuring or Ruby's `delegate` does
        code = sides.after.table.code(file.entry)
        offsets = [at for at in code.uses(symbol.name) if not code.is_call(at)]
        offsets += [each.offset for each in code.names.imports if each.name == "*"]
        holders = (code.symbol_at(at) for at in offsets if code.line(at) in file.comparison.added_lines)
        if any((each.qualified_name if each else "") == symbol.owner for each in holders):
            return True
    if any(_is_of_an_outer_type(each.symbol, symbol) for each in sides.before.table.in_file(symbol.name, home)):
        return True
    owners = types.owner(place).places if sides.before.table.is_member(place) else ()
    return any(types.member_of(owner, name).places for owner in owners for name in forwarders())


def _imports_of(sides: Sides, file: ChangedFile, home: FileEntry) -> Iterator[Break]:
    """Those that named a file, and now find none."""
    earlier, now = Imports(sides.before.evaluator, most=MAX_FILE_VISITS), Imports(sides.after.evaluator)
    # The resolver forgives another letter case, and `-` for `_`. Compilers do not.
    parts = zip(*(re.split("[/.]", path) for path in (file.old_path, file.path)), strict=False)
    respelt = {old for old, new in parts if old != new and normalized(old) == normalized(new)}
    for importer in filter(None, (sides.after.table.file_at(each.path) for each in earlier.importers(home))):
        code = sides.after.table.code(importer)
        for entry in code.names.imports:
            is_stale = not respelt.isdisjoint(re.findall(r"[\w-]+", f"{entry.module} {entry.name}"))
            if home in earlier.files_of(importer, entry) and (is_stale or not now.files_of(importer, entry)):
                subject = Subject(file.old_path, file.old_path)
                yield Break(edge_at(code, entry.offset, True, "import"), subject, "imports a file that is gone")


def _uses_of_hidden(sides: Sides, file: ChangedFile, edit: Edit) -> Iterator[Break]:
    """From other files, of what became private or is no longer exported."""
    old, new = (set(re.findall(r"\w+", head.partition(edit.symbol.name)[0])) for head in edit.heads)
    is_unexported = "export" in old - new and file.entry and not _is_exported(sides, file.entry, edit.symbol)
    if file.entry and (is_unexported or "private" in new - old or "pub" in old - new):
        for edge in sides.after.uses([Place(file.entry, edit.symbol)]):
            if edge.is_certain and edge.file != file.entry:
                # A partial class, and a module inside Rust's, see what is private.
                is_certain = bool(is_unexported) or file.language in ("java", "kotlin", "typescript", "php")
                problem = f"uses `{edit.symbol.name}`, which is now private"
                yield Break(edge._replace(is_certain=is_certain), subject_of(file, edit), problem)


def _is_exported(sides: Sides, file: FileEntry, symbol: Symbol) -> bool:
    """By a statement of its own."""
    code = sides.after.table.code(file)
    return any(code.at(at).enclosing("export") and not code.symbol_at(at) for at in code.uses(symbol.name))


def _word_at(source: bytes, offset: int) -> str:
    return next(iter(words(source[offset : offset + MAX_WORD_LENGTH])), b"").decode(errors="replace")
