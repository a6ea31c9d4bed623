"""From what a caller names, or leaves unsaid, to a repository's root."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from vera.errors import VeraError


class Roots:
    def __init__(
        self,
        working_folder: Path,
        home: Path,
        served: Sequence[str] = (),
        *,
        project: str = "",
        restrict: bool = False,
    ) -> None:
        """`served` are the folders given to the server, and `project` is the one its client was started in."""
        self._working_folder = working_folder
        self._home = Path(os.path.realpath(home))
        self._restrict = restrict
        self._served = [self._existing(each, working_folder) for each in served if not _is_unexpanded(each)]
        self._project = self._usable([project])
        self._client: list[Path] = []
        self._used: dict[Path, None] = {}
        if restrict and not self._served:
            raise VeraError("--restrict needs the folders to serve.", "Add --repo DIR.")

    @property
    def wants_client_roots(self) -> bool:
        return not self._served and not self._project

    def set_client_roots(self, uris: Iterable[str]) -> None:
        """Clients send file URIs, bare paths, and sometimes a variable that they failed to expand."""
        from urllib.parse import unquote

        paths = (re.sub(r"^file:(?://[^/]*)?(?:/(?=\w(?::|%3A)))?", "", uri, flags=re.IGNORECASE) for uri in uris)
        self._client = self._usable(path if os.path.isdir(path) else unquote(path) for path in paths)

    def resolve(self, given: str) -> Path:
        root = self._named(given) if given and not _is_unexpanded(given) else self.default()
        if root in (self._home, root.parent):
            problem = (
                f"{root} is the {'home folder' if root == self._home else 'top of the file system'}, not a project."
            )
            raise VeraError(problem, "Pass repo (--repo DIR) with the project's folder.")
        self._used[root] = None
        return root

    def split(self, path: str) -> tuple[str, str]:
        """A path that starts with a known repository's name, as that repository and the rest."""
        name, _, rest = path.partition("/")
        with suppress(VeraError):
            root = self.default()
            if name and not os.path.exists(root / name) and (named := self._named(name)).name == name:
                return str(named), rest
        return "", path

    def default(self) -> Path:
        if stated := [*self._served, *self._project, *self._client]:
            return stated[0]
        start = Path(os.path.realpath(self._working_folder))
        for folder in (start, *start.parents):
            is_project = folder not in (self._home, folder.parent)  # dotfiles kept in git make no project
            if is_project and (os.path.exists(folder / ".git") or os.path.isdir(folder / ".vera")):
                return folder
        return start

    def _named(self, given: str) -> Path:
        known = dict.fromkeys([*self._served, *self._project, *self._client, *self._used])
        named = [root for root in known if root.name == given]
        if len(named) > 1:
            raise VeraError(f"Several repositories are named {given!r}: {_listed(named)}.", "Pass the whole path.")
        if named:
            return named[0]
        is_here = os.path.exists(self._working_folder / given) and not self._restrict
        base = self._working_folder if is_here else self.default()
        if self._restrict and not any(map(self._absolute(given, base).is_relative_to, self._served)):
            raise VeraError(f"This server does not serve {given!r}.", f"Use one of: {_listed(self._served)}.")
        if given == base.name and not os.path.isdir(base / given):
            return base
        return self._existing(given, base)

    def _existing(self, given: str, base: Path) -> Path:
        folder = self._absolute(given, base)
        if not os.path.isdir(folder):
            problem = f"{given!r} is a file." if os.path.exists(folder) else f"There is no folder {given!r}."
            raise VeraError(problem, "Give the path of a repository's folder.")
        if not os.access(folder, os.R_OK | os.X_OK):
            raise VeraError(f"{given!r} cannot be read.", "Check its permissions.")
        return folder

    def _absolute(self, given: str, base: Path) -> Path:
        return Path(os.path.realpath(base / re.sub(r"^~(?=$|[/\\])", lambda _: str(self._home), given)))

    def _usable(self, paths: Iterable[str]) -> list[Path]:
        folders = (Path(os.path.realpath(path)) for path in paths if os.path.isdir(path))
        return [folder for folder in folders if folder not in (self._home, folder.parent)]


def short_names(roots: Sequence[Path]) -> list[str]:
    """Folder names, with the parent's in front where two are the same, and a number if that is not enough."""
    names = [root.name for root in roots]
    names = [f"{root.parent.name}-{root.name}" if names.count(root.name) > 1 else root.name for root in roots]
    return [f"{name}-{place + 1}" if names.count(name) > 1 else name for place, name in enumerate(names)]


def _is_unexpanded(given: str) -> bool:
    return given.startswith("${") and not os.path.exists(given)


def _listed(roots: Iterable[Path]) -> str:
    return ", ".join(map(str, roots))
