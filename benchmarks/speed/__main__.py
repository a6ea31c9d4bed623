"""Time Vera, Semble and ripgrep in turns on the same trees, and write a table and a plot."""

import argparse
import os
import platform
import re
import shutil
import sys
import time
from pathlib import Path

import psutil

from benchmarks.speed.bench import LARGE_TREE_MB, Bench
from benchmarks.speed.client import Failure
from benchmarks.speed.measures import MEASURES
from benchmarks.speed.plot import write_plot
from benchmarks.speed.report import render_report
from benchmarks.speed.results import Results, Samples
from benchmarks.speed.trees import Tree


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    if options.tree and not (options.model and shutil.which("rg") and options.rounds > 0):
        parser.error("measuring needs --model, at least one round, and ripgrep (rg) on the PATH")
    results = Results(options.out / "samples")
    for position, (name, source) in enumerate(options.tree):
        measures = [each for each in options.measures if options.redo or not results.has(name, each)]
        if position or not options.dependency:
            measures = [each for each in measures if each != "dependency"]
        if measures:
            _measure(name, _bench(options, options.out / "work" / name, source), measures, results)

    if not (trees := results.load()):
        parser.error(f"{options.out} holds no samples: name a --tree")
    report = render_report(trees, options.baseline)
    (options.out / "speed.md").write_text(report, encoding="utf-8")
    write_plot(trees, options.out / "speed.svg")
    print(report)
    sys.exit(any(samples.error for measured in trees.values() for samples in measured.values()))


def _bench(options: argparse.Namespace, state: Path, source: Path) -> Bench:
    tree = Tree(source, state / "tree")
    semble_python = options.semble_python if tree.megabytes <= options.semble_limit else None
    return Bench(
        tree,
        state,
        options.model,
        options.vera,
        semble_python,
        options.dependency,
        options.rounds,
        options.rescorer,
        options.earlier,
    )


def _measure(tree: str, bench: Bench, measures: list[str], results: Results) -> None:
    for measure in measures:
        samples = Samples(len(bench.tree.sizes), bench.tree.megabytes, _hardware())
        started = time.monotonic()
        try:
            MEASURES[measure](bench, samples)
        except Failure as failure:
            samples.error = " ".join(str(failure).split())
        results.save(tree, measure, samples)
        outcome = samples.error or f"done in {time.monotonic() - started:.0f} s"
        print(f"{tree} {measure}: {outcome} (load {os.getloadavg()[0]:.1f})", file=sys.stderr)


def _hardware() -> str:
    named = re.search(r"model name\s*: (.+)", Path("/proc/cpuinfo").read_text())
    processor = f"{len(os.sched_getaffinity(0))} cores of {named[1] if named else platform.machine()}"
    memory = f"{psutil.virtual_memory().total / 2**30:.0f} GiB of memory"
    return f"{processor}, {memory}, {platform.system()}, Python {platform.python_version()}"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    add = parser.add_argument
    add("--tree", type=_tree, action="append", default=[], metavar="NAME=DIR", help="repeatable; with none, report")
    add("--out", type=lambda text: Path(text).absolute(), required=True, help="folder for copies, samples and report")
    add("--model", type=_existing, help="folder of a static embedding model")
    add("--rescorer", type=_existing, help="folder of the second stage's model, for the default configuration")
    add("--vera", type=_existing, default=Path(sys.executable).with_name("vera"), help="in a virtual environment")
    add("--earlier", type=_existing, metavar="VERA", help="another version's command, as a further peer")
    add("--semble-python", type=_existing, help="interpreter of an environment with semble[mcp]==0.7.0")
    add("--semble-limit", type=float, default=LARGE_TREE_MB, metavar="MB", help="skip Semble on larger trees")
    add("--dependency", type=_existing, help="large folder, only read, to search together with the first tree")
    add("--baseline", default="laravel", metavar="NAME", help="tree whose build time per MB the large ones are held to")
    add("--measures", type=_measures, default=list(MEASURES), help=f"of {','.join(MEASURES)}")
    add("--rounds", type=int, default=3, help=f"builds of each tree; one over {LARGE_TREE_MB} MB is built once")
    add("--redo", action="store_true", help="measure again what is stored for these trees and measures")
    return parser


def _tree(text: str) -> tuple[str, Path]:
    if not (parts := re.fullmatch(r"([\w-]+)=(.+)", text)):
        raise argparse.ArgumentTypeError("write NAME=DIR")
    return parts[1], _existing(parts[2])


def _measures(text: str) -> list[str]:
    if set(text.split(",")) - set(MEASURES):
        raise argparse.ArgumentTypeError(f"choose from {','.join(MEASURES)}")
    return [measure for measure in MEASURES if measure in text.split(",")]


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    # Not resolved: a virtual environment's interpreter is a link that must not be followed.
    return Path(text).absolute()


if __name__ == "__main__":
    main()
