"""Why a path is or is not indexed, in words. This reads the working tree and needs no index."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from vera.files.rules import Rules
from vera.files.selection import MAX_FOLDER_DEPTH, Selection
from vera.files.source import MAX_DATA_BYTES, MAX_FILE_BYTES, read_bytes, to_source
from vera.files.unwanted import Exclusion, content_exclusion
from vera.records import IndexOptions
from vera.system.encoding import detect_encoding
from vera.system.platforms import real_path, spelt_as_on_disk

REASONS = {
    "gitignore": "Git ignores it. Add `!` and its path to .veraignore to index it.",
    "veraignore": "A .veraignore rule leaves it out.",
    "exclude": "An --exclude pattern leaves it out. `vera index FOLDER --reset-options` drops that folder's.",
    "default_exclude": "It is in an untracked build, dependency or virtual environment folder. "
    "Track it, or run `vera index --no-default-excludes`.",
    "internal": "It belongs to git or to Vera's own index.",
    "worktree": "It is in a linked worktree, which has its own index. Pass that folder as repo.",
    "symlink": "It is, or lies behind, a symbolic link. Links are never followed.",
    "special_file": "It is not a regular file.",
    "too_large": f"It is larger than {MAX_FILE_BYTES >> 20} MiB, or than {MAX_DATA_BYTES >> 20} MiB and no code.",
    "too_deep": f"It lies more than {MAX_FOLDER_DEPTH} folders deep. Pass a folder nearer to it as repo.",
    "lock_file": "It is a lock file.",
    "secret": "It looks like it holds secrets.",
    "binary": "It is binary.",
    "unreadable": "It cannot be read. Check its permissions.",
    "undecodable_name": "Its name is not valid UTF-8. Rename it to have it indexed.",
}


class Explanation(NamedTuple):
    path: str
    decision: str  # "indexed", "excluded", "missing", "directory" or "outside_root"
    reason: str
    details: str
    source: str | None = None
    line: int | None = None
    pattern: str | None = None
    encoding: str | None = None


def relative_path(root: Path, given: str) -> str | None:
    """A path as the user typed it, from the root and with forward slashes; None if it leads outside."""
    literal = os.path.lexists(root / given)
    absolute = Path(os.path.normpath(root / (given if literal else given.replace("\\", "/"))))
    # The root may be reached through a link, but links below it stay as they are.
    spelling = next((each for each in reversed((absolute, *absolute.parents)) if _is_same(each, root)), None)
    return None if spelling is None else "/".join(absolute.relative_to(spelling).parts)


def explain(root: Path, given: str, options: IndexOptions, excluded_elsewhere: Sequence[Rules] = ()) -> Explanation:
    path = relative_path(root, given)
    if path is None:
        return Explanation(given, "outside_root", "outside_root", f"It is outside {root}. Pass its repository as repo.")
    selection = Selection(root, options, excluded_elsewhere)
    if path not in selection.stamps:
        path = "/".join(spelt_as_on_disk(root, Path(path).parts).relative_to(root).parts)
    decision = selection.decide(path)
    if isinstance(decision, Exclusion) and decision.reason == "symlink":
        return Explanation(path, "excluded", "symlink", REASONS["symlink"])
    if not os.path.lexists(root / path):
        return Explanation(path, "missing", "missing", f"There is no such file in {root}.")
    if (root / path).is_dir():
        return _explain_folder(selection, path)
    if isinstance(decision, Exclusion):
        return _explain_exclusion(selection, path, decision, "excluded")
    try:
        data, _ = read_bytes(root, path)
    except OSError:
        return Explanation(path, "excluded", "unreadable", REASONS["unreadable"])
    encoding = detect_encoding(data)
    if exclusion := content_exclusion(to_source(data, encoding)):
        return _explain_exclusion(selection, path, exclusion, "excluded")
    details = f"No rule leaves it out. It is read as {encoding}."
    return Explanation(path, "indexed", "included", details, encoding=encoding)


def _explain_folder(selection: Selection, path: str) -> Explanation:
    count = sum(each.startswith(f"{path}/") for each in selection.stamps) if path else len(selection.stamps)
    inside = selection.decide(f"{path}/*")
    if not count and path and isinstance(inside, Exclusion):
        if inside.reason != "missing":
            return _explain_exclusion(selection, path, inside, "directory")
        if selection.git_rule(path):
            return _explain_exclusion(selection, path, Exclusion("gitignore"), "directory")
    return Explanation(path or ".", "directory", "directory", f"Files selected in it: {count:,}.")


def _explain_exclusion(selection: Selection, path: str, exclusion: Exclusion, decision: str) -> Explanation:
    reason, rule = exclusion
    if reason in ("gitignore", "default_exclude") and (git_rule := selection.git_rule(path)):
        reason, rule = "gitignore", git_rule
    if rule is None:
        return Explanation(path, decision, reason, REASONS[reason])
    place = f"{rule.source}:{rule.line}" if reason.endswith("ignore") else rule.source
    details = f"Matches `{rule.pattern}` ({place}). {REASONS[reason]}"
    return Explanation(path, decision, reason, details, rule.source, rule.line or None, rule.pattern)


def _is_same(folder: Path, root: Path) -> bool:
    return folder == root or (os.path.isdir(folder) and real_path(folder) == root)
