"""Where the definitions are that a file means by a name, for counting its uses without parsing it."""

from vera.graph.evaluator.scopes import Scopes
from vera.lookup.names import last_name
from vera.records import FileEntry
from vera.syntax.languages import languages


def homes_meant(scopes: Scopes, file: FileEntry, name: str) -> set[FileEntry]:
    """Judged by the file's import of the name, or else as a name at its top level or in a module that it imports."""
    entries = [each for listed in scopes.bindings(file).values() for each in listed if each.module]
    if entry := next((each for each in entries if last_name(each.name) == name), None):
        resolved = scopes.or_default(scopes.imported(file, entry))
        is_sure = resolved.is_certain or languages()[file.language].visibility != "file"
        return {each.file for each in resolved.places if is_sure}
    resolved = scopes.or_default(scopes.at_top(file, name))
    if resolved.is_certain and resolved.places:
        return {each.file for each in resolved.places}
    modules = (scopes.imported(file, each).module for each in entries)
    members = (scopes.in_module(each, name, file) for each in modules if each and each.files)
    found = next((each for each in members if each.is_certain and each.places), resolved)
    return {each.file for each in found.places}
