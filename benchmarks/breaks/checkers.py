"""A warm compiler for one project.

A checker first prints a line of JSON: the `files` that it checks, their `definitions` by its own parser, and their
`errors`. For each line `PATH<tab>NAME` that it reads, it checks again with that file as it now is, and prints the
errors, or null for a syntax error. An error has a `line`, and the `first` and `last` line of the place that it is in.
"""

import json
import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.references.compilers import JARS

# javac does not check the arguments of a method that it cannot find.
TEST_JARS = ("junit-jupiter-api", "junit-jupiter-params", "opentest4j", "apiguardian-api", "commons-io")
HERE = Path(__file__).parent.resolve()
TYPESCRIPT = "typescript@5.9.3"
# What each compiler's offsets count: an encoding, and its bytes to a unit.
UNITS = {"go": ("utf-8", 1), "typescript": ("utf-16-le", 2), "java": ("utf-16-le", 2)}
# Errors that follow from an edit without being a use of what was edited.
FOLLOW_ON = {
    *("8", "101"),  # go/types: an unused import or variable
    "17",  # go/types: a constant that has lost the value which it repeated
    "52",  # go/types: stringer's index guard, for each later constant whose iota has shifted
    *(f"TS{code}" for code in (7005, 7006, 7008, 7010, 7011, 7018, 7019, 7022, 7023, 7024, 7031, 7034, 7053)),  # `any`
    *("TS2347", "TS2683"),  # type arguments on an `any`, and a `this` that is one
    *("TS2571", "TS18046"),  # a value that is now `unknown`
    *("TS2531", "TS2532", "TS18047", "TS18048"),  # or that is no longer narrowed to one that exists
    "TS2578",  # an unused @ts-expect-error
    "TS2564",  # a field that the removed constructor assigned
    "compiler.err.var.might.not.have.been.initialized",
    "compiler.err.var.not.initialized.in.default.constructor",
    "compiler.err.except.never.thrown.in.try",
}
# After a change of parameters, a missing member comes from a return type that was inferred from them.
FOLLOW_ON_PARAMETERS = {"TS2339"}


class Checker:
    def __init__(self, process: subprocess.Popen[str]) -> None:
        assert process.stdin and process.stdout
        self._requests, self._answers = process.stdin, process.stdout
        self.unedited = json.loads(self._answers.readline())

    def errors(self, path: str, name: str) -> Any:
        print(path, name, sep="\t", file=self._requests, flush=True)
        return json.loads(self._answers.readline())


@contextmanager
def started(language: str, root: Path, files: Sequence[str], work: Path) -> Iterator[Checker]:
    env = os.environ | {"GO111MODULE": "off", "CGO_ENABLED": "0"}
    command = [*_command(language, work, env), *files]
    with subprocess.Popen(command, cwd=root, env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        yield Checker(run)


def _command(language: str, work: Path, env: dict[str, str]) -> list[str | Path]:
    if language == "go":
        subprocess.run(["go", "build", "-o", work / "go_checker", HERE / "go_checker.go"], env=env, check=True)
        return [work / "go_checker"]
    if language == "java":
        libraries = os.pathsep.join(f"/usr/share/java/{name}.jar" for name in (*JARS, *TEST_JARS))
        quick_start = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Xms1g"]
        return ["java", *quick_start, "-cp", libraries, HERE / "JavaChecker.java"]
    package = work / "node_modules" / "typescript"
    if not package.exists():
        subprocess.run(["npm", "install", "--silent", "--prefix", work, TYPESCRIPT], check=True)
    return ["node", "--max-old-space-size=4000", HERE / "typescript_checker.js", package]
