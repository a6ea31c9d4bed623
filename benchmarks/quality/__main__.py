"""Score code search tools on a folder of labelled queries, and write a table and a plot."""

import argparse
import logging
from collections.abc import Callable, Collection
from pathlib import Path

from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones, GitError
from benchmarks.quality.labels import SUITES, Corpus, load_suite
from benchmarks.quality.plot import write_plot
from benchmarks.quality.report import render_report
from benchmarks.quality.results import Results
from benchmarks.quality.runner import Runner
from benchmarks.quality.scores import Scoreboard
from benchmarks.quality.tools import TITLES, Toolbox


def main() -> None:
    parser = _parser()
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    suites = _load_suites(parser, options)
    results = Results(options.out / "rows")
    if not options.report_only:
        _run(parser, options, suites, results)

    scoreboard = Scoreboard.load(suites, results, list(TITLES))
    report = render_report(scoreboard)
    options.out.mkdir(parents=True, exist_ok=True)
    (options.out / "quality.md").write_text(report, encoding="utf-8")
    write_plot(scoreboard, options.out / "quality.svg")
    print(report)


def _run(
    parser: argparse.ArgumentParser, options: argparse.Namespace, suites: dict[str, list[Corpus]], results: Results
) -> None:
    available = Toolbox(options.out, options.model, options.semble_python)
    tools = options.tools or [tool for tool in TITLES if not available.missing_option(tool)]
    for tool in tools:
        if option := available.missing_option(tool):
            parser.error(f"{tool} needs {option}")
    # Each choice of tools has its own work trees, so that different tools can run side by side.
    work = options.out / "work" / "+".join(tools)
    runner = Runner(
        Checkouts(_clones(options), work),
        Toolbox(work / "indexes", options.model, options.semble_python),
        results,
    )
    for suite, corpora in suites.items():
        runner.run(suite, corpora, tools, options.redo)


def _clones(options: argparse.Namespace) -> Clones:
    return Clones(options.clones, options.out / "clones")


def _load_suites(parser: argparse.ArgumentParser, options: argparse.Namespace) -> dict[str, list[Corpus]]:
    try:
        suites = {suite: load_suite(options.labels, suite, _clones(options)) for suite in options.suites}
    except (OSError, ValueError, KeyError, GitError) as error:
        parser.error(f"cannot read the labels in {options.labels}: {error!r}")
    known = {corpus.repo for corpora in suites.values() for corpus in corpora}
    wanted = set(options.repos or known)
    if wanted - known:
        parser.error(f"no queries in these suites for {', '.join(sorted(wanted - known))}")
    return {suite: [corpus for corpus in corpora if corpus.repo in wanted] for suite, corpora in suites.items()}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.quality", description=__doc__)
    add = parser.add_argument
    add("labels", type=_existing, help="folder of the labels' .jsonl files")
    add("--out", type=_absolute, required=True, help="folder for rows, indexes, table and plot")
    add(
        "--clones",
        type=_existing,
        action="append",
        default=[],
        help="folder of clones by name, only read; repeatable; the rest are cloned from GitHub",
    )
    add("--tools", type=_among(TITLES), help=f"of {','.join(TITLES)} (default: all that can run)")
    add("--suites", type=_among(SUITES), default=SUITES, help=f"of {','.join(SUITES)}")
    add("--repos", type=lambda text: text.split(","), help="only these, separated by commas")
    add("--model", type=_existing, help="folder of a static embedding model")
    add("--semble-python", type=_existing, help="interpreter of an environment with semble==0.7.0")
    add("--redo", action="store_true", help="ask again what these tools have already answered")
    add("--report-only", action="store_true", help="score the stored rows and run nothing")
    return parser


def _among(choices: Collection[str]) -> Callable[[str], list[str]]:
    def names(text: str) -> list[str]:
        if set(text.split(",")) - set(choices):
            raise argparse.ArgumentTypeError(f"choose from {','.join(choices)}")
        return text.split(",")

    return names


def _existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"{text} does not exist")
    return _absolute(text)


def _absolute(text: str) -> Path:
    # Not resolved: a virtual environment's interpreter is a link that must not be followed.
    return Path(text).absolute()


if __name__ == "__main__":
    main()
