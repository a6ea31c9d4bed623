"""Break one function at a time, and see whether the printed commands run a failing test."""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha1
from pathlib import Path
from statistics import mean, median
from typing import NamedTuple

from benchmarks.quality.clones import git
from vera import Vera
from vera.files.roles import scope_of
from vera.records import CALLABLE_KINDS
from vera.syntax.languages import detect_language
from vera.syntax.parse import parse

SUITE_SECONDS = 900
FAULT = b"broken on purpose"
_NO_SOURCE = re.compile(r"(?:^|/)(?:migrations/|tests?[/_.])")
# How many tests pytest and Django select, which they say before running any, and how many mocha has passed.
_SELECTED = re.compile(
    r"collected \d+ (?!.* error).* / (\d+) selected$|collected (\d+) items?(?: / \d+ skipped)?$|^Found (\d+) test\(s\)"
    r"|^ +(\d+) passing.*$(?!\s+(?:\d+ pending\s+)?\d+ failing)",
    re.MULTILINE,
)
_NOT_LOADED = "unittest.loader._FailedTest"  # Django counts a label that it cannot load as one test
_FAILURE = re.compile(r"^(?:FAIL|FAILED|ERROR):? .*", re.MULTILINE)


class Mutant(NamedTuple):
    path: str
    name: str
    line: int
    source: bytes


class Run(NamedTuple):
    passed: bool
    selected: int  # 0 where the tests could not be loaded
    shows_fault: bool
    failure: str


class Outcome(NamedTuple):
    verdict: str
    noticed: bool = False
    caught: bool = False
    broken: bool = False
    selected: int = 0


class Suite(NamedTuple):
    tree: Path
    command: str  # that runs every test
    options: str  # that make it, and the printed commands, stop at the first failure
    work: Path

    def run(self, command: str, mutant: Mutant | None = None) -> Run:
        """Each result is kept in `work`, so a second check runs only the commands that differ."""
        command = f"{command} {self.options}"
        results = self.work / "runs" / git("-C", self.tree, "rev-parse", "HEAD").strip()
        if not (file := results / sha1(repr((mutant, command)).encode()).hexdigest()).exists():
            results.mkdir(parents=True, exist_ok=True)
            with _applied(self.tree, mutant):
                file.write_text(json.dumps(_run(self.tree, command)), encoding="utf-8")
        return Run(*json.loads(file.read_bytes()))


def check_by_mutation(suite: Suite, folder: str, count: int, seed: int, cover: Path | None) -> None:
    os.environ["VERA_MODEL"] = "none"
    if changes := git("-C", suite.tree, "status", "--short"):
        sys.exit(f"The checkout must be clean:\n{changes}")
    healthy = suite.run(suite.command)
    if not (healthy.passed and healthy.selected):
        sys.exit(f"The suite must pass, and count its tests, before anything is broken. {healthy.failure}")
    paths = git("-C", suite.tree, "ls-files", folder).splitlines()
    mutants = [each for path in paths if not _NO_SOURCE.search(path) for each in mutants_of(suite.tree, path)]
    if cover:  # the others would cost a run of the whole suite, and not count
        entered = json.loads(cover.read_bytes())["functions"]
        mutants = [each for each in mutants if f"{each.path}:{each.line}" in entered]
    outcomes = []
    with Vera(suite.tree) as vera:
        for mutant in random.Random(seed).sample(mutants, count):
            outcome = _judge(suite, vera, mutant)
            outcomes.append(outcome)
            share = f"; selected {outcome.selected} ({outcome.selected / healthy.selected:.1%})" * outcome.noticed
            print(f"{mutant.path}:{mutant.line} {mutant.name}: {outcome.verdict}{share}", flush=True)
    noticed = [each for each in outcomes if each.noticed]
    caught, broken = sum(each.caught for each in noticed), sum(each.broken for each in outcomes)
    print(f"Some test notices {len(noticed)} of {count}. The commands catch {caught}. Broken commands: {broken}.")
    if shares := [each.selected / healthy.selected for each in noticed if not each.broken]:
        print(
            f"Of {healthy.selected} tests, they select a median of {median(shares):.1%}, a mean of {mean(shares):.1%}."
        )


def _judge(suite: Suite, vera: Vera, mutant: Mutant) -> Outcome:
    with _applied(suite.tree, mutant):
        commands = vera.find_references().data["commands"]
    caught, selected, broken = False, 0, ""
    for command in commands:
        if command.startswith("(cd "):  # a folder with a manifest of its own is no part of this suite
            continue
        run = suite.run(command, mutant)
        # Unless tests loaded and met the fault, only the healthy tree tells whether the mutant is to blame.
        is_clear = run.passed or (run.selected and run.shows_fault)
        control = run if is_clear else suite.run(command)
        if control.selected and (is_clear or control.passed):
            caught, selected = caught or not run.passed, selected + control.selected
        else:
            broken = f"BROKEN COMMAND `{command}`: {control.failure}"
    if caught:
        return Outcome(broken or "caught", noticed=True, caught=not broken, broken=bool(broken), selected=selected)
    whole = suite.run(suite.command, mutant)
    verdict = broken or ("no test fails" if whole.passed else f"MISSED {whole.failure}")
    return Outcome(verdict, noticed=not whole.passed, broken=bool(broken), selected=selected)


def mutants_of(tree: Path, path: str) -> list[Mutant]:
    """Each function of a source file, with a first statement that throws."""
    if not path.endswith((".py", ".js", ".ts")) or scope_of(path, "code") != "source":
        return []
    source = (tree / path).read_bytes()
    lines, found = source.split(b"\n"), []
    for symbol in parse(source, detect_language(path, source, {})).symbols:
        head, body = lines[: symbol.signature_end], lines[symbol.signature_end :]
        if symbol.kind not in CALLABLE_KINDS or symbol.end == symbol.signature_end:
            continue
        if path.endswith(".py") and head[-1].endswith(b":"):
            first = next(filter(bytes.strip, body))
            fault = first.removesuffix(first.lstrip()) + b"raise RuntimeError('%b')" % FAULT
        elif not path.endswith(".py") and head[-1].endswith(b"{"):
            fault = b"throw new Error('%b');" % FAULT
        else:
            continue
        found.append(Mutant(path, symbol.qualified_name, symbol.line, b"\n".join([*head, fault, *body])))
    return found


@contextmanager
def _applied(tree: Path, mutant: Mutant | None) -> Iterator[None]:
    if not mutant:
        yield
        return
    file = tree / mutant.path
    original = file.read_bytes()
    try:
        file.write_bytes(mutant.source)
        yield
    finally:
        file.write_bytes(original)


def _run(tree: Path, command: str) -> Run:
    # `timeout` ends the runner's children too.
    limited = ["timeout", str(SUITE_SECONDS), "sh", "-c", command]
    done = subprocess.run(limited, cwd=tree, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    output = (done.stdout + done.stderr).decode(errors="replace").strip()
    found = None if _NOT_LOADED in output else _SELECTED.search(output)
    # Logged errors look alike, but come before the runner's summary. Django's last line names no test.
    failures = [line for line in _FAILURE.findall(output) if not line.startswith("FAILED (")]
    failure = (failures or output.splitlines() or [""])[-1]
    return Run(not done.returncode, int("".join(found.groups(""))) if found else 0, FAULT.decode() in output, failure)
