"""From the folder that a caller names, or leaves unsaid, to a repository's root."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path

from vera.errors import VeraError
from vera.system import platforms
from vera.workspace.access import SUBFOLDERS, Access

_ASK_FOR_REPO = "Pass repo (--repo DIR) with the project's folder."
_URI = re.compile(r"[a-z][a-z\d+.-]+:(?://[^/]*)?(?:/(?=\w(?::|%3A)))?(?P<path>.*)", re.IGNORECASE)
_SHARE = re.compile(r"file://(?!localhost/)([^/:]+)/", re.IGNORECASE)


class Roots:
    def __init__(
        self,
        working_folder: Path,
        home: Path,
        served: Sequence[str] = (),
        *,
        project: str = "",
        restrict: bool = False,
        allowed: Collection[str] = (SUBFOLDERS,),
    ) -> None:
        """`served` are the folders given to the server, and `project` is the one its client was started in.

        With `restrict`, only the served folders and what is `allowed` can be searched.
        """
        self._working_folder = working_folder
        self._home = platforms.real_path(home)
        folders = [_readable(self._absolute(each, working_folder), each) for each in served if not _is_unexpanded(each)]
        if restrict and not folders:
            raise VeraError("--restrict needs the folders to serve.", "Add --repo DIR.")
        self.access = Access(folders, allowed if restrict else None)
        self._stated = [*folders, *self._usable([project])]
        self._remote: list[str] = []
        self._used: dict[Path, None] = {}

    @property
    def wants_client_roots(self) -> bool:
        return not self._stated

    def with_client_roots(self, uris: Sequence[str]) -> "Roots":
        """Clients send URIs of this or another machine, bare paths, and variables that they failed to expand."""
        roots = copy(self)
        roots._stated = [*self._stated, *self._usable(path for uri in uris for path in local_paths(uri))]
        roots._remote = [uri for uri in uris if "://" in uri and not uri.lower().startswith("file:")]
        return roots

    def with_default(self, root: Path) -> "Roots":
        roots = copy(self)
        roots._stated = [root, *self._stated]
        return roots

    def resolve(self, given: str) -> Path:
        root = self._named(given) if given and not _is_unexpanded(given) else self.default()
        root = platforms.real_path(root)
        self.access.check(root)  # first, so that no other error tells what exists
        if root == self._home:
            raise VeraError(f"{root} is the home folder, not a project.", _ASK_FOR_REPO)
        if root == root.parent:
            raise VeraError(f"{root} is the top of the file system, not a project.", _ASK_FOR_REPO)
        if owner := self._internal_to(_readable(root, given or str(root))):
            raise VeraError(f"{root} holds {owner}'s own files, not a project.", _ASK_FOR_REPO)
        self._used[root] = None
        return root

    def default(self) -> Path:
        if self._stated:
            return self._stated[0]
        if self._remote:
            raise VeraError(f"The client's folder {self._remote[0]} is not on this machine.", _ASK_FOR_REPO)
        start = platforms.real_path(self._working_folder)
        for folder in self._folders_up_from(start):
            if os.path.exists(folder / ".git") or os.path.isdir(folder / ".vera"):
                return folder
        return start

    def split(self, path: str) -> tuple[str, str]:
        """A path that starts with a known repository's name, as that repository and the rest."""
        name, _, rest = path.partition("/")
        with suppress(VeraError):
            if name and not os.path.lexists(self.default() / name) and self._named(name).name == name:
                return str(self.resolve(name)), rest
        return "", path

    def _named(self, given: str) -> Path:
        known = filter(self.access.permits, dict.fromkeys([*self._stated, *self._used]))
        named = [root for root in known if root.name == given]
        if len(named) > 1:
            listed = ", ".join(map(str, named))
            raise VeraError(f"Several repositories are named {given!r}: {listed}.", "Pass the whole path.")
        if named:
            return named[0]
        here = self._absolute(given, self._working_folder)
        if os.path.isabs(given) or (os.path.exists(here) and self.access.permits(here)):
            return here
        base = self.default()
        return base if given == base.name and not os.path.isdir(base / given) else self._absolute(given, base)

    def _absolute(self, given: str, base: Path) -> Path:
        return platforms.real_path(base / re.sub(r"^~(?=$|[/\\])", lambda _: str(self._home), given))

    def _usable(self, paths: Iterable[str]) -> list[Path]:
        folders = (platforms.real_path(path) for path in paths if os.path.isdir(path))
        return [folder for folder in folders if folder not in (self._home, folder.parent)]

    def _folders_up_from(self, start: Path) -> list[Path]:
        """Without the home folder: dotfiles kept in git make no project."""
        return [folder for folder in (start, *start.parents) if folder not in (self._home, folder.parent)]

    def _internal_to(self, root: Path) -> str:
        """The program whose storage the folder is part of, if any. A checkout that is kept in there is not."""
        for folder in self._folders_up_from(root):
            if os.path.exists(folder / ".git"):
                break
            if folder.name.lower() == ".vera":
                return "Vera"
            if all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs")):
                return "git"
        return ""


def short_names(roots: Sequence[Path]) -> list[str]:
    """Folder names, with the parent's in front where two are the same, and a number if that is not enough."""
    names = [root.name for root in roots]
    names = [f"{root.parent.name}-{root.name}" if names.count(root.name) > 1 else root.name for root in roots]
    return [f"{name}-{place + 1}" if names.count(name) > 1 else name for place, name in enumerate(names)]


def _readable(folder: Path, given: str) -> Path:
    if not os.path.isdir(folder):
        problem = f"{given!r} is a file." if os.path.exists(folder) else f"There is no folder {given!r}."
        raise VeraError(problem, "Give the path of a repository's folder.")
    if not os.access(folder, os.R_OK | os.X_OK):
        raise VeraError(f"{given!r} cannot be read.", "Check its permissions.")
    return folder


def local_paths(uri: str) -> list[str]:
    """What a client's root may mean here. On Windows, a file URI's host is a network share."""
    from urllib.parse import unquote

    parts = _URI.fullmatch(uri)
    path = parts["path"] if parts else uri
    if platforms.SYSTEM == "win32" and (share := _SHARE.match(uri)):
        path = f"//{share[1]}{path}"
    return [path, unquote(path)]


def _is_unexpanded(given: str) -> bool:
    return given.startswith("${") and not os.path.exists(given)
