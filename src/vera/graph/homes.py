"""Where the definitions are that a file means by a name, for counting its uses without listing them."""

from vera.graph.evaluator.evaluator import Evaluator
from vera.lookup.names import last_name
from vera.records import FileEntry
from vera.syntax.languages import languages


def homes_meant(evaluator: Evaluator, file: FileEntry, name: str) -> set[FileEntry]:
    """Judged by the file's import of the name, or else its first call, or else as the name of a type."""
    scopes, names = evaluator.scopes, evaluator.table.snapshot.names(file)
    entry = next((each for each in names.imports if each.module and last_name(each.name) == name), None)
    if entry:
        resolved = scopes.imported(file, entry)
        if not resolved.is_certain and languages()[file.language].visibility == "file":
            return set()
    elif name in names.calls and name not in scopes.bindings(file):
        resolved = evaluator.word_at(file, names.calls[name][0], name)
    else:
        resolved = scopes.at_top(file, name)
    return {each.file for each in scopes.or_default(resolved).places}
