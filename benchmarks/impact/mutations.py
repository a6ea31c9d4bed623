"""Break one function at a time, run the whole suite, and see whether the printed commands hold a failing test."""

import json
import os
import random
import shlex
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable
from hashlib import sha1
from itertools import compress
from pathlib import Path
from statistics import mean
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
ALL = "*"  # the suite could not even start, so any test would show the fault


class Mutant(NamedTuple):
    path: str
    name: str
    source: bytes


class Run(NamedTuple):
    tests: dict[str, int]  # how many each file has
    failing: list[str]


def check_by_mutation(tree: Path, folder: str, suite: str, count: int, seed: int, work: Path) -> None:
    """`suite` runs every test and writes JUnit XML to `{report}`. Its results are kept in `work` for the next time."""
    os.environ["VERA_MODEL"] = "none"
    results = work / "runs" / git("-C", tree, "rev-parse", "HEAD").strip()
    healthy = _remembered_run(tree, suite, results / "healthy")
    if healthy.failing or not healthy.tests:
        sys.exit(f"The suite must pass before anything is broken. Failing: {healthy.failing}")
    mutants = [each for path in git("-C", tree, "ls-files", folder).splitlines() for each in mutants_of(tree, path)]
    caught, shares, least = [], [], []
    with Vera(tree) as vera:
        for mutant in random.Random(seed).sample(mutants, count):
            original = (tree / mutant.path).read_bytes()
            (tree / mutant.path).write_bytes(mutant.source)
            try:
                chosen = files_run(vera.find_references().data["commands"], healthy)
                failing = _remembered_run(tree, suite, results / sha1(mutant.source).hexdigest()).failing
            finally:
                (tree / mutant.path).write_bytes(original)
            share = _share(chosen, healthy)
            is_caught = bool(chosen if failing == [ALL] else chosen.intersection(failing))
            verdict = "caught" if is_caught else f"MISSED {', '.join(failing)}" if failing else "no test fails"
            print(f"{mutant.path}:{mutant.name}: {verdict}; ran {share:.0%}", flush=True)
            if failing:
                caught.append(is_caught)
                shares.append(share)
                least.append(1.0 if failing == [ALL] else _share(failing, healthy))
    print(f"Some test failed for {len(caught)} of {count}. The commands held a failing one for {sum(caught)}.")
    print(f"They ran {mean(shares):.0%} of {sum(healthy.tests.values())} tests, on average.")
    print(f"The files with a failing test hold {mean(least):.0%}.")


def _share(paths: Iterable[str], healthy: Run) -> float:
    return sum(healthy.tests.get(path, 0) for path in paths) / sum(healthy.tests.values())


def files_run(commands: list[str], healthy: Run) -> set[str]:
    """A command that names no file runs them all."""
    named = [{word for word in shlex.split(command) if "/" in word or word in healthy.tests} for command in commands]
    return set(healthy.tests).intersection(set().union(*(each or healthy.tests for each in named)))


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
            fault = first.removesuffix(first.lstrip()) + b"raise RuntimeError('broken')"
        elif not path.endswith(".py") and head[-1].endswith(b"{"):
            fault = b"throw new Error('broken');"
        else:
            continue
        found.append(Mutant(path, symbol.qualified_name, b"\n".join([*head, fault, *body])))
    return found


def _remembered_run(tree: Path, suite: str, file: Path) -> Run:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(_run(tree, suite)), encoding="utf-8")
    return Run(*json.loads(file.read_bytes()))


def _run(tree: Path, suite: str) -> Run:
    with TemporaryDirectory() as folder:
        report = Path(folder, "report.xml")
        command = suite.format(report=report)
        subprocess.run(command, shell=True, cwd=tree, capture_output=True, timeout=SUITE_SECONDS, check=False)
        if not report.exists():
            return Run({}, [ALL])
        cases = list(ElementTree.parse(report).iter("testcase"))
    paths = [os.path.relpath(tree / (case.get("file") or case.get("classname", "")), tree) for case in cases]
    has_failed = [case.find("failure") is not None or case.find("error") is not None for case in cases]
    return Run(Counter(paths), sorted(set(compress(paths, has_failed))))
