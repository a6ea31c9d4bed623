"""How an index ranks after a part of its files has changed, against a fresh index of the same files."""

import argparse
import random
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.quality.checkouts import Checkouts
from benchmarks.quality.clones import Clones
from benchmarks.quality.labels import OWN_LABELS, Corpus, asked_both_ways, rows_of
from benchmarks.quality.metrics import FUNCTIONS_SCORED, Hit, shows_function
from vera import Vera
from vera.arguments import Filters
from vera.workspace.call import Call

CHANGED_SHARE = 0.3
UPDATES = 5


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.churn", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="folder for work trees")
    parser.add_argument("--clones", type=Path, action="append", default=[], help="folder of clones by name")
    options = parser.parse_args()
    checkouts = Checkouts(Clones(options.clones, options.out / "clones"), options.out / "work")
    rows = []
    for corpus in asked_both_ways(rows_of(OWN_LABELS / "functions.jsonl"), "functions"):
        root = checkouts.check_out(corpus)
        with TemporaryDirectory() as indexes:
            with Vera(root, model="none", index_dir=Path(indexes, "updated")) as vera:
                _churn(vera, root)
                updated = _rankings(vera, corpus)
            with Vera(root, model="none", index_dir=Path(indexes, "fresh")) as vera:
                rows += zip(corpus.queries, updated, _rankings(vera, corpus), strict=True)
    print(f"The same first hit: {fmean(ours[:1] == theirs[:1] for _, ours, theirs in rows):.3f} of {len(rows)}")
    for title, side in (("updated", 1), ("fresh", 2)):
        ranks = ([at for at, hit in enumerate(row[side], 1) if shows_function(hit, row[0].labels)] for row in rows)
        print(f"MRR, {title}: {fmean(1 / found[0] if found else 0 for found in ranks):.3f}")


def _churn(vera: Vera, root: Path) -> None:
    """A line is added at a file's end, so the labels' lines hold."""
    with vera.workspace.views(Filters(), Call()) as (view,):
        paths = [file.path for file in view.files()]
    changed = random.Random(0).sample(paths, int(CHANGED_SHARE * len(paths)))
    for update in range(UPDATES):
        for path in changed[update::UPDATES]:
            with (root / path).open("ab") as file:
                file.write(b"\n")
        vera.get_stats()


def _rankings(vera: Vera, corpus: Corpus) -> list[list[Hit]]:
    answers = (vera.search_code(query.text, limit=FUNCTIONS_SCORED) for query in corpus.queries)
    return [[Hit(hit.file_path, hit.line_start, hit.line_end) for hit in answer.hits] for answer in answers]


if __name__ == "__main__":
    main()
