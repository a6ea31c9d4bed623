"""A tree's working copy, and the queries that a seeded rule draws from it."""

import os
import random
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from benchmarks.speed.client import Failure
from benchmarks.speed.usage import MB

MAX_FILE_BYTES = 1 << 20
SEED = 1
NAME_COUNT = 30
QUESTIONS = (
    "where are timeouts handled",
    "how is the configuration parsed",
    "retry after a failed connection",
    "release a lock and wake the waiters",
    "validate the input and report an error",
    "read a file into a buffer",
    "how does the cache evict old entries",
    "clean up resources on shutdown",
    "register a callback for an event",
    "convert a string to a number",
    "check whether the caller has permission",
    "add an item to the queue",
    "write a message to the log",
    "compute a hash of the data",
    "schedule a task to run later",
)
# Words, a name and an open bracket, on a line that is no statement: a function's head in most languages.
_FUNCTION_HEAD = re.compile(rb"^[ \t]*(?!return|new|throw|else|if|match)(?:\w+ )+\*?(\w{8,})\([^;\n]*$", re.MULTILINE)


class Tree:
    """A git repository of the source's files. Hidden and large ones stay behind: each tool has its own rules."""

    def __init__(self, source: Path, root: Path) -> None:
        self.root = root
        if root.exists():
            git(root, "checkout", "-q", ".")  # an interrupted run may have left an edit
            return
        staged = root.with_suffix(".partial")
        shutil.rmtree(staged, ignore_errors=True)
        shutil.copytree(source, staged, symlinks=True, ignore=shutil.ignore_patterns(".*"))
        for path in list(staged.rglob("*")):
            if path.lstat().st_size > MAX_FILE_BYTES and path.is_file():
                path.unlink()
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Copy"]):
            git(staged, *step)
        staged.rename(root)
        os.sync()  # or the writing would go on during the first measure

    @cached_property
    def sizes(self) -> dict[str, int]:
        listed = git(self.root, "ls-files", "-z").split("\0")[:-1]
        paths = (path for path in listed if not (self.root / path).is_symlink())
        return {path: (self.root / path).stat().st_size for path in paths}

    @property
    def megabytes(self) -> float:
        return sum(self.sizes.values()) / MB

    @cached_property
    def functions(self) -> dict[str, str]:
        """Names with their paths: one from each of some random files of the kind that holds the most bytes."""
        bytes_by_suffix: Counter[str] = Counter()
        for path, size in self.sizes.items():
            bytes_by_suffix[Path(path).suffix] += size
        paths = [path for suffix, _ in bytes_by_suffix.most_common(1) for path in self.sizes if path.endswith(suffix)]
        chance = random.Random(SEED)
        found = {}
        for path in chance.sample(paths, len(paths)):
            if names := _FUNCTION_HEAD.findall((self.root / path).read_bytes()):
                found[chance.choice(names).decode()] = path
            if len(found) == NAME_COUNT:
                return found
        raise Failure(f"{self.root} has fewer than {NAME_COUNT} files with functions.")

    @property
    def queries(self) -> list[str]:
        """Questions, names, and names as plain words, in a mixed order."""
        words = (re.sub(r"_+|(?<=[a-z])(?=[A-Z])", " ", name).lower().strip() for name in self.functions)
        queries = list(dict.fromkeys([*QUESTIONS, *self.functions, *words]))
        return random.Random(SEED).sample(queries, len(queries))

    @property
    def patterns(self) -> list[str]:
        """Most hold a rare literal. The last three hold a common one, or none."""
        names = iter(self.functions)
        shapes = ["{0}", r"\b{0}\(", r"{0:.6}\w+", "{0}|{1}", "(?i){0}"] * 2
        rare = [shape.format(next(names), next(names)) for shape in shapes]
        return [*rare, "TODO|FIXME", r"return\s+-?\d+;", r"return \w+;", r"\b\d{4,}\b"]


@contextmanager
def renamed(file: Path, name: str) -> Iterator[str]:
    """Give a function a name that no file holds, for a while."""
    original = file.read_bytes()
    new_name = "".join(random.choices("bcdfghjklmnpqrstvwxz", k=12))
    try:
        file.write_bytes(re.sub(rb"\b%b\b" % name.encode(), new_name.encode(), original))
        yield new_name
    finally:
        file.write_bytes(original)


def git(folder: Path, *arguments: str | Path) -> str:
    settings = ("user.name=Benchmark", "user.email=benchmark@example.com", "gc.auto=0", "core.compression=0")
    command = ["git", *(part for setting in settings for part in ("-c", setting)), *arguments]
    environment = {"PATH": os.environ["PATH"]}
    return os.fsdecode(subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE).stdout)
