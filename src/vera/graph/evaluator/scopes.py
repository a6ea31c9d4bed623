"""What a bare name means in a file, by its definitions and its imports."""

import re
from collections.abc import Sequence
from functools import lru_cache

from vera.graph.code import Code
from vera.graph.evaluator.components import component_of
from vera.graph.evaluator.conventions import builtins
from vera.graph.evaluator.modules import Module, Modules, is_within
from vera.graph.evaluator.resolution import FOREIGN_NAME, UNKNOWN, Place, Resolution, any_of, certainly
from vera.graph.evaluator.symbol_table import SymbolTable
from vera.lookup.names import last_name, split_name
from vera.records import CALLABLE_KINDS, FileEntry, Import, Symbol
from vera.syntax.languages import languages

DEFAULT_EXPORT = "default"
# A module of so few files is one file, perhaps with its declarations beside it. A larger one is a folder.
MAX_TWIN_FILES = 2


class Scopes:
    def __init__(self, table: SymbolTable) -> None:
        self._table = table
        self._bindings: dict[str, dict[str, list[Import]]] = {}
        self._exported: dict[tuple[str, str], Resolution | None] = {}
        self._top_level: dict[tuple[str, str], Resolution] = {}

    def nested(self, code: Code, offset: int, name: str) -> list[Place]:
        """The definitions of a name inside what encloses an offset, the innermost ones."""
        by_owner = self._table.owned_in_file(name, code.file)
        if not any(by_owner) or not (around := code.symbol_at(offset)):
            return []
        owned = (each for owner in set(split_name(around.qualified_name)) for each in by_owner.get(owner, ()))
        visible = [each for each in owned if self._is_visible_in(each, around, code, offset)]
        depth = max((len(each.symbol.owner) for each in visible), default=0)
        return [each for each in visible if len(each.symbol.owner) == depth]

    def at_top(self, file: FileEntry, name: str) -> Resolution:
        """What a name means at the top level of a file."""
        if (resolved := self._top_level.get((file.path, name))) is None:
            self._top_level[file.path, name] = UNKNOWN  # aliases may lead back to it
            resolved = self._top_level[file.path, name] = self._at_top(file, name)
        return resolved

    def imported(self, file: FileEntry, entry: Import) -> Resolution:
        if not entry.module:
            return self.at_top(file, entry.name) if entry.alias not in ("", entry.name) else UNKNOWN
        module = self.module(file, entry.module)
        if entry.name:
            resolved = self.in_module(module, last_name(entry.name), file, last_name(entry.module))
            is_found = resolved.is_certain or not module.files
            if is_found:
                return resolved
            # A default import of a module without a named default has the module's members.
            is_whole = entry.alias == entry.name
            return self.default_of(module) or (resolved._replace(module=module) if is_whole else resolved)
        if module.is_foreign:
            return FOREIGN_NAME
        named = self._table.named(last_name(entry.module), file)
        return Resolution(tuple(each for each in named if each.symbol.kind == "module"), is_certain=True, module=module)

    def default_of(self, module: Module) -> Resolution | None:
        """What a module stands for when it is imported under any name."""
        files = module.files[:MAX_TWIN_FILES]
        if component := next(filter(None, map(component_of, files)), None):
            return certainly([component])
        return next(filter(None, (self._export(file, DEFAULT_EXPORT) for file in files)), None)

    def or_default(self, resolved: Resolution) -> Resolution:
        """A module that is called or extended stands for its default."""
        return (resolved.module and not resolved.places and self.default_of(resolved.module)) or resolved

    def modules(self, file: FileEntry) -> Modules:
        return self._table.modules(file)

    def module(self, file: FileEntry, path: str) -> Module:
        return self.modules(file).find(file, path)

    def by_path(self, file: FileEntry, module: str, name: str) -> Resolution:
        return self.in_module(self.module(file, module), name, file, last_name(module))

    def in_module(self, module: Module, name: str, user: FileEntry, module_name: str = "") -> Resolution:
        if module.is_foreign:
            return FOREIGN_NAME
        files: Sequence[FileEntry] = module.files
        if len(files) > MAX_TWIN_FILES:
            defining = {each.file.path for each in self._table.named(name, user)}
            files = [file for file in files if file.path in defining]
        if found := [resolved for file in files if (resolved := self._export(file, name))]:
            # `super` is one of two files, and the user's own definition may be the very one that refers to the other's.
            return any_of(found[:1] if module_name == "super" else found)
        if (module.files or module.folder) and (inner := self.modules(user).inside(module, name)):
            return Resolution(is_certain=True, module=inner)
        named = self._table.named(name, user)
        if not named and not module.files and languages()[user.language].visibility != "file":
            return FOREIGN_NAME
        if owned := [each for each in named if module_name and _qualifier(each.symbol) == module_name]:
            return certainly(owned)
        free = self._table.free(name, user)
        if module.folder is not None and (resolved := self._in_package(module.folder, name, user)):
            return resolved
        is_only = len({each.file.path for each in free}) == 1 and languages()[user.language].visibility == "global"
        return Resolution(tuple(free), is_only and bool(module.files))

    def bindings(self, file: FileEntry) -> dict[str, list[Import]]:
        """A file's imports by the name that each binds, with `*` for those that bind many."""
        if (bound := self._bindings.get(file.path)) is None:
            bound = self._bindings[file.path] = {}
            for entry in self._table.imports(file):
                if entry.alias or entry.name:
                    bound.setdefault(entry.alias or last_name(entry.name), []).append(entry)
                    continue
                for name, module in _names_of_module(entry.module, languages()[file.language].visibility):
                    bound.setdefault(name, []).append(entry._replace(module=module))
        return bound

    def _in_package(self, folder: str, name: str, user: FileEntry) -> Resolution | None:
        """Where a package's entry is unknown: its only definition of a name, or what its likely entries agree on."""
        free = self._table.free(name, user)
        inside = [each for each in free if is_within(each.file.path, folder) and each.file.scope != "tests"]
        if len({each.file.path for each in inside}) == 1:
            return certainly(inside)
        exported = (self._export(file, name) for file in self.modules(user).entries(folder))
        resolutions = {each for each in exported if each and each.is_certain}
        return resolutions.pop() if len(resolutions) == 1 else None

    def _at_top(self, file: FileEntry, name: str) -> Resolution:
        language = languages()[file.language]
        if bound := self._bound(file, name):
            return bound
        if not (free := self._table.free(name, file)):
            has_stars = language.visibility != "global" or language.implicit_self
            starred = self._through_stars(file, name) if has_stars else None
            return starred or (UNKNOWN if self._table.named(name, file) else FOREIGN_NAME)
        if language.visibility == "global" and free[0].file.path == free[-1].file.path:
            return certainly(free)
        folder = file.folder
        if language.visibility == "folder" and (beside := [each for each in free if each.file.folder == folder]):
            return certainly(beside)
        if self._needs_an_import(file, name, free) and not self._table.in_file(name, file):
            return FOREIGN_NAME
        packages = self.modules(file).declared.of_file
        if (own := packages.get(file.path)) and (mates := [e for e in free if packages.get(e.file.path) == own]):
            return certainly([each for each in mates if each.file.folder == folder] or mates)
        if starred := self._through_stars(file, name):
            return starred
        if language.visibility == "folder" and language.implicit_self:
            # A package's tests live in another folder of the same name.
            twins = tuple(each for each in free if f"/{folder.rpartition('/')[2]}/" in each.file.path)
            return Resolution(twins or free, len(twins) == 1)
        return Resolution(free)

    def _needs_an_import(self, file: FileEntry, name: str, free: Sequence[Place]) -> bool:
        """Where a name may come from a script tag or a macro, one of the language's own is still the language's."""
        language = languages()[file.language]
        if "*" in self.bindings(file):
            return False
        if language.strict_imports or name not in builtins(language.family):
            return language.strict_imports
        return language.static_modules or all(self._is_a_module(each.file) for each in free)

    def _is_a_module(self, script: FileEntry) -> bool:
        """Rather than one that a page loads, whose names are everybody's."""
        code = self._table.code(script)
        return any(each.kind == "export" for each in code.root.parts) or any(code.uses("exports"))

    def _bound(self, file: FileEntry, name: str) -> Resolution | None:
        """By the file's own top-level definitions and named imports."""
        own = [each for each in self._table.in_file(name, file) if _is_top_level(each.symbol)]
        imports = (each for each in self.bindings(file).get(name, ()) if each.module or each.alias)
        entries = {(each.name, each.alias, each.module): each for each in imports}
        resolutions = [self.imported(file, entry) for entry in entries.values() if entry.module or not own]
        if own:
            resolutions.append(certainly(own))
        return any_of(resolutions) if resolutions else None

    def _export(self, file: FileEntry, name: str) -> Resolution | None:
        if (file.path, name) not in self._exported:
            self._exported[file.path, name] = None  # modules may import each other
            resolved = self._bound(file, name)
            if resolved is None or not resolved.is_certain:
                held = [each for each in self._table.in_file(name, file) if self._is_held_by_module(each)]
                resolved = certainly(held) if held else resolved or self._through_stars(file, name)
            self._exported[file.path, name] = resolved
        return self._exported[file.path, name]

    def _through_stars(self, file: FileEntry, name: str) -> Resolution | None:
        found: list[Resolution] = []
        for entry in self.bindings(file).get("*", ()):
            module = self.module(file, entry.module)
            if len(module.files) == 1 and languages()[file.language].visibility == "file":
                found += filter(None, [self._export(module.files[0], name)])
                continue
            qualifier = last_name(entry.module)
            named = self._table.named(name, file)
            inside = [each for each in self._table.free(name, file) if each.file in module.files]
            owned = (each for each in named if each.symbol.owner and _qualifier(each.symbol) == qualifier)
            if places := inside or list(owned):
                found.append(certainly(places))
        if len(set(found)) > 1:  # one of them may be private to its file
            return any_of(found)._replace(is_certain=False)
        return found[0] if found else None

    def _is_held_by_module(self, place: Place) -> bool:
        """Also a function of the table or object that a file hands out."""
        parent = self._table.parent(place)
        if place.symbol.kind == "field":
            return False
        return parent is None or parent.kind in ("module", "variable", "constant")

    def _is_visible_in(self, place: Place, around: Symbol, code: Code, offset: int) -> bool:
        owner = place.symbol.owner
        if not f"{around.qualified_name}.".startswith(f"{owner}."):
            return False
        if not self._table.is_member(place) or code.language.implicit_self:
            return True
        if place.symbol.kind == "field" and not code.language.strict_imports and code.line(offset) >= around.line:
            return False  # a type's body sees its fields only where they are its variables
        # Members see each other in a type's body, and in a method's decorators, but not in a method.
        is_in_body = around.kind not in CALLABLE_KINDS or code.line(offset) < around.line
        is_direct = owner in (around.qualified_name, around.owner)
        return is_in_body and is_direct and not self._bound(code.file, last_name(place.symbol.name))


def _is_top_level(symbol: Symbol) -> bool:
    return not symbol.owner and symbol.kind != "method"


def _qualifier(symbol: Symbol) -> str:
    return symbol.qualified_name.rpartition(".")[0].rpartition(".")[2]


@lru_cache(4096)
def _names_of_module(module: str, visibility: str) -> list[tuple[str, str]]:
    """`import a.b` binds `a` where names need imports; a path, or any other language's import, binds its last part."""
    if "/" in module:
        is_for_effect = visibility == "file"
        return [] if is_for_effect else [(re.sub(r"/v\d+$|\.\w+$", "", module).rpartition("/")[2], module)]
    first = module.partition(".")[0]
    return [(first, first)] if visibility == "file" else [(last_name(module), module)]
