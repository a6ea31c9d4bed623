"""Refit the ranker's weights on a folder of labelled queries, and cross-validate them by repository."""

import argparse
import json
import logging
import pickle
from collections.abc import Iterator, Sequence
from pathlib import Path
from unittest.mock import patch

from benchmarks.fit_examples import Example, examples_of
from benchmarks.fit_weights import Table, cross_validate, fit_table, folds_of, held_weights
from benchmarks.quality.checkouts import Checkouts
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


def main() -> None:
    options = _parser().parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("benchmarks").setLevel(logging.INFO)
    out = options.out.absolute()
    checkouts = Checkouts(options.clones, out / "clones", out / "work")
    suites = {suite: load_suite(options.labels, suite) for suite in options.suites}
    examples = [each for corpora in suites.values() for each in _stored_examples(corpora, checkouts, out, options)]
    table = fit_table(ranking.weight_table(), examples)
    print("\n".join(describe(table, examples, options.ablate)))
    if options.write:
        ranking.WEIGHTS_FILE.write_text(json.dumps(table, indent=2) + "\n", encoding="utf-8")
    if options.validate:
        print(_validate(suites, examples, checkouts, out, options.model))


def describe(table: Table, examples: Sequence[Example], ablate: bool) -> Iterator[str]:
    folds = folds_of(examples)
    for kind, groups in table.items():
        for group, weights in groups.items():
            chosen = [example for example in examples if (example.kind, example.group) == (kind, group)]
            if not chosen or not weights:
                continue
            held = held_weights(groups, group)
            whole = cross_validate(chosen, list(weights), held, folds)
            figures = ", ".join(f"{suite} {value:.4f}" for suite, value in whole.items())
            yield f"{kind}, {group} ({len(chosen)} examples). Cross-validated nDCG@10: {figures}"
            for name, weight in weights.items():
                without = cross_validate(chosen, [n for n in weights if n != name], held, folds) if ablate else {}
                losses = "".join(f"  {suite} {value - whole[suite]:+.4f}" for suite, value in without.items())
                yield f"  {name:24}{weight:6.2f}{'  without it:' if losses else ''}{losses}"


def _stored_examples(
    corpora: Sequence[Corpus], checkouts: Checkouts, out: Path, options: argparse.Namespace
) -> Iterator[Example]:
    """Each tree's examples are kept, so an interrupted run resumes and a refit needs no index."""
    for corpus in checkouts.in_date_order(corpora):
        name = corpus.queries[0].id if corpus.suite == "issues" else corpus.repo
        stored = out / ("examples-model" if options.model else "examples") / corpus.suite / f"{name}.pickle"
        if options.redo or not stored.exists():
            logging.getLogger("benchmarks").info("%s %s", corpus.suite, name)
            index_dir = out / "indexes" / "vera" / corpus.suite / corpus.repo
            with (
                Vera(checkouts.check_out(corpus), model=options.model or "none", index_dir=index_dir) as vera,
                vera.workspace.views(Filters(), Call()) as views,
            ):
                embedder = vera.workspace.embedder([views[0].snapshot.root], Call(), to_the_end=True)
                examples = list(examples_of(views, corpus, embedder))
            stored.parent.mkdir(parents=True, exist_ok=True)
            stored.with_suffix(".new").write_bytes(pickle.dumps(examples))
            stored.with_suffix(".new").replace(stored)
        yield from pickle.loads(stored.read_bytes())


def _validate(
    suites: dict[str, list[Corpus]], examples: Sequence[Example], checkouts: Checkouts, out: Path, model: Path | None
) -> str:
    """The quality benchmark, with each repository searched under weights that were fitted without it."""
    folds = folds_of(examples)
    tools = ["vera", "vera-model"] if model else ["vera"]
    results = Results(out / "rows")
    runner = Runner(checkouts, Toolbox(out / "indexes", model, None), results)
    for fold in sorted(set(folds.values())):
        table = fit_table(ranking.weight_table(), [example for example in examples if folds[example.repo] != fold])
        with patch.object(ranking, "weight_table", return_value=table):
            for suite, corpora in suites.items():
                runner.run(suite, [corpus for corpus in corpora if folds[corpus.repo] == fold], tools, True)
    return render_report(Scoreboard.load(suites, results, tools))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    add = parser.add_argument
    add("labels", type=Path, help="folder of repos.jsonl, questions.jsonl and issues.jsonl")
    add("--out", type=Path, required=True, help="folder for work trees, indexes and examples")
    add("--clones", type=Path, action="append", default=[], help="folder of clones by name; repeatable")
    add("--suites", nargs="+", choices=SUITES, default=SUITES)
    add("--model", type=lambda text: Path(text).absolute(), help="a static model's folder, to fit the vector signals")
    add("--redo", action="store_true", help="collect the examples again, as after a change to a signal")
    add("--ablate", action="store_true", help="show what leaving out each signal costs")
    add("--write", action="store_true", help="store the weights in the package")
    add("--validate", action="store_true", help="score the whole search path under held-out weights")
    return parser


if __name__ == "__main__":
    main()
