"""Score and fit `vera impact` on commits, review merged ones, check its commands by breaking functions, or time it."""

import argparse
import json
from collections import defaultdict
from pathlib import Path

from benchmarks.impact.collect import collect
from benchmarks.impact.commits import review_commits
from benchmarks.impact.examples import QUESTIONS, example_of
from benchmarks.impact.fit import BASELINES, fit_of, held_out, load_cases, scored
from benchmarks.impact.mutations import Suite, check_by_mutation
from benchmarks.impact.speed import measure_speed
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import rows_of
from vera.impact.ranking import WEIGHTS_FILE

LABELS = {"labelled": "commits.jsonl", "mined": "mined_commits.jsonl"}
# Ablations: the words that the names of a source's measures hold.
SOURCES = {
    "history": ("together", "commits", "freshness"),
    "references": ("reach", "uses_", "lacks", "import"),
    "words": ("_words", "similar", "same_passage"),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.impact", description=__doc__)
    parser.add_argument("--work", type=Path, required=True, help="for checkouts and results")
    commands = parser.add_subparsers(required=True, dest="command")
    fit = commands.add_parser(
        "fit", help="measure the labelled commits, and cross-validate the signals of weights.json"
    )
    fit.add_argument("--clones", type=Path, action="append", default=[], help="a folder of clones")
    fit.add_argument("--write", action="store_true", help="and rewrite it")
    review = commands.add_parser("review", help="count the breaks that are reported in merged commits")
    review.add_argument("clones", type=Path, nargs="+")
    review.add_argument("--count", type=int, default=10, help="of each clone")
    review.add_argument("--skip", type=int, default=0, help="leave out so many of the latest")
    mutate = commands.add_parser("mutate", help="break functions one at a time, and run the printed commands")
    speed = commands.add_parser("speed", help="time ten-file changes")
    for each, count in ((mutate, 30), (speed, 5)):
        each.add_argument("tree", type=Path, help="a clean checkout, which is edited and restored")
        each.add_argument("folder", help="of its source")
        each.add_argument("--count", type=int, default=count)
    mutate.add_argument("suite", help="a command that runs all tests")
    mutate.add_argument("--options", required=True, help="that make its runner stop at the first failure: --options=-x")
    mutate.add_argument("--cover", type=Path, help='JSON whose "functions" hold each PATH:LINE that some test enters')
    mutate.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    work = options.work.resolve()
    match options.command:
        case "fit":
            _collect(Clones(options.clones, work / "clones"), work)
            _fit(work, write=options.write)
        case "review":
            review_commits(options.clones, options.count, options.skip, work)
        case "mutate":
            suite = Suite(options.tree.resolve(), options.suite, options.options, work)
            check_by_mutation(suite, options.folder, options.count, options.seed, options.cover)
        case "speed":
            measure_speed(options.tree.resolve(), options.folder, options.count)


def _collect(clones: Clones, work: Path) -> None:
    for kind, name in LABELS.items():
        commits = defaultdict(list)
        for row in rows_of(Path(__file__).parents[1] / "labels" / name):
            if row["kind"] in QUESTIONS:
                commits[row["github"]].append((row["commit"], QUESTIONS[row["kind"]]))
        for github, own in commits.items():
            clone = clones.of(folder := github.rpartition("/")[2], github)
            collect(clone, (example_of(clone, *each) for each in own), work / "trees" / folder, work / kind / folder)
            print(f"Stored the {kind} commits of {folder}", flush=True)


def _fit(work: Path, *, write: bool) -> None:
    weights = json.loads(WEIGHTS_FILE.read_bytes())
    for question in QUESTIONS.values():
        cases = load_cases(work, question, weights[question])
        fit = fit_of(cases, weights[question])
        rows = {title: [scored(case, baseline) for case in cases] for title, baseline in BASELINES.items()}
        for source, marks in SOURCES.items():
            left_out = [name for name in fit.weights if any(mark in name for mark in marks)]
            rows[f"Without {source}"] = held_out(fit, cases, left_out)
        rows |= {f"Without `{name}`": held_out(fit, cases, [name]) for name in fit.weights}
        rows["All"] = held_out(fit, cases)
        count = sum(case.is_labelled for case in cases)
        print(f"\n| {question}: Recall@5 / Recall@10 / MRR | {count} labelled | {len(cases) - count} mined |")
        print("|---|---|---|")
        for title, scores in rows.items():
            print(f"| {title} | {_means(scores[:count])} | {_means(scores[count:])} |")
        weights[question] = {name: round(weight, 3) for name, weight in fit.weights.items()}
    if write:
        WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n", encoding="utf-8")


def _means(scores: list[tuple[float, float, float]]) -> str:
    return " / ".join(f"{sum(column) / len(column):.3f}" for column in zip(*scores, strict=True))


if __name__ == "__main__":
    main()
