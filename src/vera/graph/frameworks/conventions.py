"""Symbols that are used without being named: by a framework's convention, by a route, or as all of a module."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from vera.graph.code import Code
from vera.graph.evaluator.constants import UNKNOWN_PART, Constants
from vera.graph.evaluator.evaluator import Evaluator
from vera.graph.evaluator.modules import Module
from vera.graph.evaluator.resolution import Place
from vera.graph.frameworks.handlers import Handlers
from vera.graph.frameworks.routes import Routes
from vera.graph.frameworks.rows import Convention, rules
from vera.lookup.names import last_name
from vera.records import TYPE_KINDS, VALUE_KINDS, FileEntry
from vera.syntax.expressions import Expression
from vera.syntax.languages import languages

_PACKAGE_ENTRY = re.compile(r"((?:[^/]+/)*?)(?:src/|lib/)?index\.[cm]?[jt]sx?")
_LOADERS = ("import", "require", "glob", "context")


class Conventions:
    def __init__(self, evaluator: Evaluator, routes: Routes, handlers: Handlers) -> None:
        self._evaluator = evaluator
        self._table, self._scopes, self._types = evaluator.table, evaluator.scopes, evaluator.types
        self._routes, self._handlers = routes, handlers

    def is_loaded_whole(self, file: FileEntry) -> bool:
        return any(row == Convention(row.name, row.files) for row in _rows_for(file.path))

    def uses(self, place: Place) -> bool:
        return any(self._fits(row, place) for row in _rows_for(place.file.path)) or place in self._served

    def is_handed_on(self, place: Place) -> bool:
        """Whether its module is used as a value, as in `Object.values(steps)`, or is loaded later for its default."""
        if place.symbol.owner or languages()[place.file.language].visibility != "file":
            return False
        as_values, loaded_later = self._loaded_modules
        path, names = (
            place.file.path,
            self._exported_as(place) if place.file.path in as_values | loaded_later else set(),
        )
        return (path in loaded_later and "default" in names) or (path in as_values and bool(names))

    def patches(self, place: Place) -> bool:
        """Whether it reopens a module of a gem that the project uses, for that gem to call."""
        outermost, dot, _ = place.symbol.qualified_name.replace("::", ".").partition(".")
        return bool(dot) and place.file.language == "ruby" and outermost.lower() in self._gems

    def _exported_as(self, place: Place) -> set[str]:
        code, name = self._table.code(place.file), place.symbol.name
        if code.language.family != "javascript":
            return set() if name.startswith("_") else {name}
        found = {each.alias or name for each in code.names.imports if each.name == name and not each.module}
        declared = code.declared(place.symbol)
        is_exported = any(each.kind == "export" for each in declared.ancestors()) and not place.symbol.owner
        default = self._scopes.default_of(Module((place.file,)))
        found |= {"default"} if default and place in default.places else set()
        return found | {name} if is_exported or "exports" in declared.whole.path.split(".") else found

    def _fits(self, row: Convention, place: Place) -> bool:
        code, symbol = self._table.code(place.file), place.symbol
        if row.names and not re.fullmatch(row.names, last_name(symbol.name)):
            return False
        is_member = self._table.is_member(place) and symbol.kind not in TYPE_KINDS
        if not row.is_for_members and (is_member or symbol.kind not in (*TYPE_KINDS, "module")):
            return False
        if row.exports and not any(re.fullmatch(row.exports, each) for each in self._exported_as(place)):
            return False
        if row.keyword and not any(row.keyword in each.words for each in code.declared(symbol).ancestors()):
            return False
        if row.value and (symbol.kind not in VALUE_KINDS or not re.search(row.value, _given(code.definition(symbol)))):
            return False
        if row.comment and not re.search(
            row.comment.encode(), b"\n".join(code.lines[symbol.start - 1 : symbol.line - 1])
        ):
            return False
        if row.imports and not any(re.search(row.imports, each.module) for each in code.names.imports):
            return False
        types = self._types.owner(place).places if is_member else [place] if symbol.kind in TYPE_KINDS else []
        bases = (name for each in types for name in self._types.base_names(each))
        return not row.supertypes or any(re.fullmatch(row.supertypes, base) for base in bases)

    @cached_property
    def _served(self) -> set[Place]:
        found = {
            each for route in self._table.deadline.checked(self._routes.all()) for each in self._handlers.of(route)
        }
        return found | {owner for each in found for owner in self._types.owner(each).places}

    @cached_property
    def _gems(self) -> set[str]:
        """Each as its top module is usually named, in lower case. The project's own gems have a path."""
        manifest = self._table.file_at("Gemfile")
        listed = _calls(self._table.code(manifest), "gem") if manifest else ()
        gems = (each for each in listed if "path" not in each.entries)
        return {each.arguments[0].content.partition("-")[0].replace("_", "") for each in gems}

    @cached_property
    def _loaded_modules(self) -> tuple[set[str], set[str]]:
        """The paths of those that are used as values, and of those that are loaded later."""
        as_values: set[str] = set()
        later: set[str] = set()
        for file in filter(None, map(self._table.file_at, self._table.deadline.checked(self._table.paths()))):
            if languages()[file.language].visibility != "file" or file.generated:
                continue
            code = self._table.code(file)
            handed_on = self._starred_by(file) if self._is_a_package_entry(file) else []
            as_values.update(each.path for each in (*self._modules_as_values(code), *handed_on))
            for call in _calls(code, *_LOADERS) if code.language.family == "javascript" else ():
                for path in Constants(self._evaluator).texts(call.arguments[0]):
                    as_values.update(self._loaded_by_pattern(file, path + "/*" * (call.name == "context")))
                    later.update(each.path for each in self._scopes.module(file, path).files if call.name == "import")
        return as_values, later

    def _loaded_by_pattern(self, loader: FileEntry, pattern: str) -> list[str]:
        """The files under the folder that a glob, or a path with a hole in it, starts with."""
        start, *rest = UNKNOWN_PART.sub("*", pattern).split("*")
        start = posixpath.normpath(posixpath.join(loader.folder, start + "_")).removesuffix("_")
        is_a_pattern = rest and start and pattern[0] == "."
        return [each for each in self._table.paths() if each.startswith(start)] if is_a_pattern else []

    def _is_a_package_entry(self, file: FileEntry) -> bool:
        entry = _PACKAGE_ENTRY.fullmatch(file.path)
        return bool(entry and self._table.file_at(f"{entry[1]}package.json"))

    def _starred_by(self, file: FileEntry) -> list[FileEntry]:
        """The files whose every export it hands on, at any distance."""
        found = [file]
        for each in found:
            starred = (
                self._scopes.module(each, entry.module).files for entry in self._scopes.bindings(each).get("*", ())
            )
            found += {other: None for files in starred for other in files if other not in found}
        return found[1:]

    def _modules_as_values(self, code: Code) -> Iterator[FileEntry]:
        for name, (entry, *_) in self._scopes.bindings(code.file).items():
            if not name.isidentifier() or not entry.module or (entry.name and code.language.family == "javascript"):
                continue
            module = self._scopes.imported(code.file, entry).module
            if module is None or not module.files or self._scopes.default_of(module):
                continue
            uses = (code.name_at(each, name) for each in code.uses(name) if not code.import_around(each, name))
            if any(each.role != "receiver" and self._evaluator.meaning(each).module == module for each in uses):
                yield from module.files
                for file in module.files:  # and what they export from others
                    yield from self._starred_by(file)


def _calls(code: Code, *names: str) -> Iterator[Expression]:
    """Those that have arguments. A keyword's, as of `import()`, is no call in the index."""
    statements = {code.line(each.offset) for each in code.names.imports}
    ends = {at: at + len(name) for name in names for at in code.uses(name)}
    offsets = (at for at, end in ends.items() if code.is_call(at) or code.source.startswith(b"(", end))
    calls = (code.at(at).call for at in offsets if code.line(at) not in statements or not code.is_call(at))
    return (each for each in calls if each and each.arguments)


def _given(holder: Expression | None) -> str:
    values = holder.each("value") + holder.each("type") if holder else []
    return " ".join(each.text for each in values)


@lru_cache(64)
def _rows_for(path: str) -> list[Convention]:
    return [row for row in rules().conventions if re.search(row.files, path)]
