"""Commits, with every file under the name that it has today."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

# A larger commit is a reformatting or an import, and says nothing about which files belong together.
MAX_COMMIT_FILES = 40


class Commit(NamedTuple):
    subject: str
    paths: Sequence[str]  # that it added or modified
    renames: Mapping[str, str]  # from the old path to the new


class History:
    """`commits` are newest first, so a position among them is an age."""

    def __init__(self, commits: Iterable[Commit] = (), *, is_shallow: bool = False) -> None:
        self.is_shallow = is_shallow
        self.commits: list[Commit] = []
        self._ages: dict[str, list[int]] = defaultdict(list)
        today: dict[str, str] = {}
        for age, commit in enumerate(commits):
            paths = [today.get(path, path) for path in commit.paths] if len(commit.paths) <= MAX_COMMIT_FILES else []
            self.commits.append(commit if paths == commit.paths else commit._replace(paths=paths))
            for path in paths:
                self._ages[path].append(age)
            for old, new in commit.renames.items():
                today[old] = today.get(new, new)

    def ages(self, path: str) -> Sequence[int]:
        """Of the commits that changed a file, newest first."""
        return self._ages.get(path, ())
