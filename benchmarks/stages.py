"""Time the two ranking stages in one process, and weigh the second."""

import argparse
import os
import statistics
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import psutil

from benchmarks.quality.labels import OWN_LABELS, rows_of
from vera import Vera
from vera.settings import DEFAULT_RESCORER


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stages", description=__doc__)
    parser.add_argument("tree", type=Path, help="a checkout")
    parser.add_argument("--github", required=True, help="owner/name, whose labelled questions are asked")
    parser.add_argument("--model", type=Path, required=True, help="a static model's folder")
    options = parser.parse_args()
    queries = [row["query"] for row in rows_of(OWN_LABELS / "functions.jsonl") if row["github"] == options.github]
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(VERA_HOME=home, VERA_INDEX_DIR=home, VERA_RESCORER="none")
        with Vera(options.tree, model=options.model) as vera:
            _seconds(vera, queries)
            first, before = _seconds(vera, queries), psutil.Process().memory_info().rss
            os.environ["VERA_RESCORER"] = DEFAULT_RESCORER
            with Vera(options.tree, model=options.model) as both:
                while "second_stage" not in str(both.search_code("read a file", explain=True).hits):
                    time.sleep(0.5)
                unseen, cached = _seconds(both, queries), _seconds(both, [f"{query} ?" for query in queries])
                added = psutil.Process().memory_info().rss - before
    _report("First stage", first)
    _report("Second stage, first time", [each - base for each, base in zip(unseen, first, strict=True)])
    _report("Second stage, cached", [each - base for each, base in zip(cached, first, strict=True)])
    print(f"Memory added: {added / 1e6:.0f} MB")


def _seconds(vera: Vera, queries: Sequence[str]) -> list[float]:
    times = []
    for query in queries:
        started = time.perf_counter()
        vera.search_code(query)
        times.append(time.perf_counter() - started)
    return times


def _report(title: str, seconds: Sequence[float]) -> None:
    print(f"{title}: median {statistics.median(seconds) * 1000:.1f} ms, slowest {max(seconds) * 1000:.1f} ms")


if __name__ == "__main__":
    main()
