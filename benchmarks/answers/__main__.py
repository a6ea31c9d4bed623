"""Measure the default answer of a search: its size, and whether it shows or names the labelled function."""

import argparse
import json
import random
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.answers import scoring
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import OWN_LABELS, Corpus, Query, function_corpora, load_suite, rows_of
from benchmarks.quality.metrics import Hit, shows_function
from vera import Vera

WORDINGS = {"agent_query": "an agent's words", "query": "a user's words"}
FOREIGN_QUESTIONS = 24  # asked of each repository
MODEL_WAIT_SECONDS = 120
MISS = "No good match"


def main() -> None:
    options = _parser().parse_args()
    clones = Clones(options.clones, options.out / "clones")
    options.checkouts = Checkouts(clones, options.out / "work")
    if options.calibrate:
        _calibrate(options)
    corpora = [*_corpora("apps"), *_corpora("functions")]
    for suite in ("whole", "issues") if options.labels else ():
        corpora += options.checkouts.in_date_order(load_suite(options.labels, suite, clones))
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for corpus in (corpus for corpus in corpora if not options.repos or corpus.repo in options.repos):
        with _opened(corpus, options.model, options) as (vera, root):
            for query in corpus.queries:
                for name, value in _measures(vera, root, query).items():
                    rows[f"{corpus.suite}, {query.kind}"][name].append(value)
    for title, row in sorted(rows.items()):
        means = ", ".join(
            f"{name} {fmean(values):.{0 if name == 'characters' else 3}f}" for name, values in row.items()
        )
        print(f"{title} ({len(row['characters'])}): {means}")


def _corpora(suite: str) -> list[Corpus]:
    """Each question in both wordings. Other repositories' questions stand in for those without an answer."""
    rows = [row for row in rows_of(OWN_LABELS / f"{suite}.jsonl") if row["style"] != "trace"]
    own = function_corpora({**row, "query": row[key], "style": kind} for key, kind in WORDINGS.items() for row in rows)
    corpora = []
    for corpus in own:
        others = [query for other in own if other is not corpus for query in other.queries]
        drawn = random.Random(corpus.repo).sample(others, FOREIGN_QUESTIONS)
        foreign = [replace(query, kind=f"foreign, {query.kind}", labels=()) for query in drawn]
        corpora.append(replace(corpus, suite=suite, queries=(*corpus.queries, *foreign)))
    return corpora


def _measures(vera: Vera, root: Path, query: Query) -> dict[str, float]:
    answer = vera.search_code(query.text)
    text, labels = answer.text, query.labels
    measures = {"characters": len(text), "says miss": MISS in text}
    if query.kind not in WORDINGS.values():
        return measures | ({"labels named": scoring.share_named(text, labels)} if labels else {})
    is_right = [shows_function(Hit(hit.file_path, hit.line_start, hit.line_end), labels) for hit in answer.hits]
    measures |= {"shows": scoring.shows(text, labels, root), "names": scoring.names(text, labels)}
    return measures | {"Hit@1": any(is_right[:1]), "Hit@5": any(is_right)}


def _calibrate(options: argparse.Namespace) -> None:
    """The applications stay out of it, so that they test it."""
    from benchmarks.answers.calibration import fit, observe
    from vera.search.confidence import CALIBRATION_FILE, calibration

    observations = []
    for corpus in _corpora("functions"):
        for model in ("none", options.model):
            with _opened(corpus, model, options) as (vera, _):
                observations += (each for query in corpus.queries for each in observe(vera, query))
    CALIBRATION_FILE.write_text(json.dumps(calibration() | fit(observations), indent=2) + "\n", encoding="utf-8")
    calibration.cache_clear()


@contextmanager
def _opened(corpus: Corpus, model: str, options: argparse.Namespace) -> Iterator[tuple[Vera, Path]]:
    root = options.checkouts.check_out(corpus)
    with Vera(root, model=model, index_dir=options.out / "indexes") as vera:
        until = time.monotonic() + MODEL_WAIT_SECONDS  # the Python API answers while the second stage is loading
        while model != "none" and "second_stage" not in vera.search_code("read a file", explain=True).text:
            if time.monotonic() > until:
                raise SystemExit("The second stage did not load. Run `vera doctor`.")
            time.sleep(0.5)
        yield vera, root


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.answers", description=__doc__)
    add = parser.add_argument
    add("--out", type=lambda text: Path(text).absolute(), required=True, help="folder for work trees and indexes")
    add("--clones", type=Path, action="append", default=[], help="folder of clones by name; repeatable")
    add("--model", default="none", help="a static model's folder, which also turns the second stage on")
    add("--labels", type=Path, help="folder of the file questions and the issues, to measure those too")
    add("--repos", type=lambda text: text.split(","), help="only these, separated by commas")
    add("--calibrate", action="store_true", help="first refit the chances, and store them in the package")
    return parser


if __name__ == "__main__":
    main()
