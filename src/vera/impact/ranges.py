"""A range of commits, and the layer that turns the working tree's index into its last commit's."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from vera.arguments import GitScope
from vera.errors import VeraError
from vera.files.git import Difference, Git, GitFailed
from vera.files.ignore_files import committed_vera_rules
from vera.files.selection import BY_THE_USER, Selection, folders_of
from vera.files.stamps import is_too_large
from vera.files.unwanted import name_exclusion
from vera.impact.overlay import Layer
from vera.impact.versions import Versions
from vera.store.protocols import Snapshot

# Of the files in which the working tree differs from a range's end
MAX_FILES = 5000
MAX_BYTES = 50_000_000


class Range(NamedTuple):
    start: str
    end: str  # empty for the working tree
    differences: Mapping[str, Difference]


def range_of(git: Git, scope: GitScope) -> Range:
    """As in git, a side that is left out is HEAD, and three dots start at the merge base. Empty outside git."""
    revision, from_merge_base = scope.since or scope.base, bool(scope.base)
    if not git.top:
        return Range("", "", {})
    if not (sides := re.fullmatch(r"(.*?)(\.{2,3})(.*)", revision, re.DOTALL)):
        first = git.base_commit(revision, from_merge_base=from_merge_base) if revision else git.head()
        return Range(first, "", git.changed_files(first if revision else None, from_merge_base=False))
    start, dots, end = (each or "HEAD" for each in sides.groups())
    last = git.base_commit(end, from_merge_base=False)
    first = git.base_commit(start, from_merge_base=from_merge_base or dots == "...", other=end)
    return Range(first, last, git.changed_between(first, last))


def layer_at(
    git: Git, commit: str, snapshot: Snapshot, selection: Selection, versions: Versions
) -> tuple[Layer, list[str]]:
    """With the files that git lacks, as a partial clone may.

    Both the commit's exclusions and the working tree's hold. A submodule stays as it is checked out.
    """
    differing = git.changed_files(commit, from_merge_base=False)
    try:
        tree = {each.path: each for each in git.tree(commit)}
        submodules = tuple(f"{path}/" for path, each in tree.items() if each.is_a_repository)
        nested = tuple(path for path in differing if path.endswith("/"))
        paths = {*differing, *(file.path for file in snapshot.files() if file.path.startswith(nested))}
        paths = {path for path in paths if not path.startswith(submodules)}
        rules = committed_vera_rules(git, commit, folders_of(list(paths)))
        wanted = [
            tree[path]
            for path in paths & tree.keys()
            if tree[path].is_a_file and not is_too_large(path, tree[path].size)
            if not (rules.excluding(path) or _is_excluded(path, selection))
        ]
        if len(wanted) > MAX_FILES or sum(each.size for each in wanted) > MAX_BYTES:
            limit = f"{MAX_FILES:,} files or {MAX_BYTES // 10**6} MB"
            problem = f"The range's end differs from the working tree in {len(wanted):,} files; the limit is {limit}."
            raise VeraError(problem, "Check out a commit nearer to it.")
        held = git.blobs({each.object for each in wanted})
    except GitFailed as failure:
        raise VeraError(f"git cannot read {commit[:10]}: {failure}.", "Fetch it first.") from None
    found = versions.of({each.path: held[each.object] for each in wanted if each.object in held})
    lacking = sorted(each.path for each in wanted if each.object not in held)
    return Layer(found, {path: path in tree for path in paths - found.keys()}), lacking


def _is_excluded(path: str, selection: Selection) -> bool:
    by_a_rule = selection.rule_exclusion(path)
    is_by_name = name_exclusion(path, selection.root.name) or not path.isprintable()
    return bool(is_by_name or (by_a_rule and by_a_rule.reason in BY_THE_USER))
