"""What a project's manifests say about the names that imports use."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from vera.manifests.data import manifest_data
from vera.records import FileEntry

MAX_EXTENDED_CONFIGS = 10
_GO_MODULE = re.compile(r'(?m)^module\s+"?([^\s"]+)')
_PUB_NAME = re.compile(r"(?m)^name:\W*(\w+)")
_LOCAL_DEPENDENCY = re.compile(r"(?:file|link|portal):(?P<folder>.+)|workspace:(?P<name>@?[a-z][^@]*)@.*")
_ENTRY_KEYS = ("source", "types", "module", "main")


class Alias(NamedTuple):
    """A pattern of imports, which may hold one `*`, and the paths that it stands for."""

    pattern: str
    targets: Sequence[str]


class Package(NamedTuple):
    folder: str
    exports: Sequence[Alias] = ()  # by what follows the package's name


class Manifests:
    def __init__(
        self, files: Sequence[FileEntry], file_at: Callable[[str], FileEntry | None], text: Callable[[FileEntry], bytes]
    ) -> None:
        self.packages: dict[str, Package] = {}
        self.read = list(files)  # with the configs that they extend
        self._file_at, self._text = file_at, text
        # Each of these holds for the files in a folder and below it.
        self._aliases: dict[str, list[Alias]] = defaultdict(list)
        self._dependencies: dict[str, dict[str, str]] = defaultdict(dict)  # with the package that each names
        readers = {"package.json": self._read_npm, "Cargo.toml": self._read_cargo, "go.mod": self._read_go}
        readers["pubspec.yaml"] = self._read_pub
        for file in files:
            if reader := readers.get(posixpath.basename(file.path)):
                reader(file)
        # A config may extend a package's. The plain `tsconfig.json` comes before `tsconfig.app.json`.
        for file in sorted(files, key=lambda file: len(file.path)):
            if file.path.endswith((".json", ".jsonc")) and posixpath.basename(file.path) not in readers:
                self._read_config(file)
        del self._file_at, self._text  # they hold a snapshot, which this outlives

    def aliased(self, folder: str, module: str) -> Iterator[str]:
        """The paths that an import in a folder may stand for, the likeliest first."""
        for each in folder_and_above(folder):
            yield from expanded(self._aliases.get(each, ()), module)

    def add_alias(self, folder: str, name: str, path: str) -> None:
        """One that names a file or starts a path, as a bundler's does."""
        target = joined(folder, path.lstrip("/"))
        self._aliases[folder] += [Alias(name, [target]), Alias(f"{name}/*", [f"{target}/*"])]

    def all_aliases(self) -> Iterator[Alias]:
        """A package's own entry goes by the package's name."""
        yield from chain(*self._aliases.values())
        for name, package in self.packages.items():
            yield from (Alias(each.pattern or name, each.targets) for each in package.exports)

    def dependency(self, folder: str, name: str) -> str | None:
        """The package that a name stands for in a folder, if a manifest lists it."""
        listed = (self._dependencies.get(each, {}).get(name) for each in folder_and_above(folder))
        named = [each for each in listed if each]
        return next((each for each in named if each != name), name) if named else None

    def _read_npm(self, file: FileEntry) -> None:
        manifest, folder = self._data(file), file.folder
        exports = manifest.get("exports")
        by_path = exports if any(key.startswith(".") for key in _table(exports)) else {".": exports}
        aliases = [Alias(key.lstrip("./"), _paths(folder, value)) for key, value in _table(by_path).items()]
        aliases.append(Alias("", _paths(folder, [manifest.get(key) for key in _ENTRY_KEYS])))
        if isinstance(name := manifest.get("name"), str):
            self.packages[name] = Package(folder, aliases)
        self._add_aliases(folder, folder, manifest.get("imports"))
        for section in ("dependencies", "devDependencies", "peerDependencies"):
            for name, version in _table(manifest.get(section)).items():
                local = _LOCAL_DEPENDENCY.fullmatch(str(version))
                self._dependencies[folder][name] = (local and local["name"]) or name
                if local and local["folder"]:
                    self.packages.setdefault(name, Package(joined(folder, local["folder"])))

    def _read_config(self, file: FileEntry) -> None:
        """A `tsconfig.json`, a `jsconfig.json` or a `deno.json`."""
        configs = self._with_extended(file)
        options = [(each.folder, _table(config.get("compilerOptions"))) for each, config in configs]
        bases = [path for folder, each in options for path in _paths(folder, each.get("baseUrl"), file.folder)][:1]
        for folder, each in [pair for pair in options if "paths" in pair[1]][:1]:
            self._add_aliases(file.folder, bases[0] if bases else folder, each["paths"])
        self._aliases[file.folder] += [Alias("*", [posixpath.join(base, "*")]) for base in bases]
        self._add_aliases(file.folder, file.folder, configs[0][1].get("imports"))

    def _with_extended(self, file: FileEntry) -> list[tuple[FileEntry, dict[str, Any]]]:
        """A config, then those that it overrides."""
        configs: list[tuple[FileEntry, dict[str, Any]]] = []
        pending = [file]
        while pending and len(configs) < MAX_EXTENDED_CONFIGS:
            configs.append((file := pending.pop(), self._data(file)))
            self.read.append(file)
            for name in _strings(configs[-1][1].get("extends")):
                package, rest = split_package(name)
                is_shared = package in self.packages
                path = joined(self.packages[package].folder, rest) if is_shared else joined(file.folder, name)
                found = map(self._file_at, (path, f"{path}.json", f"{path}/tsconfig.json"))
                pending += [each for each in found if each][:1]
        return configs

    def _add_aliases(self, scope: str, base: str, table: Any) -> None:
        """In an import map, a key that ends in `/` is a prefix."""
        for key, value in _table(table).items():
            targets = _paths(base, value, scope)
            alias = Alias(f"{key}*", [f"{each}/*" for each in targets]) if key.endswith("/") else Alias(key, targets)
            self._aliases[scope].append(alias)

    def _read_cargo(self, file: FileEntry) -> None:
        manifest = self._data(file)
        library = _table(manifest.get("lib"))
        crate = Package(file.folder, [Alias("", _paths(file.folder, library.get("path")))])
        for name in _strings([_table(manifest.get("package")).get("name"), library.get("name")]):
            self.packages[name.replace("-", "_")] = crate
        for table in (manifest, _table(manifest.get("workspace"))):
            for section in ("dependencies", "dev-dependencies", "build-dependencies"):
                for name, details in _table(table.get(section)).items():
                    package = str(_table(details).get("package", name))
                    self._dependencies[file.folder][name.replace("-", "_")] = package.replace("-", "_")

    def _read_go(self, file: FileEntry) -> None:
        if found := _GO_MODULE.search(self._text(file).decode()):
            self.packages[found[1]] = Package(file.folder)

    def _read_pub(self, file: FileEntry) -> None:
        if found := _PUB_NAME.search(self._text(file).decode()):
            self.packages[f"package:{found[1]}"] = Package(file.folder, [Alias("*", [joined(file.folder, "lib/*")])])

    def _data(self, file: FileEntry) -> dict[str, Any]:
        return manifest_data(file.path, self._text(file))


def expanded(aliases: Sequence[Alias], module: str) -> Iterator[str]:
    """An exact pattern comes first, then the one with the longest prefix."""
    for pattern, targets in sorted(aliases, key=lambda alias: ("*" in alias.pattern, -alias.pattern.find("*"))):
        prefix, star, suffix = pattern.partition("*")
        if module == pattern or (star and module.startswith(prefix) and module[len(prefix) :].endswith(suffix)):
            yield from (target.replace("*", module[len(prefix) : len(module) - len(suffix)]) for target in targets)


def split_package(module: str) -> tuple[str, str]:
    """`@scope/name/rest` as `@scope/name` and `rest`."""
    parts = module.split("/")
    count = 2 if module.startswith("@") else 1
    return "/".join(parts[:count]), "/".join(parts[count:])


def folder_and_above(folder: str) -> Iterator[str]:
    while folder:
        yield folder
        folder = folder.rpartition("/")[0]
    yield ""


def joined(folder: str, path: str) -> str:
    whole = posixpath.normpath(posixpath.join(folder, path))
    return "" if whole == "." else whole


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: Any) -> list[str]:
    """Those at any depth of lists and conditions."""
    found, pending = [], [value]
    while pending:
        if isinstance(each := pending.pop(), str):
            found.append(each)
        elif isinstance(each, dict | list):
            pending += reversed(each.values() if isinstance(each, dict) else each)
    return found


def _paths(folder: str, value: Any, config_folder: str = "") -> list[str]:
    return [
        joined(config_folder if each.startswith("${configDir}") else folder, each.replace("${configDir}", "."))
        for each in _strings(value)
    ]


def normalized(name: str) -> str:
    """A package or a path may be imported in another letter case, and with `_` for `-`."""
    return name.lower().replace("-", "_")
