"""Break one function at a time, run the whole suite, and see whether the printed commands run a failing test."""

import json
import os
import random
import subprocess
import sys
from functools import partial
from hashlib import sha1
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple
from xml.etree import ElementTree

from benchmarks.quality.clones import git
from vera import Vera
from vera.files.roles import scope_of
from vera.records import CALLABLE_KINDS
from vera.syntax.languages import detect_language
from vera.syntax.parse import parse

SUITE_SECONDS = 300
FAULT = b"broken on purpose"
AT_START = "(loading the tests)"


class Suite(NamedTuple):
    command: str  # that runs every test
    options: str  # that make it, and the printed commands, write JUnit XML to `{report}`


class Mutant(NamedTuple):
    path: str
    name: str
    source: bytes


class Run(NamedTuple):
    count: int  # of tests
    failing: list[str]


def check_by_mutation(tree: Path, folder: str, suite: Suite, count: int, seed: int, work: Path) -> None:
    """Each run's result is kept in `work`, so a second check runs only the commands that differ."""
    os.environ["VERA_MODEL"] = "none"
    run = partial(_remembered_run, tree, suite, work / "runs" / git("-C", tree, "rev-parse", "HEAD").strip())
    healthy = run(b"", suite.command)
    if healthy.failing or not healthy.count:
        sys.exit(f"The suite must pass before anything is broken. Failing: {healthy.failing}")
    mutants = [each for path in git("-C", tree, "ls-files", folder).splitlines() for each in mutants_of(tree, path)]
    caught, shares = [], []
    with Vera(tree) as vera:
        for mutant in random.Random(seed).sample(mutants, count):
            original = (tree / mutant.path).read_bytes()
            (tree / mutant.path).write_bytes(mutant.source)
            try:
                whole = run(mutant.source, suite.command)
                commands = vera.find_references().data["commands"] if whole.failing else []
                # A command for a folder with a manifest of its own is no part of this suite.
                runs = [run(mutant.source, each) for each in commands if not each.startswith("(cd ")]
            finally:
                (tree / mutant.path).write_bytes(original)
            verdict = "no test fails"
            if whole.failing:
                caught.append(any(set(each.failing) & set(whole.failing) for each in runs))
                verdict = "caught" if caught[-1] else f"MISSED {', '.join(whole.failing[:3])}"
            if whole.failing and whole.count == healthy.count:  # else the fault kept some tests from starting
                shares.append(min(1, sum(each.count for each in runs) / healthy.count))
                verdict += f"; ran {shares[-1]:.0%}, and {len(whole.failing) / healthy.count:.0%} fail"
            print(f"{mutant.path}:{mutant.name}: {verdict}", flush=True)
    print(f"Some test failed for {len(caught)} of {count}. The commands ran a failing one for {sum(caught)}.")
    print(f"Of {healthy.count} tests, they ran a mean of {mean(shares):.0%} and a median of {median(shares):.0%}.")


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
        found.append(Mutant(path, symbol.qualified_name, b"\n".join([*head, fault, *body])))
    return found


def _remembered_run(tree: Path, suite: Suite, results: Path, source: bytes, command: str) -> Run:
    if not (file := results / sha1(source + command.encode()).hexdigest()).exists():
        results.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(_run(tree, f"{command} {suite.options}")), encoding="utf-8")
    return Run(*json.loads(file.read_bytes()))


def _run(tree: Path, command: str) -> Run:
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        command = command.replace("{report}", str(report))
        done = subprocess.run(command, shell=True, cwd=tree, capture_output=True, timeout=SUITE_SECONDS, check=False)
        try:
            cases = list(ElementTree.parse(report).iter("testcase"))
        except (FileNotFoundError, ElementTree.ParseError):  # the fault ended the runner itself
            cases = []
    failed = [case for case in cases if case.find("failure") is not None or case.find("error") is not None]
    names = [case.get("name", "") for case in failed]
    return Run(len(cases), names if cases else [AT_START] * (FAULT in done.stdout + done.stderr))
