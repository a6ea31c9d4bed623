"""Measure the default answer of a search: its size, and whether it shows or names the labelled function."""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.answers import scoring
from benchmarks.answers.questions import with_foreign_questions
from benchmarks.opening import opened, parser_for_clones
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import WORDINGS, Query, load_suite
from benchmarks.quality.metrics import Hit, shows_function
from vera import Vera

MISS = "No good match"


def main() -> None:
    options = _parser().parse_args()
    clones = Clones(options.clones, options.out / "clones")
    checkouts = Checkouts(clones, options.out / "work")
    corpora = [*with_foreign_questions("apps"), *with_foreign_questions("functions")]
    for suite in ("whole", "issues") if options.labels else ():
        corpora += checkouts.in_date_order(load_suite(options.labels, suite, clones))
    rows: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for corpus in (corpus for corpus in corpora if not options.repos or corpus.repo in options.repos):
        with opened(root := checkouts.check_out(corpus), options.model, options.out / "indexes") as vera:
            for query in corpus.queries:
                for name, value in _measures(vera, root, query).items():
                    rows[f"{corpus.suite}, {query.kind}"][name].append(value)
    for title, row in sorted(rows.items()):
        means = ", ".join(
            f"{name} {fmean(values):.{0 if name == 'characters' else 3}f}" for name, values in row.items()
        )
        print(f"{title} ({len(row['characters'])}): {means}")


def _measures(vera: Vera, root: Path, query: Query) -> dict[str, float]:
    answer = vera.search_code(query.text)
    text, labels = answer.text, query.labels
    measures = {"characters": len(text), "says miss": MISS in text}
    if query.kind not in WORDINGS.values():
        return measures | ({"labels named": scoring.share_named(text, labels)} if labels else {})
    is_right = [shows_function(Hit(hit.file_path, hit.line_start, hit.line_end), labels) for hit in answer.hits]
    measures |= {"shows": scoring.shows(text, labels, root), "names": scoring.names(text, labels)}
    return measures | {"Hit@1": any(is_right[:1]), "Hit@5": any(is_right)}


def _parser() -> argparse.ArgumentParser:
    parser = parser_for_clones("answers", __doc__)
    add = parser.add_argument
    add("--labels", type=Path, help="folder of the file questions and the issues, to measure those too")
    return parser


if __name__ == "__main__":
    main()
