"""Which definitions a question about references means: those of a name, of `path:name` or around `path:line`."""

import re
from collections.abc import Sequence

from vera.deadline import Deadline
from vera.graph.code import Code
from vera.graph.evaluator.components import components_named
from vera.graph.evaluator.packages import DeclaredPackages
from vera.lookup.definitions import Definition, find_definitions
from vera.lookup.names import last_name, split_name
from vera.lookup.places import files_at, symbol_on
from vera.lookup.symbols import files_using
from vera.records import VALUE_KINDS
from vera.store.view import View
from vera.syntax.languages import languages

MAX_FILES_CHECKED_FOR_CASE = 200
_MIGRATION = re.compile(r"migrat\w+/")
_SETTER = re.compile(r"\w=\Z")
_LINES = re.compile(r"(\d{1,9})(?:-\d+)?")


def definitions_meant(views: Sequence[View], query: str, deadline: Deadline) -> list[Definition]:
    path, _, name = query.replace("\\", "/").partition(":")
    path, name = path.removeprefix("./"), name.lstrip(":")
    if line := _LINES.fullmatch(name):
        return _around_line(views, path, int(line[1]))
    in_file = _in_file(path, definitions_named(views, name, deadline)) if name else []
    found = [each for each in in_file if each.symbol.qualified_name == name] or in_file
    found = found or definitions_named(views, query, deadline)
    parts = split_name(query)
    if found and _is_another_name(views, parts[-1].removesuffix("="), found[0]):
        return []
    found = [each for each in found if split_name(each.symbol.qualified_name)[-len(parts) :] == parts] or found
    return [each for each in found if each.symbol.kind != "block"] or found


def definitions_named(views: Sequence[View], query: str, deadline: Deadline) -> list[Definition]:
    """A component's file is one too, unless a class beside it is its other half."""
    found = find_definitions(views, query, deadline)
    if not found and _SETTER.search(query):  # Ruby's `attr_accessor :size` defines `size=`
        return [each for each in definitions_named(views, query[:-1], deadline) if each.symbol.kind in VALUE_KINDS]
    if len(parts := split_name(query.strip())) > 1:
        # A qualifier may be a file's name too, but `Memo.Pinned` is not every `Pinned` in `memo.go`.
        owned = [each for each in found if split_name(each.symbol.qualified_name)[-2:] == parts[-2:]]
        found = _in_package(views, parts, deadline) or owned or found
    # A migration adds a column that the schema lists too.
    added = [each for each in found if each.symbol.kind == "field" and _MIGRATION.search(each.file.path)]
    listed = {each.symbol.qualified_name for each in found if each not in added}
    found = [each for each in found if each not in added or each.symbol.qualified_name not in listed]
    name, folders = query.strip(), {each.file.folder for each in found if each.symbol.kind == "class"}
    components = [Definition(view, *each) for view in views for each in components_named(view.snapshot, name)]
    if components := [each for each in components if each.file.folder not in folders]:
        return components + [each for each in found if last_name(each.symbol.name) == name]
    return found


def _in_package(views: Sequence[View], parts: list[str], deadline: Deadline) -> list[Definition]:
    """Those whose qualifiers include the package that their file declares."""
    found = []
    for each in find_definitions(views, parts[-1], deadline):
        declared = each.view.snapshot.cached(DeclaredPackages, (each.file.language,)).of_file
        own = split_name(each.symbol.qualified_name)
        if len(parts) > len(own) and [*declared.get(each.file.path, ()), *own][-len(parts) :] == parts:
            found.append(each)
    return found


def _in_file(path: str, definitions: Sequence[Definition]) -> list[Definition]:
    """In the file with that path, or else in those whose absolute path ends in it."""
    found = [each for each in definitions if f"/{each.view.snapshot.root}/{each.file.path}".endswith(f"/{path}")]
    return [each for each in found if each.file.path == path] or found


def _around_line(views: Sequence[View], path: str, line: int) -> list[Definition]:
    found = ((view, file, symbol_on(view.snapshot.outline(file), line)) for view, file in files_at(views, path))
    return [Definition(view, file, symbol) for view, file, symbol in found if symbol]


def _is_another_name(views: Sequence[View], name: str, definition: Definition) -> bool:
    """A definition in another letter case is what was meant, unless the code uses the name as it was typed."""
    if last_name(definition.symbol.name).removesuffix("=") == name or languages()[definition.file.language].ignore_case:
        return False
    return any(
        next(Code(view.snapshot, file).uses(name), None) is not None
        for view in views
        for file in files_using(view.snapshot, name)[:MAX_FILES_CHECKED_FOR_CASE]
    )
