"""Reads the commits that a repository's cache lacks. A commit never changes, so the cache is keyed by its id."""

import json
import logging
import os
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from posixpath import basename

from vera.deadline import Deadline
from vera.files.git import Git
from vera.history.commits import Commit, History

log = logging.getLogger(__name__)

MAX_COMMITS = 10_000
MAX_SUBJECT_CHARS = 200
MAX_OPEN_HISTORIES = 4
COMMITS_PER_READ = 500  # their ids must fit a Windows command line
# Only exact renames, which git finds without reading a file. A partial clone has none to read.
_CHANGES = ("--no-walk=unsorted", "--name-status", "-z", "--relative", "-M100%", "--format=%x00%x00%H %s")


def read_history(root: Path, index_folder: Path, deadline: Deadline, commit: str = "") -> History:
    """The latest commits that lead to a commit (default: HEAD), without merges. Empty outside git."""
    return _reader(root, index_folder).read(commit, deadline)


@lru_cache(MAX_OPEN_HISTORIES)
def _reader(root: Path, index_folder: Path) -> "_Reader":
    return _Reader(root, index_folder)


class _Reader:
    def __init__(self, root: Path, index_folder: Path) -> None:
        self._root = root
        self._cache_file = index_folder / "history-1.json"
        self._guard = threading.Lock()
        self._known: dict[str, Commit] = {}
        self._state = ("", "")
        self._history = History()

    def read(self, commit: str, deadline: Deadline) -> History:
        git = Git.around(self._root)
        state = head, cut_off = commit or git.head(), git.shallow_commits()
        with self._guard:
            if state != self._state:
                self._history = History(self._commits(git, head, deadline) if head else (), is_shallow=bool(cut_off))
                self._state = ("", "") if deadline.ran_out else state
            return self._history

    def _commits(self, git: Git, head: str, deadline: Deadline) -> list[Commit]:
        # A first commit adds everything at once, as the oldest one of a shallow clone seems to.
        ids = git.log("--format=%H", "--min-parents=1", "--max-parents=1", f"-n{MAX_COMMITS}", head, "--").split()
        known = self._known = self._known or self._load()
        if unread := [id for id in ids if id not in known]:
            log.debug("Reading %d of %d commits from git", len(unread), len(ids))
            try:
                for start in deadline.in_time(range(0, len(unread), COMMITS_PER_READ)):
                    known.update(_parsed(git.log(*_CHANGES, *unread[start : start + COMMITS_PER_READ], "--")))
            finally:
                if len(known) > 2 * MAX_COMMITS:  # until then, other branches' commits are worth keeping
                    known = self._known = {id: known[id] for id in ids if id in known}
                self._save()
        return [known[id] for id in ids if id in known]

    def _load(self) -> dict[str, Commit]:
        try:
            stored = json.loads(self._cache_file.read_bytes())
            return {id: Commit(str(row[0]), list(row[1]), dict(row[2])) for id, row in stored.items()}
        except (OSError, ValueError, TypeError, LookupError, AttributeError):
            return {}

    def _save(self) -> None:
        staged = self._cache_file.with_suffix(f".{os.urandom(4).hex()}")
        with suppress(OSError):  # without the cache, the next process reads from git again
            try:
                staged.write_text(json.dumps(self._known, separators=(",", ":")), encoding="ascii")
                staged.replace(self._cache_file)
            finally:
                staged.unlink(missing_ok=True)


def _parsed(output: str) -> Iterator[tuple[str, Commit]]:
    for record in filter(None, (each.strip("\0") for each in output.split("\0\0"))):
        header, *fields = record.split("\0")
        id, _, subject = header.partition(" ")
        by_status: dict[str, list[str]] = {"A": [], "D": [], "M": []}
        renames = {}
        remaining = iter(fields)
        for field in remaining:
            status, path = field.strip()[:1], next(remaining, "")
            if status == "R":
                renames[path] = next(remaining, "")
            else:
                by_status.get(status, by_status["M"]).append(path)
        renames |= _moved(by_status["D"], by_status["A"])
        yield id, Commit(subject[:MAX_SUBJECT_CHARS], by_status["M"] + by_status["A"], renames)


def _moved(deleted: list[str], added: list[str]) -> dict[str, str]:
    """A file that was edited as it moved is known by its name."""
    counts = Counter(map(basename, [*deleted, *added]))
    by_name = {basename(path): path for path in added if counts[basename(path)] == 2}
    return {path: by_name[basename(path)] for path in deleted if basename(path) in by_name}
