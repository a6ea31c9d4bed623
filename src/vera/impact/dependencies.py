"""The code that uses the dependencies whose lines changed in a manifest."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from vera.files.source import split_lines
from vera.files.unwanted import name_exclusion
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import is_within
from vera.impact.records import Change, ChangedFile
from vera.lookup.names import last_name
from vera.manifests.imports import normalized
from vera.records import FileEntry, Symbol

MAX_IMPORTERS = 30  # one with more is a framework, on which everything rests
_MANIFEST = re.compile(
    r"package\.json|deno\.jsonc?|pyproject\.toml|setup\.(?:py|cfg)|Pipfile|.*requirements.*\.(?:txt|in)|go\.mod|Cargo\.toml"
    r"|Gemfile|.*\.gemspec|composer\.json|pom\.xml|build\.gradle(?:\.kts)?|libs\.versions\.toml|.*\.(?:csproj|props)"
    r"|mix\.exs|pubspec\.yaml|Package\.swift"
)
# A name, and then a version
_REQUIREMENT = re.compile(
    r"""(?:gem |require |<Package\w+ Include=|\{:|\w+ = \[)?["']?(@?[A-Za-z][\w./-]*)(?:\[[\w, -]*\])?["']?"""
    r"""(?:[\s:=,<>~^!"'{]|\b[vV]ersion\b|v(?=\d))+\d"""
)
User = tuple[str, FileEntry, Symbol | None]  # of the dependency with that name


def users_of_changed_dependencies(evaluator: Evaluator, file: ChangedFile, change: Change) -> list[User] | None:
    """Nothing if the file is no manifest. None if it is one or a lock file, and what it changes cannot be followed."""
    if (exclusion := name_exclusion(file.path, "")) and exclusion.reason == "lock_file":
        beside = (each.path for each in change.files if is_within(each.path, dirname(file.path)))
        return [] if any(_MANIFEST.fullmatch(basename(each)) for each in beside) else None
    if not _MANIFEST.fullmatch(basename(file.path)):
        return []
    old, new = split_lines(file.old_text), split_lines(evaluator.table.snapshot.text(file.entry)) if file.entry else []
    lines = {each.strip(b" \t,") for each in old} ^ {each.strip(b" \t,") for each in new}
    texts = [
        each.decode(errors="replace")
        for each in lines
        if re.search(rb"\w", each) and not each.startswith((b"#", b"//"))
    ]
    required = list(map(_REQUIREMENT.match, texts))
    if file.status == "named" or not all(required):
        return None
    found: list[User] = []
    for name in sorted({each[1] for each in required if each} - {"version"}):
        users = list(_users(evaluator, name, dirname(file.path)))
        importers = {user for _, user, _ in users}
        # One that no source imports is a tool, a plugin, or goes by another name.
        if len(importers) > MAX_IMPORTERS or all(each.scope != "source" for each in importers):
            return None
        found += users
    return found


def _users(evaluator: Evaluator, name: str, folder: str) -> Iterator[User]:
    """The definitions that use what an import of it binds, and the file itself where its top level does."""
    imports_it = re.compile(rf"{re.escape(normalized(name))}(?:$|[./:\\])")
    for file in evaluator.table.mentioning(name.rpartition("/")[2]):
        entries = [each for each in evaluator.table.imports(file) if imports_it.match(normalized(each.module))]
        if not entries or not (is_within(file.path, folder) or "requirements" in folder):
            continue
        code = evaluator.table.code(file)
        bound = [
            word
            for word, own in evaluator.scopes.bindings(file).items()
            if {each.offset for each in own} & {each.offset for each in entries}
        ]
        uses = [at for word in bound for at in code.uses(last_name(word)) if not code.import_around(at, word)]
        yield from ((name, file, symbol) for symbol in dict.fromkeys(map(code.symbol_at, uses)) or [None])
