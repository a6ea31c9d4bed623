"""Measures the catalog at VERA_CATALOG_URL. It writes only to indexes whose names start with `bench-`."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from benchmarks.catalog.cluster import Catalog
from benchmarks.catalog.parity import compare
from benchmarks.catalog.publishing import one_file_commits, publish_missing, totals
from benchmarks.catalog.searching import search_all, search_few_and_all
from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import Corpus, load_suite

STEPS = ("publish", "search", "scale", "edit", "parity")
WHOLE, FEW = Catalog("bench-all"), Catalog("bench-few")
SCALE = 10


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.catalog", description=__doc__)
    parser.add_argument("labels", type=Path, help="the folder of repos.jsonl and questions.jsonl")
    parser.add_argument("--work", type=Path, required=True, help="a folder for checkouts and local indexes")
    parser.add_argument("--clones", type=Path, action="append", default=[], help="a folder of clones; else GitHub's")
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS, help="search and scale need publish")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="search asks every N-th question")
    parser.add_argument("--repos", nargs="+", default=[], help="for edit and parity; default: all")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    checkouts = Checkouts(Clones(options.clones, options.work / "clones"), options.work.resolve())
    for step in options.steps:
        print(f"## {step}", flush=True)
        for line in _run(step, options, checkouts):
            print(line, flush=True)


def _run(step: str, options: argparse.Namespace, checkouts: Checkouts) -> Iterator[str]:
    corpora = load_suite(options.labels, "functions" if step == "parity" else "whole", checkouts.clones)
    chosen = [each for each in corpora if each.repo in options.repos or not options.repos]
    if step == "publish":
        yield from publish_missing(WHOLE, corpora, checkouts)
        yield from totals(WHOLE, checkouts)
    elif step == "search":
        yield from search_all(WHOLE, corpora, options.every, checkouts.work)
    elif step == "scale":
        yield from publish_missing(FEW, few := _a_tenth(corpora), checkouts)
        yield from search_few_and_all(FEW, WHOLE, few, checkouts.work)
    elif step == "edit":
        for corpus in chosen:
            yield from one_file_commits(Catalog("bench-edit"), corpus, checkouts)
    else:
        yield from compare(Catalog("bench-parity"), chosen, checkouts)


def _a_tenth(corpora: list[Corpus]) -> list[Corpus]:
    """The middle one of each ten, in order of size."""
    sizes = {row["name"]: row["size_bytes"] for row in WHOLE.publish("--list")}
    return sorted(corpora, key=lambda each: sizes[each.repo])[SCALE // 2 :: SCALE]


if __name__ == "__main__":
    main()
