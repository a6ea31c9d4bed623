"""Refit the ranker on the project's labels and on fixes mined from git, and cross-validate it by repository."""

import argparse
import json
import logging
import pickle
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

import xxhash

from benchmarks.fit.calibration import calibrate
from benchmarks.fit.examples import Example, examples_of
from benchmarks.fit.mining import mine
from benchmarks.fit.softmax import folds_of
from benchmarks.fit.table import TableFit
from benchmarks.opening import opened
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import OWN_LABELS, Corpus, asked_both_ways, own_corpora, rows_of
from benchmarks.quality.metrics import Hit, shows_function
from vera import Vera
from vera.arguments import Filters
from vera.search import ranking
from vera.settings import DEFAULT_MODEL
from vera.workspace.call import Call

HERE = Path(__file__).parent  # its labels are model-labelled, and only train

_log = logging.getLogger("benchmarks")


def main() -> None:
    options = _parser().parse_args()
    logging.basicConfig(format="%(message)s")
    _log.setLevel(logging.INFO)
    checkouts = Checkouts(Clones(options.clones, options.out / "clones"), options.out / "work")
    scored = [
        each for name in ("apps", "functions") for each in asked_both_ways(rows_of(OWN_LABELS / f"{name}.jsonl"), name)
    ]
    corpora = [*scored, *_for_training(scored, checkouts.clones)]
    examples = [each for corpus in checkouts.in_date_order(corpora) for each in _examples(corpus, checkouts, options)]
    fit, folds = TableFit(ranking.weight_table(), examples), folds_of(corpus.repo for corpus in corpora)
    print("\n".join(fit.describe(folds, options.ablate)))
    print("\n".join(_validated(scored, fit, folds, checkouts, options)))
    if options.write:
        ranking.WEIGHTS_FILE.write_text(json.dumps(fit.table(), indent=2) + "\n", encoding="utf-8")
        ranking.weight_table.cache_clear()
        calibrate(checkouts, options.model, options.out / "indexes")


def _for_training(scored: Sequence[Corpus], clones: Clones) -> Iterator[Corpus]:
    yield from asked_both_ways(rows_of(HERE / "functions.jsonl"), "written")
    for suite in ("topics", "reports"):
        yield from own_corpora(rows_of(HERE / f"{suite}.jsonl"), suite)
    held_out = {row["commit"] for row in rows_of(OWN_LABELS / "commits.jsonl")}
    for corpus in scored:
        yield from mine(corpus, clones, held_out)


def _examples(corpus: Corpus, checkouts: Checkouts, options: argparse.Namespace) -> Iterator[Example]:
    """Each tree's examples are kept, so an interrupted run resumes and a refit needs no index."""
    digest = xxhash.xxh3_64_hexdigest(repr(corpus).encode())
    stored = options.out / "examples" / corpus.suite / f"{corpus.repo}-{digest}.pickle"
    if options.redo or not stored.exists():
        _log.info("%s %s@%s", corpus.suite, corpus.repo, corpus.commit[:8])
        with (
            Vera(checkouts.check_out(corpus), model=options.model, index_dir=options.out / "indexes") as vera,
            vera.workspace.repositories([""]) as repositories,
            repositories.views(Filters(), Call()) as views,
        ):
            if not (embedder := repositories.embedder(Call(), to_the_end=True)):
                raise SystemExit(f"The model {options.model} did not load. Run `vera doctor`, or give --model.")
            examples = list(examples_of(views, corpus, embedder))
        stored.parent.mkdir(parents=True, exist_ok=True)
        stored.with_suffix(".new").write_bytes(pickle.dumps(examples))
        stored.with_suffix(".new").replace(stored)
    yield from pickle.loads(stored.read_bytes())


def _validated(
    corpora: Sequence[Corpus],
    fit: TableFit,
    folds: Mapping[str, int],
    checkouts: Checkouts,
    options: argparse.Namespace,
) -> Iterator[str]:
    """The whole search path, with each repository under weights that were fitted without its fold."""
    rows: dict[str, list[list[bool]]] = defaultdict(list)
    for corpus in corpora:
        table = fit.table(without=[repo for repo in folds if folds[repo] == folds[corpus.repo]])
        for title, model in (("no model", "none"), ("model", options.model)):
            with (
                patch.object(ranking, "weight_table", return_value=table),
                opened(checkouts.check_out(corpus), model, options.out / "indexes") as vera,
            ):
                for query in corpus.queries:
                    hits = vera.search_code(query.text, limit=5).hits
                    are_right = [
                        shows_function(Hit(hit.file_path, hit.line_start, hit.line_end), query.labels) for hit in hits
                    ]
                    for kind in (query.kind, query.kind.partition(",")[0]):
                        rows[f"{corpus.suite}, {kind}, {title}"].append(are_right)
    for title, found in sorted(rows.items()):
        shares = (f"Hit@{depth} {fmean(any(each[:depth]) for each in found):.3f}" for depth in (1, 5))
        yield f"{title} ({len(found)}): {', '.join(shares)}"


def _absolute(text: str) -> Path:
    return Path(text).absolute()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.fit", description=__doc__)
    add = parser.add_argument
    add("--out", type=_absolute, required=True, help="folder for clones, work trees, indexes and examples")
    add("--clones", type=Path, action="append", default=[], help="folder of clones by name; the rest come from GitHub")
    add("--model", default=DEFAULT_MODEL, help="a static model's name or folder, for the vector signals")
    add("--redo", action="store_true", help="collect the examples again, as after a change to a signal")
    add("--ablate", action="store_true", help="show what leaving out each signal costs")
    add("--write", action="store_true", help="store the weights in the package, and refit the chances for them")
    return parser


if __name__ == "__main__":
    main()
