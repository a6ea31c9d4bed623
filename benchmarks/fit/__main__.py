"""Refit the ranker's weights on a folder of labelled queries, and cross-validate them by repository."""

import argparse
import json
import logging
import pickle
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from unittest.mock import patch

import xxhash

from benchmarks.fit.examples import Example, examples_of
from benchmarks.fit.mining import training_corpora
from benchmarks.fit.softmax import folds_of
from benchmarks.fit.table import TableFit
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import SUITES, Corpus, load_suite
from benchmarks.quality.report import render_report
from benchmarks.quality.results import Results
from benchmarks.quality.runner import Runner
from benchmarks.quality.scores import Scoreboard
from benchmarks.quality.tools import Toolbox
from vera import Vera
from vera.arguments import Filters
from vera.search import ranking
from vera.workspace.call import Call

_log = logging.getLogger("benchmarks")


def main() -> None:
    options = _parser().parse_args()
    logging.basicConfig(format="%(message)s")
    _log.setLevel(logging.INFO)
    clones = Clones(options.clones, options.out / "clones")
    checkouts = Checkouts(clones, options.out / "work")
    suites = {suite: load_suite(options.labels, suite, clones) for suite in SUITES}
    labelled = [corpus for corpora in suites.values() for corpus in corpora]
    corpora = [*labelled, *training_corpora(options.labels, suites, clones)]
    examples = [each for corpus in checkouts.in_date_order(corpora) for each in _examples(corpus, checkouts, options)]
    fit, folds = TableFit(ranking.weight_table(), examples), folds_of(corpus.repo for corpus in labelled)
    print("\n".join(fit.describe(folds, options.ablate)))
    if options.write:
        ranking.WEIGHTS_FILE.write_text(json.dumps(fit.table(), indent=2) + "\n", encoding="utf-8")
    if options.validate:
        print(_validate({suite: suites[suite] for suite in options.validate}, fit, folds, checkouts, options))


def _examples(corpus: Corpus, checkouts: Checkouts, options: argparse.Namespace) -> Iterator[Example]:
    """Each tree's examples are kept, so an interrupted run resumes and a refit needs no index."""
    digest = xxhash.xxh3_64_hexdigest(repr(corpus).encode())
    stored = options.out / "examples" / corpus.suite / f"{corpus.repo}-{digest}.pickle"
    if options.redo or not stored.exists():
        _log.info("%s %s@%s", corpus.suite, corpus.repo, corpus.commit[:8])
        index_dir = options.out / "indexes" / "vera" / corpus.suite / corpus.repo
        with (
            Vera(checkouts.check_out(corpus), model=options.model, index_dir=index_dir) as vera,
            vera.workspace.repositories([""]) as repositories,
            repositories.views(Filters(), Call()) as views,
        ):
            examples = list(examples_of(views, corpus, repositories.embedder(Call(), to_the_end=True)))
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.with_suffix(".new").write_bytes(pickle.dumps(examples))
        stored.with_suffix(".new").replace(stored)
    yield from pickle.loads(stored.read_bytes())


def _validate(
    suites: Mapping[str, Sequence[Corpus]],
    fit: TableFit,
    folds: Mapping[str, int],
    checkouts: Checkouts,
    options: argparse.Namespace,
) -> str:
    """The quality benchmark, with each repository searched under weights that were fitted without it."""
    tools, results = ["vera", "vera-model"], Results(options.out / "rows")
    runner = Runner(checkouts, Toolbox(options.out / "indexes", options.model, None), results)
    for fold in sorted(set(folds.values())):
        repos = [repo for repo in folds if folds[repo] == fold]
        with patch.object(ranking, "weight_table", return_value=fit.table(without=repos)):
            for suite, corpora in suites.items():
                runner.run(suite, [corpus for corpus in corpora if corpus.repo in repos], tools, redo=True)
    return render_report(Scoreboard.load(suites, results, tools))


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    add = parser.add_argument
    add("labels", type=Path, help="folder of the labels' .jsonl files")
    add("--out", type=_absolute, required=True, help="folder for work trees, indexes and examples")
    add("--clones", type=Path, action="append", default=[], help="folder of clones by name; repeatable")
    add("--model", type=_absolute, required=True, help="a static model's folder, for the vector signals")
    add("--redo", action="store_true", help="collect the examples again, as after a change to a signal")
    add("--ablate", action="store_true", help="show what leaving out each signal costs")
    add("--write", action="store_true", help="store the weights in the package")
    add("--validate", nargs="+", choices=SUITES, help="score the whole search path on these, under held-out weights")
    return parser


if __name__ == "__main__":
    main()
