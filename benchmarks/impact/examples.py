"""A commit as a question: apply a part of it to its parent, and predict the rest."""

from pathlib import Path
from typing import NamedTuple

from benchmarks.quality.clones import git
from benchmarks.quality.commits import is_source
from vera.files.roles import scope_of
from vera.impact.ranking import Question
from vera.syntax.languages import detect_language

QUESTIONS: dict[str, Question] = {"tests": "tests", "ripple": "related"}


class Example(NamedTuple):
    question: Question
    commit: str
    time: int
    applied: dict[str, str]  # git's letter for each file
    right: list[str]


def example_of(clone: Path, commit: str, question: Question) -> Example:
    """A file that the commit adds cannot be predicted, so it is never a right answer."""
    show = ("-C", clone, "show", "--no-renames", "-z", commit)
    time, *fields = git(*show, "--format=%ct", "--name-status").replace("\0\n", "\0").split("\0")[:-1]
    letters = dict(zip(fields[1::2], fields[0::2], strict=True))
    sources = {path: letter for path, letter in letters.items() if is_source(path)}
    if question == "tests":
        right = [path for path, letter in letters.items() if letter == "M" and _is_test(path)]
        return Example(question, commit, int(time), sources, right)
    rows = (row.split("\t", 2) for row in git(*show, "--format=", "--numstat", success=(0, 128)).split("\0")[:-1])
    sizes = {path: int(added) + int(removed) for added, removed, path in rows if path in sources and added != "-"}
    applied = {path: sources[path] for path in sorted(sizes, key=lambda path: -sizes[path])[:1]}
    right = [path for path, letter in sources.items() if letter != "A" and path not in applied]
    return Example(question, commit, int(time), applied, right)


def apply(tree: Path, example: Example) -> None:
    # Status 1 also means that the clone lacks a large file, while everything else was checked out.
    git("-C", tree, "checkout", "--quiet", "--force", "--detach", f"{example.commit}^", success=(0, 1))
    for path, letter in example.applied.items():
        if letter == "D":
            (tree / path).unlink()
    if kept := [path for path, letter in example.applied.items() if letter != "D"]:
        git("--literal-pathspecs", "-C", tree, "checkout", "--quiet", example.commit, "--", *kept)


def _is_test(path: str) -> bool:
    category = detect_language(path, b"", {}).category
    return category == "code" and scope_of(path, category) == "tests"
