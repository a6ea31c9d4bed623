"""`python -m benchmarks.agent speed|kills|compare`. docs/agent.md describes each."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from benchmarks.agent import compare, kills, speed
from benchmarks.agent.bench import open_bench
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import OWN_LABELS, Query, load_suite


def _compare(options: argparse.Namespace) -> Iterator[str]:
    clones = Clones(options.clones, options.work / "clones")

    def questions() -> Iterator[tuple[Path, Query]]:
        for corpus in load_suite(OWN_LABELS, "functions", clones):
            if not options.repo or corpus.repo in options.repo:
                root = Checkouts(clones, options.work).check_out(corpus)
                yield from ((root, query) for query in corpus.queries[: options.each])

    with open_bench({}) as bench:
        yield from compare.run(bench, questions(), options.steps, options.log)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.agent")
    commands = parser.add_subparsers(required=True)

    command = commands.add_parser("speed", help=speed.__doc__)
    command.add_argument("--steps", type=int, default=500)
    command.set_defaults(report=lambda options: speed.report(options.steps))

    command = commands.add_parser("kills", help=kills.__doc__)
    command.add_argument("--kills", type=int, default=200)
    command.add_argument("--seed", type=int, default=0)
    command.set_defaults(report=lambda options: kills.report(options.kills, options.seed))

    command = commands.add_parser("compare", help=f"{compare.__doc__} The model comes from VERA_COMPLETION_*.")
    command.add_argument("--work", type=Path, required=True, help="a folder for checkouts")
    command.add_argument("--clones", type=Path, action="append", default=[], help="a folder of existing clones")
    command.add_argument("--repo", action="append", help="only this repository")
    command.add_argument("--each", type=int, help="only this many questions a repository")
    command.add_argument("--steps", type=int, default=20, help="the limit for one answer")
    command.add_argument("--log", type=Path, help="append each answer to this file, as JSON")
    command.set_defaults(report=_compare)

    options = parser.parse_args()
    for line in options.report(options):
        print(line, flush=True)


main()
