"""Measure a trace on the labelled flows: the labelled functions among its steps, its size and its time."""

import argparse
import json
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean, median

from benchmarks.opening import opened, parser_for_clones
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import OWN_LABELS, WORDINGS, Corpus, Query, own_corpora, rows_of
from benchmarks.quality.metrics import Hit, shows_function
from benchmarks.trace.fit import Example, example_of, refit
from vera import Vera
from vera.trace.chances import WEIGHTS_FILE, weights

FITTED_SUITES = ("apps", "flows")


def main() -> None:
    options = _parser().parse_args()
    checkouts = Checkouts(Clones(options.clones, options.out / "clones"), options.out / "work")
    corpora = [each for each in _corpora() if not options.repos or each.repo in options.repos]

    def each_opened(chosen: Sequence[Corpus]) -> Iterator[tuple[Corpus, Vera]]:
        for corpus in chosen:
            with opened(checkouts.check_out(corpus), options.model, options.out / "indexes") as vera:
                yield corpus, vera

    examples: dict[str, list[Example]] = {}
    if options.fit or options.held_out:
        fitted = [each for each in _corpora() if each.queries[0].kind.startswith(FITTED_SUITES)]
        examples = {
            each.repo: [example_of(vera, query) for query in each.queries] for each, vera in each_opened(fitted)
        }
    if options.fit:
        refit([each for own in examples.values() for each in own])
        WEIGHTS_FILE.write_text(json.dumps(weights(), indent=2) + "\n")
    rows: dict[str, list[dict[str, float]]] = defaultdict(list)
    for corpus, vera in each_opened(corpora):
        if options.held_out:
            refit([each for repo, own in examples.items() if repo != corpus.repo for each in own])
        for query in corpus.queries:
            rows[query.kind].append(measures := _measures(vera, query))
            rows[f"{corpus.repo}, {query.kind.partition(', ')[2]}"].append(measures)
    for title, own in sorted(rows.items()):
        means = [f"{name} {fmean(each[name] for each in own):.3f}" for name in ("functions", "steps", "characters")]
        times = [f"{name} {1000 * median(each[name] for each in own):.0f} ms" for name in ("search", "first", "again")]
        print(f"{title} ({len(own)}): {', '.join(means + times)}")


def _corpora() -> list[Corpus]:
    """Each flow in three wordings, of which stages have a line each. A query's kind is its file and its wording."""
    stages = {row["query"]: row["stages"] for row in rows_of(OWN_LABELS / "stages.jsonl")}
    asked = (
        {**row, "query": "\n".join(stages[row["query"]]) if key == "stages" else row[key], "style": f"{suite}, {words}"}
        for key, words in {**WORDINGS, "stages": "stages"}.items()
        for suite in (*FITTED_SUITES, "other_flows")
        for row in rows_of(OWN_LABELS / f"{suite}.jsonl")
        if row["style"] == "trace"
    )
    return own_corpora(asked, "flows")


def _measures(vera: Vera, query: Query) -> dict[str, float]:
    seconds = {}
    for name in ("search", "first", "again"):
        started = time.perf_counter()
        answer = vera.search_code(queries=query.text.split("\n"), trace=name != "search")
        text, seconds[name] = answer.text, time.perf_counter() - started
    steps = [Hit(each.file_path, each.line_start, each.line_end) for each in answer.hits]
    found = fmean(any(shows_function(step, [label]) for step in steps) for label in query.labels)
    return {"functions": found, "steps": len(steps), "characters": len(text), **seconds}


def _parser() -> argparse.ArgumentParser:
    parser = parser_for_clones("trace", __doc__)
    add = parser.add_argument
    add("--fit", action="store_true", help="first fit the weights and write them; give a model too")
    add("--held-out", action="store_true", help="measure each application with weights fitted without it")
    return parser


if __name__ == "__main__":
    main()
