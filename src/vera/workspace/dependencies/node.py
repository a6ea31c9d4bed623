"""Packages in `node_modules`, as npm, pnpm, Yarn and Bun lay them out."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vera.workspace.dependencies.package import Package, data_of, field_of, folders_in

MANIFESTS = ("package.json",)

# Where the dependencies of dependencies are: in the stores of pnpm and its like, and nested where versions differ.
_INNER_FOLDERS = (".pnpm", ".pnpm/*", ".bun/*", ".deno/*", ".store/*", "*", "@*/*")


@dataclass(frozen=True)
class _Module(Package):
    def in_full(self) -> Package:
        assert self.folder
        folder = Path(os.path.realpath(self.folder))
        version = field_of(data_of(folder / "package.json"), "version", default="")
        return Package(self.name, version, folder, is_checkout="node_modules" not in folder.parts)


def installed(project: Path) -> Iterator[Package]:
    return _packages_in(project / "node_modules")


def indirect(project: Path) -> Iterator[Package]:
    for inner in folders_in(project / "node_modules", *(f"{pattern}/node_modules" for pattern in _INNER_FOLDERS)):
        yield from _packages_in(inner)
    yield from _beside_linked(project / "node_modules")


def _beside_linked(modules: Path) -> Iterator[Package]:
    """In a store outside the project, such as pnpm's global one, a package's dependencies are links beside it."""
    folders, own = [modules], Path(os.path.realpath(modules))
    for folder in folders:
        for package in _packages_in(folder):
            real = Path(os.path.realpath(str(package.folder)))
            home = next((each for each in real.parents[:2] if each.name == "node_modules"), None)
            if home and not home.is_relative_to(own) and home not in folders:
                folders.append(home)
            if folder != modules:
                yield package


def _packages_in(modules: Path) -> Iterator[Package]:
    for folder in folders_in(modules, "[!@]*", "@*/*"):
        if os.path.isfile(folder / "package.json"):
            yield _Module(folder.relative_to(modules).as_posix(), "", folder)
