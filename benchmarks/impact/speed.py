"""The time of a call on a ten-file change, in a process that has answered before."""

import os
import random
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks.impact.mutations import FAULT, Mutant, mutants_of
from vera import Vera

FILES = 10
REPEATS = 5


def measure_speed(tree: Path, folder: str, changes: int) -> None:
    """Each change edits one function in each of ten files that are drawn at random."""
    os.environ["VERA_MODEL"] = "none"
    times: dict[str, list[tuple[float, float]]] = {"first call": [], "again": [], "after one more edit": []}
    with Vera(tree) as vera:
        vera.get_stats()
        for seed in range(changes):
            chosen = _draw(tree, folder, random.Random(seed))
            originals = {each.path: (tree / each.path).read_bytes() for each in chosen}
            try:
                for each in chosen:
                    (tree / each.path).write_bytes(each.source)
                times["first call"].append(_timed(vera.find_references))
                times["again"] += [_timed(vera.find_references) for _ in range(REPEATS)]
                (tree / chosen[0].path).write_bytes(chosen[0].source.replace(FAULT, b"still " + FAULT))
                times["after one more edit"].append(_timed(vera.find_references))
            finally:
                for path, source in originals.items():
                    (tree / path).write_bytes(source)
    for name, pairs in times.items():
        wall, own = ([round(each * 1000) for each in column] for column in zip(*pairs, strict=True))
        print(f"{name}: median {statistics.median(wall)} ms, most {max(wall)} ms; ", end="")
        print(f"CPU without the parser's: median {statistics.median(own)} ms, most {max(own)} ms")


def _draw(tree: Path, folder: str, draws: random.Random) -> list[Mutant]:
    paths = sorted(path.relative_to(tree).as_posix() for path in (tree / folder).rglob("*.*"))
    by_file = (mutants_of(tree, path) for path in draws.sample(paths, len(paths)))
    return [draws.choice(found) for _, found in zip(range(FILES), filter(None, by_file), strict=False)]


def _timed(call: Callable[[], object]) -> tuple[float, float]:
    """Wall and CPU seconds, with git's."""
    started, before = time.perf_counter(), sum(os.times()[:4])
    call()
    return time.perf_counter() - started, sum(os.times()[:4]) - before
