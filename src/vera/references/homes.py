"""Where the definitions are that a file means by a name, for counting its uses without listing them."""

from vera.lookup.names import last_name
from vera.records import FileEntry
from vera.references.resolve.resolver import Resolver
from vera.syntax.languages import languages


def homes_meant(resolver: Resolver, file: FileEntry, name: str) -> set[FileEntry]:
    """Judged by the file's import of the name, or else its first call, or else as the name of a type."""
    scopes, names = resolver.scopes, resolver.table.snapshot.names(file)
    entry = next((each for each in names.imports if each.module and last_name(each.name) == name), None)
    if entry:
        resolved = scopes.imported(file, entry)
        if not resolved.is_certain and languages()[file.language].visibility == "file":
            return set()
    elif name in names.calls and name not in scopes.bindings(file):
        resolved = resolver.resolve(resolver.table.code(file), names.calls[name][0], name)
    else:
        resolved = scopes.at_top(file, name)
    return {each.file for each in scopes.or_default(resolved).places}
