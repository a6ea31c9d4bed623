"""Review a project's latest commits as ranges. They were merged, so a certain break in one is most likely false."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from benchmarks.quality.clones import git
from benchmarks.quality.commits import is_source
from vera import Vera


class Reviewed(NamedTuple):
    has_a_break: bool
    has_a_certain_break: bool
    could_break: bool  # it removes or renames a symbol, or changes a signature
    file_count: int
    characters: int


def review_commits(clones: list[Path], count: int, skipped: int, work: Path) -> None:
    os.environ["VERA_MODEL"] = "none"
    found = [each for clone in clones for each in _reviewed(clone, work / "trees" / clone.name, count, skipped)]
    print(f"Of {len(found)} commits, {sum(each.could_break for each in found)} remove, rename or re-sign a symbol.")
    print(f"With a likely break: {sum(each.has_a_break for each in found)}.", end=" ")
    print(f"With a certain one: {sum(each.has_a_certain_break for each in found)}.")
    sizes = [each.characters for each in found if each.file_count == 1]
    print(f"Characters, {len(sizes)} of one file: median {median(sizes):.0f}, p90 {quantiles(sizes, n=10)[-1]:.0f}.")
    print(f"Characters for all: median {median(each.characters for each in found):.0f}.")


def _reviewed(clone: Path, tree: Path, count: int, skipped: int) -> Iterator[Reviewed]:
    """The commits of the default branch itself that change source, each against its first parent."""
    if not tree.exists():
        git("clone", "--quiet", "--shared", clone, tree, success=(0, 128))
    log = git(
        "-C",
        tree,
        "log",
        "--first-parent",
        "--min-parents=1",
        "-m",
        "--no-renames",
        "-n1000",
        "--name-only",
        "--format=%x00%H",
    )
    commits = [id for id, *paths in map(str.split, log.split("\0")[1:]) if any(map(is_source, paths))]
    with Vera(tree) as vera:
        for commit in commits[skipped : skipped + count]:
            answer = vera.find_references(since=f"{commit}^..{commit}")
            breaks = [each for each in answer.data["callers"] if each["likely_break"]]
            for each in breaks:
                how = "certain" if each["certain"] else "maybe"
                print(
                    f"{tree.name} {commit[:10]} {how} {each['file_path']}:{each['line']} {each['problem']}", flush=True
                )
            could_break = any(each["change"] not in ("added", "modified") for each in answer.data["symbols"])
            is_certain = any(each["certain"] for each in breaks)
            yield Reviewed(bool(breaks), is_certain, could_break, len(answer.data["files"]), len(answer.text))
