"""Finds and reads the ignore files that bear on a folder. One that cannot be obeyed refuses the call."""

import os
from collections.abc import Iterable
from pathlib import Path

from vera.errors import VeraError
from vera.files.git import Git
from vera.files.rules import RuleFile, Rules, VeraRules
from vera.files.source import read_bytes, to_source
from vera.system.encoding import detect_encoding

VERA_IGNORE = ".veraignore"


def folders_above(root: Path) -> list[Path]:
    """Those whose exclusions reach down to a root, outermost first.

    A checkout may well exclude the folder of its own linked worktrees, which says nothing about their files.
    """
    git, above = Git.around(root), list(reversed(root.parents))[1:]
    if git.top and (main := Git(git.top, git.top).main_checkout()) and git.top.is_relative_to(main):
        return [each for each in above if each.is_relative_to(git.top)]
    return above


def vera_rules(root: Path, folders: Iterable[str]) -> VeraRules:
    """From above the root, from the root and from these folders in it, even where git ignores the file itself."""
    inner = [root / folder for folder in sorted(folders, key=len) if os.path.lexists(f"{root}/{folder}/{VERA_IGNORE}")]
    outer = [folder for folder in (*folders_above(root), root) if os.path.lexists(folder / VERA_IGNORE)]
    paths = [folder / VERA_IGNORE for folder in (*outer, *inner) if os.path.realpath(folder) == str(folder)]
    top = Git.around(root).top or root
    return VeraRules(root, [_rule_file(root, path, _content(path, top)) for path in paths])


def committed_vera_rules(git: Git, commit: str, folders: Iterable[str]) -> VeraRules:
    """As they were at a commit. Raises `GitFailed`."""
    assert git.top
    above = [each for each in reversed(git.folder.parents) if each.is_relative_to(git.top)]
    places = [*above, git.folder, *(git.folder / folder for folder in sorted(folders, key=len))]
    names = [(place / VERA_IGNORE).relative_to(git.top).as_posix() for place in places]
    held = Git(git.top, git.top).contents(commit, names)
    return VeraRules(git.folder, [_rule_file(git.folder, git.top / name, held[name]) for name in names if name in held])


def recoded_git_rules(root: Path, top: Path, nested: Iterable[str]) -> Rules:
    """All of git's ignore files if it misreads one. It takes their bytes as they are, but for a UTF-8 mark and CRLF."""
    outer = [folder / ".gitignore" for folder in (*reversed(root.parents), root) if folder.is_relative_to(top)]
    paths = [*outer, *(root / path for path in sorted(nested, key=len))]
    held = {path: _content(path, top) for path in paths if os.path.isfile(path) and os.path.realpath(path) == str(path)}
    is_misread = any(
        data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n") != _text(data) for data in held.values()
    )
    return Rules(root, [_rule_file(root, path, data) for path, data in held.items() if is_misread])


def _content(path: Path, top: Path) -> bytes:
    """A link is followed within the repository only, since a stranger's could lead to any file."""
    target = Path(os.path.realpath(path))
    if not (target.is_relative_to(top) or target.is_relative_to(path.parent)):
        raise VeraError(f"{path} is a link that leads out of the repository.", "Put a copy of its target there.")
    try:
        return read_bytes(target.parent, target.name)[0]
    except OSError as error:
        problem = f"Cannot read {path} ({error.strerror or error}), so what it excludes is unknown."
        raise VeraError(problem, "Make it a readable file, or delete it.") from None


def _rule_file(root: Path, path: Path, data: bytes) -> RuleFile:
    return RuleFile(Path(os.path.relpath(path, root)).as_posix(), path.parent, _text(data).decode().split("\n"))


def _text(data: bytes) -> bytes:
    return to_source(data, detect_encoding(data))
