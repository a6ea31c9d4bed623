"""Commits as labelled queries: the subject asks, and the source lines that the commit changed answer."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.quality.clones import git
from vera.files.roles import scope_of
from vera.syntax.languages import detect_language

_HUNK = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@", re.MULTILINE)


class Change(NamedTuple):
    """Lines of a source file as it was before the commit. An insertion stands for the line above it."""

    path: str
    start: int
    end: int


class Commit(NamedTuple):
    id: str
    parent: str
    subject: str
    changes: list[Change]


def read_commits(clone: Path, *selection: str) -> Iterator[Commit]:
    """Those that `git log` selects by these arguments."""
    options = ("--patch", "--unified=0", "--no-renames", "--no-merges", "--format=%x00%H %P%x00%s%x00")
    fields = git("-C", clone, "log", *options, *selection, success=(0, 128)).split("\0")[1:]  # 128: a blob is missing
    for ids, subject, patch in zip(fields[0::3], fields[1::3], fields[2::3], strict=False):
        id, _, parent = ids.partition(" ")
        yield Commit(id, parent, subject, list(_changes(patch)))


def changes_at(clone: Path, commit: Commit, other: str) -> list[Change]:
    """Where the commit's lines are in another commit. None of them, if any differs there."""
    moved = []
    for path in dict.fromkeys(change.path for change in commit.changes):
        patch = git(
            "-C", clone, "diff", "--unified=0", "--no-renames", commit.parent, other, "--", path, success=(0, 128)
        )
        hunks = [(int(start), int(old or 1), int(new or 1)) for start, old, new in _HUNK.findall(patch)]
        for change in (change for change in commit.changes if change.path == path):
            if any(start <= change.end and change.start < start + old for start, old, _ in hunks):
                return []
            shift = sum(new - old for start, old, new in hunks if start < change.start)
            moved.append(Change(path, change.start + shift, change.end + shift))
    return moved


def _changes(patch: str) -> Iterator[Change]:
    for part in patch.split("\ndiff --git ")[1:]:
        if (old := re.search(r"^--- a/(.+?)\t?$", part, re.MULTILINE)) and is_source(old[1]):
            for hunk in _HUNK.finditer(part):
                start = max(1, int(hunk[1]))
                yield Change(old[1], start, start + max(1, int(hunk[2] or 1)) - 1)


def is_source(path: str) -> bool:
    category = detect_language(path, b"", {}).category
    return category == "code" and scope_of(path, category) == "source"
