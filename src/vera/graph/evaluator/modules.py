"""Which files an import names, judged by manifests, declared packages and paths."""

import fnmatch
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from vera.graph.evaluator.packages import DeclaredPackages
from vera.manifests.imports import Alias, Manifests, expanded, joined, normalized
from vera.records import FileEntry
from vera.store.protocols import Snapshot
from vera.syntax.languages import Language, languages

MAX_ENTRIES = 12
# Words that start a path inside the project without naming a folder.
ROOT_WORDS = frozenset({"crate", "self", "super", "package", "@", "~", "#", "$lib"})
_BUILT = re.compile(r"(?<![^/])(?:dist|build|out|lib)/(?:(?:esm?|cjs|types|src)/)?(?!.*\b(?:dist|src)/)")
_RELATIVE = re.compile(r"(\.+)([^/]*)")


class Module(NamedTuple):
    """Some files, or else a folder that holds the module somewhere. With neither, it is unknown or foreign."""

    files: tuple[FileEntry, ...] = ()
    folder: str | None = None
    is_foreign: bool = False


class Modules:
    """The importable paths of one language family. Two are equal if they answer alike."""

    def __init__(self, snapshot: Snapshot, family_name: str) -> None:
        family = {name: row for name, row in languages().items() if row.family == family_name}
        self._extensions = {extension for row in family.values() for extension in row.extensions}
        self._files: dict[str, list[FileEntry]] = defaultdict(list)  # by the path that imports them
        self._folders: dict[str, list[FileEntry]] = defaultdict(list)
        self._folders_with_index: set[str] = set()
        self._known: dict[tuple[str, str], Module] = {}
        patterns = {pattern for row in family.values() for pattern in row.manifests}
        is_manifest = re.compile("|".join(map(fnmatch.translate, patterns)) or r"(?!)").match
        manifests = []
        for file in snapshot.files():
            folder, _, name = file.path.rpartition("/")
            if is_manifest(name):
                manifests.append(file)
            if file.language not in family:
                continue
            stem = name.rpartition(".")[0].removesuffix(".d") or name
            self._files[posixpath.join(folder, stem)].append(file)
            self._folders[folder].append(file)
            if stem in family[file.language].index_files:
                self._files[folder].append(file)
                self._folders_with_index.add(folder)
        self.declared = DeclaredPackages(snapshot, family)
        self._manifests = Manifests(manifests, snapshot.file_at, snapshot.text)
        own = [file.path for files in self._folders.values() for file in files]
        self._layout = own, self._manifests.read, self.declared.of_file
        self._by_last_part: dict[str, set[str]] = defaultdict(set)
        for path in {*self._files, *self._folders}:
            while path and path not in (paths := self._by_last_part[normalized(path.rpartition("/")[2])]):
                paths.add(path)
                path = path.rpartition("/")[0]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Modules) and self._layout == other._layout

    def __hash__(self) -> int:
        return len(self._files)

    def find(self, importer: FileEntry, module: str) -> Module:
        key = (importer.folder, module)
        if key not in self._known:
            self._known[key] = self._find(*key, languages()[importer.language])
        return self._known[key]

    def inside(self, package: Module, name: str) -> Module | None:
        """A package's submodule."""
        folder = import_path(package.files[0]) if package.files else package.folder or ""
        path = posixpath.join(folder, name)
        return self._at(path) if path in self._files or path in self._folders else None

    def entries(self, folder: str) -> list[FileEntry]:
        """The files that a package's build may have made its entry: the index files nearest its top."""
        folders = (each for each in self._folders_with_index if each.startswith(f"{folder}/") or not folder)
        nearest_first = sorted(folders, key=lambda each: (each.count("/"), each))
        files = (file for each in nearest_first for file in self._files[each] if file.scope == "source")
        return list(islice(files, MAX_ENTRIES))

    def names_of(self, file: FileEntry) -> list[str]:
        """The words that an import of a file may end in: its stem or folder, or its package's name."""
        names = [import_path(file).rpartition("/")[2]]
        if _is_index(file):
            names += [
                name for name, each in self._manifests.packages.items() if file.folder in _entry_folders(each.folder)
            ]
        names += self._aliases_by_target.get(import_path(file), ())
        return [name for name in names if name]

    @cached_property
    def _aliases_by_target(self) -> dict[str, list[str]]:
        by_target = defaultdict(list)
        for name, targets in self._manifests.all_aliases():
            if "*" not in name and (module := self._first(targets)):
                by_target[import_path(module.files[0])].append(name)
            for target in map(self._without_extension, targets):
                if "*" in target and not target.endswith("/*"):  # only part of the file's name is in the import
                    for path in self._files:
                        by_target[path] += map(posixpath.basename, expanded([Alias(target, ["*"])], path))
        return by_target

    def _find(self, folder: str, module: str, language: Language) -> Module:
        if not module.startswith(".") and (aliased := self._first(self._manifests.aliased(folder, module))):
            return aliased
        written = module
        if "/" in module or language.visibility == "global":
            module = self._without_extension(module)
        if dots := _RELATIVE.fullmatch(module):
            module = "./" + "../" * (len(dots[1]) - 1) + dots[2].replace(".", "/")
        if module.startswith(("./", "../")):
            return self._at(joined(folder, module))
        parts = [part for part in re.split("/" if "/" in module else r"::|[.\\]", module) if part]
        return self._by_parts(folder, written, module, parts, language)

    def _by_parts(self, folder: str, written: str, module: str, parts: list[str], language: Language) -> Module:
        if files := self.declared.files(tuple(parts)):
            return Module(files)
        if self.declared.is_foreign(tuple(parts)) and parts[0].islower():
            return Module(is_foreign=True)
        found = self._by_manifest(folder, written, parts, language) or self._by_ending(folder, module, parts, language)
        # The members of a type, or of the class that the JVM makes of a file
        around = () if found.files else self.declared.files(tuple(parts[:-1]))
        return Module(around) if around else found

    def _by_manifest(self, folder: str, module: str, parts: list[str], language: Language) -> Module | None:
        """In a package of the project, or in one that it only depends on."""
        for count in range(len(parts), 0, -1):
            name = "/".join(parts[:count])
            dependency = self._manifests.dependency(folder, name)
            if package := self._manifests.packages.get(dependency or name):
                rest = module[len(name) + 1 :] if "/" in module else "/".join(parts[count:])
                exported = self._first(expanded(package.exports, rest))
                inside = exported or self._in_package(package.folder, parts[count:], language)
                return inside._replace(folder=package.folder) if exported else inside
            if dependency and not self._hides_dependency(folder, name):
                return Module(is_foreign=True)
        return None

    def _hides_dependency(self, folder: str, name: str) -> bool:
        return False

    def _first(self, paths: Iterable[str]) -> Module | None:
        """The first that exists. What a build writes is looked for among its sources."""
        for path in map(self._without_extension, paths):
            for each in (_BUILT.sub("src/", path), path) if "dist/" in path else (path, _BUILT.sub("src/", path)):
                if files := self._files.get(each):
                    return Module(tuple(files))
        return None

    def _without_extension(self, path: str) -> str:
        stem, _, extension = path.rpartition(".")
        return stem.removesuffix(".d") if extension in self._extensions else path

    def _by_ending(self, folder: str, module: str, parts: list[str], language: Language) -> Module:
        """Source roots are unknown, so an absolute import may name any path that ends like it. The closest wins."""
        named = [part.lstrip("@~#$") for part in parts if part not in ROOT_WORDS]
        if not named:
            return Module()
        is_rooted = named != parts
        paths = [path for path in self._ending_in(named) if is_rooted or self._may_start(path, len(named), language)]
        if paths and language.implicit_self and self._files.keys().isdisjoint(paths):
            # One package may have a folder in each of several source trees.
            return Module(tuple(file for path in paths for file in self._folders.get(path, ())))
        if paths:
            paths = [path for path in paths if path.endswith("/".join(named))] or paths  # as it is spelt, if any is
            return self._at(max(paths, key=lambda path: (path in self._files, closeness(folder, path), -len(path))))
        if is_rooted:  # such as `@scope/library`
            return Module(is_foreign="/" in module and not self._may_be_alias(named, language))
        return Module(is_foreign=language.visibility != "global" and not self._may_be_alias(parts, language))

    def _in_package(self, home: str, parts: Sequence[str], language: Language) -> Module:
        if language.visibility == "folder":
            return self._at(joined(home, "/".join(parts)))
        inside = [path for path in self._ending_in(parts) if is_within(path, home)] if parts else []
        paths = sorted(inside, key=len) or ([] if parts else _entry_folders(home))
        return Module(next((tuple(self._files[path]) for path in paths if path in self._files), ()), home)

    def _at(self, path: str) -> Module:
        files = self._files.get(path) or self._folders.get(path, [])
        if files and path not in self._files and languages()[files[0].language].visibility == "file":
            return Module(folder=path)
        return Module(tuple(files))

    def _ending_in(self, parts: Sequence[str]) -> list[str]:
        ending = normalized("/" + "/".join(parts))
        paths = self._by_last_part.get(normalized(parts[-1]), ())
        return sorted(path for path in paths if normalized(f"/{path}").endswith(ending))

    def _may_start(self, path: str, part_count: int, language: Language) -> bool:
        """A package's own `json` does not hide the library's: an absolute name starts outside every package."""
        above = "/".join(path.split("/")[:-part_count])
        if language.manifests:
            return part_count > 1 or language.visibility != "folder"
        return language.visibility != "file" or not above or above not in self._folders_with_index

    def _may_be_alias(self, parts: list[str], language: Language) -> bool:
        """Build settings can give a folder another name, so a path is foreign only if the project has none like it."""
        if language.manifests:
            if language.static_modules and not self._manifests.packages:  # the project has no name
                return True
            return (
                language.visibility == "file"
                and normalized(parts[0 if language.static_modules else -1]) in self._by_last_part
            )
        return any(self._may_start(path, 1, language) for path in self._by_last_part.get(normalized(parts[0]), ()))


def closeness(path: str, other: str) -> int:
    """How many leading folders two paths share."""
    return sum(takewhile(bool, map(str.__eq__, path.split("/"), other.split("/"))))


def is_within(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def _is_index(file: FileEntry) -> bool:
    return posixpath.splitext(posixpath.basename(file.path))[0] in languages()[file.language].index_files


def import_path(file: FileEntry) -> str:
    return file.folder if _is_index(file) else posixpath.splitext(file.path)[0]


def _entry_folders(package_folder: str) -> list[str]:
    return [joined(package_folder, "src"), package_folder]
