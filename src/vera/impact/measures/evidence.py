"""Named measures and reasons, for each file that may belong with a change."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from vera.deadline import Deadline
from vera.files.source import split_lines
from vera.impact.records import Change, ChangedFile
from vera.records import FileEntry
from vera.store.protocols import Snapshot


class Reason(NamedTuple):
    text: str
    quote: bytes = b""  # the index only says that the file may hold this, so it is checked before it is shown
    is_guess: bool = False


class Evidence:
    def __init__(self, snapshot: Snapshot, change: Change, deadline: Deadline) -> None:
        self.snapshot = snapshot
        self.deadline = deadline
        self.changed = [each for each in change.files if not each.is_cosmetic]
        self.measures: dict[str, dict[str, float]] = defaultdict(dict)  # by path, then by name
        self.reasons: dict[str, dict[str, Reason]] = defaultdict(dict)  # by path, then by topic
        self.files = {file.path: file for file in snapshot.files() if file.scope != "runtime"}

    def consider(self, path: str) -> None:
        if path in self.files:
            self.measures.setdefault(path, {})

    def at_least(self, path: str, name: str, value: float) -> None:
        if path in self.files:
            measures = self.measures[path]
            measures[name] = max(value, measures.get(name, value))

    def add(self, path: str, name: str, value: float) -> None:
        if path in self.files:
            measures = self.measures[path]
            measures[name] = measures.get(name, 0.0) + value

    def explain(self, path: str, topic: str, text: str, quote: bytes = b"", *, is_guess: bool = False) -> None:
        """A topic keeps its first reason."""
        self.reasons[path].setdefault(topic, Reason(text, quote, is_guess))

    def candidates(self) -> Iterator[FileEntry]:
        return self.deadline.checked([self.files[path] for path in self.measures])

    @cached_property
    def edited_lines(self) -> list[tuple[ChangedFile, list[bytes], list[bytes]]]:
        """Each changed file with the lines that it gained, and those that it lost."""
        found = []
        for file in self.changed:
            new = split_lines(self.snapshot.text(file.entry)) if file.entry else []
            old, comparison = split_lines(file.old_text), file.comparison
            gained, lost = [new[n - 1] for n in comparison.added_lines], [old[n - 1] for n in comparison.removed_lines]
            found.append((file, gained, lost))
        return found
