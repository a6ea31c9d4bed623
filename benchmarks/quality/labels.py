"""Read a folder of labelled queries, and group them by the tree that they are asked of."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SUITES = ("root", "whole", "issues")


@dataclass(frozen=True)
class Label:
    """A relevant file, from the repository's top. With no ranges, any part of it counts."""

    path: str
    grade: int = 1
    ranges: tuple[tuple[int, int], ...] = ()


@dataclass(frozen=True)
class Query:
    id: str
    kind: str
    text: str
    labels: tuple[Label, ...]


@dataclass(frozen=True)
class Corpus:
    """One folder of one commit, and the queries asked of it. The top folder is ""."""

    suite: str
    repo: str
    github: str
    commit: str
    folder: str
    language: str
    queries: tuple[Query, ...]


def load_suite(labels_dir: Path, suite: str) -> list[Corpus]:
    """`root` and `whole` hold the same questions, asked of the source folder or of everything."""
    if suite == "issues":
        return [_issue_corpus(row) for row in _rows(labels_dir / "issues.jsonl")]
    questions: dict[str, list[Query]] = defaultdict(list)
    for row in _rows(labels_dir / "questions.jsonl"):
        query_id = f"{row['repo']}: {row['query']}"
        questions[row["repo"]].append(Query(query_id, row["kind"], row["query"], _labels(row)))
    return [
        Corpus(
            suite=suite,
            repo=row["name"],
            github=row["github"],
            commit=row["commit"],
            folder=row["root"] if suite == "root" else "",
            language=row["language"],
            queries=tuple(questions[row["name"]]),
        )
        for row in _rows(labels_dir / "repos.jsonl")
    ]


def _issue_corpus(row: dict[str, Any]) -> Corpus:
    return Corpus(
        suite="issues",
        repo=row["github"].split("/")[1],
        github=row["github"],
        commit=row["commit"],
        folder="",
        language="",
        queries=(Query(row["id"], "issue", row["query"], _labels(row)),),
    )


def _labels(row: dict[str, Any]) -> tuple[Label, ...]:
    return tuple(
        Label(label["path"], label.get("grade", 1), _ranges(label.get("lines", []))) for label in row["relevant"]
    )


def _ranges(lines: list[Any]) -> tuple[tuple[int, int], ...]:
    # A question's label has one range, an issue's a list of them.
    pairs = [lines] if lines and isinstance(lines[0], int) else lines
    return tuple((start, end) for start, end in pairs)


def _rows(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())
