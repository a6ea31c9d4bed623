"""All that is installed for a repository, in every ecosystem and for every project in it."""

import logging
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cached_property
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from vera.deadline import Deadline
from vera.files.git import Git, GitFailed
from vera.files.selection import BUILD_FOLDERS
from vera.workspace.dependencies import bundler, cargo, composer, go, node, python
from vera.workspace.dependencies.package import Package

log = logging.getLogger(__name__)

Lister = Callable[[Path], Iterable[Package]]


class Ecosystem(NamedTuple):
    name: str
    family: str  # of the languages that import from it
    manifests: tuple[str, ...]  # the files that mark a project
    installed: Lister
    install_command: str
    default: Lister = lambda _: ()  # takes the place of `installed` where that finds nothing in any project
    indirect: Lister = lambda _: ()  # slower to list, so it is asked only for a name that the others lack


ECOSYSTEMS = (
    Ecosystem("python", "python", python.MANIFESTS, python.installed, "pip install", default=python.default),
    Ecosystem("node", "javascript", node.MANIFESTS, node.installed, "npm install", indirect=node.indirect),
    Ecosystem("go", "go", go.MANIFESTS, go.installed, "go mod download"),
    Ecosystem("cargo", "rust", cargo.MANIFESTS, cargo.installed, "cargo fetch"),
    Ecosystem("bundler", "ruby", bundler.MANIFESTS, bundler.installed, "bundle install"),
    Ecosystem("composer", "php", composer.MANIFESTS, composer.installed, "composer install"),
)


class Found(NamedTuple):
    ecosystem: Ecosystem
    package: Package
    nearness: int  # of its project to the root: lower is nearer


class Installed:
    def __init__(self, root: Path, deadline: Deadline, ecosystems: Iterable[Ecosystem] = ECOSYSTEMS) -> None:
        self._root, self._deadline, self._ecosystems = root, deadline, list(ecosystems)
        self._git = Git.around(root)
        self.top = self._git.top or root

    def named(self, name: str, version: str = "", *, exact: bool = False) -> list[Found]:
        """The nearest to the root first. A name that no package has is tried as one that code imports or says."""

        def among(listing: list[Found], name_of: Callable[[Package], str] = attrgetter("name")) -> list[Found]:
            fitting = [each for each in listing if _spelling(name_of(each.package)) == _spelling(name)]
            return _at_version(fitting, version)

        if (found := among(self._direct)) or exact:
            return found
        return among(self._indirect) or self.providing(name, version) or among(self._direct, _spoken_name)

    def providing(self, module: str, version: str = "") -> list[Found]:
        """The packages that an import comes from."""
        stating = self._stating(self._direct, module) or self._stating(self._indirect, module)
        return _at_version(stating, version)

    def names(self) -> set[str]:
        return {each.package.name for each in (*self._direct, *self._indirect)}

    @cached_property
    def _direct(self) -> list[Found]:
        listings = (self._list(each, each.installed) or self._list(each, each.default) for each in self._ecosystems)
        return sorted(chain(*listings), key=lambda each: each.nearness)

    @cached_property
    def _indirect(self) -> list[Found]:
        return list(chain(*(self._list(each, each.indirect) for each in self._ecosystems)))

    def _stating(self, listing: list[Found], module: str) -> list[Found]:
        """Those that state the longest start of a module as theirs."""
        parts = _module_parts(module)
        by_length: dict[int, list[Found]] = {}
        for each in self._deadline.checked(listing):
            package = each.package.in_full() if each.ecosystem.name == "python" else each.package  # for its modules
            for stated in map(_module_parts, (package.name, *package.modules)):
                if stated and stated == parts[: len(stated)]:
                    by_length.setdefault(len(stated), []).append(each)
        return by_length[max(by_length)] if by_length else []

    def _list(self, ecosystem: Ecosystem, lister: Lister) -> list[Found]:
        found: list[Found] = []
        for nearness, (project, owner) in enumerate(self._deadline.checked(self._projects)):
            try:
                if owner is ecosystem:
                    found += (Found(ecosystem, package, nearness) for package in lister(project))
            except (OSError, ValueError) as error:  # such as an unreadable folder, or a NUL in a path
                log.debug("Cannot list the %s packages of %s: %s", ecosystem.name, project, error)
        return found

    @cached_property
    def _projects(self) -> list[tuple[Path, Ecosystem]]:
        """The root and the folders above it in its repository, then those below and beyond that have a manifest."""
        outer = [(folder, each) for folder in (self._root, *self._root.parents) for each in self._ecosystems]
        projects = [(folder, ecosystem) for folder, ecosystem in outer if folder.is_relative_to(self.top)]
        patterns = [f":(glob)*/**/{name}" for ecosystem in self._ecosystems for name in ecosystem.manifests]
        unwanted = [f"--exclude={name}/" for name in (*BUILD_FOLDERS, "vendor", "site-packages")]
        manifests: list[Path] = []
        with suppress(GitFailed):
            manifests = list(map(Path, self._git.list_files("-co", "--exclude-standard", *unwanted, "--", *patterns)))
        for manifest in sorted(manifests, key=lambda path: (len(path.parts), path)):
            owners = (each for each in self._ecosystems if any(map(manifest.match, each.manifests)))
            projects += [(self._root / manifest.parent, ecosystem) for ecosystem in owners]
        projects += [(folder, each) for folder, each in outer if os.path.exists(folder / each.manifests[0])]
        return list(dict.fromkeys(projects))


def _at_version(found: list[Found], version: str) -> list[Found]:
    """Or at any, if it is empty. Each version stands once, and those that are not on this machine come last."""
    in_full = [each._replace(package=each.package.in_full()) for each in found]
    distinct: dict[tuple[str, str, str], Found] = {}
    for each in sorted(in_full, key=lambda each: each.package.folder is None):
        if version.removeprefix("v") in ("", each.package.version.removeprefix("v")):
            distinct.setdefault((each.ecosystem.name, each.package.name, each.package.version), each)
    return list(distinct.values())


def _spoken_name(package: Package) -> str:
    """`gin` stands for `github.com/gin-gonic/gin`, but `node` not for `@types/node`."""
    return package.name if package.name.startswith("@") else package.short_name


def _spelling(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())


def _module_parts(module: str) -> list[str]:
    """So that `ActiveRecord::Base` starts with `activerecord`, and `serde_json` is `serde-json`."""
    return [part for part in re.split(r"[./\\:]+", re.sub("[-_]", "", module.lower())) if part]
