"""Symbols that are used without being named: by a framework's convention, by a route, or as all of a module."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache

from vera.lookup.names import last_name
from vera.records import TYPE_KINDS, FileEntry
from vera.references.frameworks.handlers import Handlers
from vera.references.frameworks.routes import routes_of
from vera.references.frameworks.rows import Convention, rules
from vera.references.resolve.code import Code
from vera.references.resolve.modules import Module
from vera.references.resolve.resolution import Place
from vera.references.resolve.resolver import Resolver
from vera.syntax.languages import languages

_MEMBER_FOLLOWS = re.compile(rb"[\w$]+\s*(?:[?!]?\.|::)")
_PACKAGE_ENTRY = re.compile(r"((?:[^/]+/)*?)(?:src/|lib/)?index\.[cm]?[jt]sx?")
_GEM = re.compile(rb"""(?m)^\s*gem ["'](\w+)(?!.*\bpath\b)""")
_LOADS_MANY = re.compile(
    rb"""(?:\.glob(?:<[^()]*>)?|import|require)\(\s*\[?["'`](\.[^"'`*$\n]*)(?:\*|\$\{|["'] \+)"""
    rb"""|require\.context\(\s*["'](\.[^"']*)"""
)
_LOADS_LATER = re.compile(rb"""(?<![\w.])import\(\s*(?:/\*.*?\*/\s*)?["']([^"'\n]+)["']""")


class Conventions:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._table = resolver.table

    def is_loaded_whole(self, file: FileEntry) -> bool:
        return any(
            not (row.names or row.supertypes or row.declared or row.preceded) and row.is_for_members
            for row in _rows_for(file.path)
        )

    def uses(self, place: Place) -> bool:
        return any(self._fits(row, place) for row in _rows_for(place.file.path)) or place in self._handlers

    def is_handed_on(self, place: Place) -> bool:
        """Whether its module is used as a value, as in `Object.values(steps)`, or is loaded later for its default."""
        if place.symbol.owner or languages()[place.file.language].visibility != "file":
            return False
        as_values, loaded_later = self._loaded_modules
        if place.file.path in loaded_later and self._is_default(place):
            return True
        return place.file.path in as_values and self._is_exported(place)

    def patches(self, place: Place) -> bool:
        """Whether it reopens a module of a gem that the project uses, for that gem to call."""
        outermost, dot, _ = place.symbol.qualified_name.replace("::", ".").partition(".")
        return bool(dot) and place.file.language == "ruby" and outermost.lower() in self._gems

    def _is_exported(self, place: Place) -> bool:
        code, name = self._table.code(place.file), place.symbol.name
        if code.language.family != "javascript":
            return not name.startswith("_")
        is_listed = any(each.name == name and not each.module for each in code.names.imports)
        return is_listed or bool(re.search(rb"\bexports?\b", self._first_line(place)))

    def _first_line(self, place: Place) -> bytes:
        code = self._table.code(place.file)
        return code.source[code.line_start(place.symbol.line) : code.line_start(place.symbol.line + 1)]

    def _fits(self, row: Convention, place: Place) -> bool:
        symbol = place.symbol
        if row.names and not re.fullmatch(row.names, last_name(symbol.name)):
            return False
        is_member = self._table.is_member(place) and symbol.kind not in TYPE_KINDS
        if not row.is_for_members and (is_member or symbol.kind not in (*TYPE_KINDS, "module")):
            return False
        if row.declared and not re.search(row.declared.encode(), self._first_line(place)):
            # `export default Page` or `export { config }` may stand apart from the definition.
            if re.search(row.declared, f"export const {symbol.name}") and self._is_exported(place):
                return True
            return bool(re.search(row.declared, "export default")) and self._is_default(place)
        if row.preceded and not re.search(row.preceded.encode(), self._table.code(place.file).lines[symbol.line - 2]):
            return False
        if row.holds and not re.search(row.holds.encode(), self._table.code(place.file).source):
            return False
        if not row.supertypes:
            return True
        types = self._resolver.types.owner(place).places if is_member else [place] if symbol.kind in TYPE_KINDS else []
        lineage = (each for own in types for each in self._resolver.types.ancestors(own).types)
        bases = (
            site.value
            for each in lineage
            for home, site in self._table.supertype_sites(last_name(each.symbol.name))
            if home == each.file
        )
        return any(re.fullmatch(row.supertypes, base) for base in bases)

    def _is_default(self, place: Place) -> bool:
        default = self._resolver.scopes.default_of(Module((place.file,)))
        return bool(default and place in default.places)

    @cached_property
    def _handlers(self) -> set[Place]:
        handlers = Handlers(self._resolver)
        found = {
            each for route in self._table.deadline.checked(routes_of(self._resolver)) for each in handlers.of(route)
        }
        return found | {owner for each in found for owner in self._resolver.types.owner(each).places}

    @cached_property
    def _gems(self) -> set[str]:
        """Each as its top module is usually named, in lower case. The project's own gems have a path."""
        manifest = self._table.snapshot.file_at("Gemfile")
        names = _GEM.findall(self._table.snapshot.text(manifest)) if manifest else []
        return {name.decode().replace("_", "") for name in names}

    @cached_property
    def _loaded_modules(self) -> tuple[set[str], set[str]]:
        """The paths of those that are used as values, and of those that are loaded later."""
        as_values: set[str] = set()
        later: set[str] = set()
        for file in self._table.deadline.checked(self._table.snapshot.files()):
            if languages()[file.language].visibility == "file" and not file.generated:
                code = self._table.code(file)
                handed_on = self._starred_by(file) if self._is_a_package_entry(file) else []
                as_values.update(each.path for each in (*self._modules_as_values(code), *handed_on))
                as_values.update(self._loaded_by_pattern(code))
                paths = (found[1].decode(errors="replace") for found in _LOADS_LATER.finditer(code.source))
                later.update(each.path for path in paths for each in self._resolver.scopes.module(file, path).files)
        return as_values, later

    def _loaded_by_pattern(self, code: Code) -> Iterator[str]:
        """The files under the folder that a glob, or a path with a hole in it, starts with."""
        for found in _LOADS_MANY.finditer(code.source) if code.language.family == "javascript" else ():
            start = (found[1] or found[2] + b"/").decode(errors="replace")
            start = posixpath.normpath(posixpath.join(code.file.folder, start + "_")).removesuffix("_")
            yield from (each.path for each in self._table.snapshot.files() if start and each.path.startswith(start))

    def _is_a_package_entry(self, file: FileEntry) -> bool:
        entry = _PACKAGE_ENTRY.fullmatch(file.path)
        return bool(entry and self._table.snapshot.file_at(f"{entry[1]}package.json"))

    def _starred_by(self, file: FileEntry) -> list[FileEntry]:
        """The files whose every export it hands on, at any distance."""
        scopes, found = self._resolver.scopes, [file]
        for each in found:
            starred = (scopes.module(each, entry.module).files for entry in scopes.bindings(each).get("*", ()))
            found += {other: None for files in starred for other in files if other not in found}
        return found[1:]

    def _modules_as_values(self, code: Code) -> Iterator[FileEntry]:
        for name, entries in self._resolver.scopes.bindings(code.file).items():
            entry = entries[0]
            if not name.isidentifier() or not entry.module or (entry.name and code.language.family == "javascript"):
                continue
            module = self._resolver.scopes.imported(code.file, entry).module
            if module is None or not module.files or self._resolver.scopes.default_of(module):
                continue
            bare = (each for each in code.uses(name) if not _MEMBER_FOLLOWS.match(code.source, each))
            if any(
                code.receiver_end(each) is None and not code.import_around(each, name) and not code.variables(name)
                for each in bare
            ):
                yield from module.files
                for file in module.files:  # and what they export from others
                    yield from self._starred_by(file)


@lru_cache(64)
def _rows_for(path: str) -> list[Convention]:
    return [row for row in rules().conventions if re.search(row.files, path)]
