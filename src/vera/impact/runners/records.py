"""What is asked of the runners, and what they answer."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vera.records import FileEntry


class Selected(NamedTuple):
    file: FileEntry
    lines: Sequence[int] = ()  # at which the change is reached; none for the whole file


class Command(NamedTuple):
    text: str  # for a POSIX shell, at the repository's top
    tests: Mapping[str, Sequence[str]]  # each test file that it runs, with the tests that it selects there, if not all
    is_suite: bool  # it runs all of its runner's tests in its project
