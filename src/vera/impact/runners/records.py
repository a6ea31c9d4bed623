"""What is asked of the runners, what they answer, and where a test file belongs."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from vera.impact.runners.table import Runner
from vera.records import FileEntry


class Selected(NamedTuple):
    file: FileEntry
    lines: Sequence[int] = ()  # at which the change is reached; none for the whole file


class Command(NamedTuple):
    text: str  # for a POSIX shell, at the repository's top
    tests: Mapping[str, Sequence[str]]  # each test file that it runs, with the tests that it selects there, if not all
    is_suite: bool  # it is the project's bare command, and not one that names files, be they all that there are


class Call(NamedTuple):
    """How a package calls a runner. All but `paths` is quoted for the shell."""

    origin: str  # the script that it was reached from
    script: str  # the command that runs the script that holds it, if that ends by itself
    takes_files: bool  # whether the script can be given files
    program: str  # the same call without the script, and without its flags and paths
    flags: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()
    is_open: bool = False  # its last flag would take a file for its value
    is_single_run: bool = False  # it says `vitest run`, and so needs no flag to end


class Suite(NamedTuple):
    """Test files that can share a command."""

    runner: Runner
    folder: str
    options: str = ""
    call: Call | None = None


class Home(NamedTuple):
    """A test file, as its runner knows it."""

    file: FileEntry
    suite: Suite
    name: str
    is_found: bool = True  # else it runs only when it is named, and not with its folder or its suite
    is_part: bool = False  # its name runs other files too, so only a filter can single it out
    module: tuple[str, ...] = ()  # what the runner puts before the names of its tests
    takes_names: bool = True

    @property
    def path(self) -> str:
        """From its project's folder."""
        return self.file.path[len(self.suite.folder) :].removeprefix("/")
