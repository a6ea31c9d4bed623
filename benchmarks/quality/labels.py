"""Read a folder of labelled queries, and group them by the tree that they are asked of."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.quality.clones import Clones
from benchmarks.quality.commits import Change, read_commits

OWN_LABELS = Path(__file__).parents[1] / "labels"
SUITES = ("functions", "fixes", "root", "whole", "issues")
WORDINGS = {"agent_query": "an agent's words", "query": "a user's words"}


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


def load_suite(labels_dir: Path, suite: str, clones: Clones) -> list[Corpus]:
    """`root` and `whole` hold the same questions, asked of the source folder or of everything."""
    if suite == "functions":
        return own_corpora(rows_of(OWN_LABELS / "functions.jsonl"), suite)
    if suite == "fixes":
        return [_fix_corpus(row, clones) for row in rows_of(OWN_LABELS / "commits.jsonl") if row["kind"] == "fix"]
    if suite == "issues":
        return [_issue_corpus(row) for row in rows_of(labels_dir / "issues.jsonl")]
    questions: dict[str, list[Query]] = defaultdict(list)
    for row in rows_of(labels_dir / "questions.jsonl"):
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
        for row in rows_of(labels_dir / "repos.jsonl")
    ]


def labels_of_changes(changes: Iterable[Change]) -> tuple[Label, ...]:
    ranges: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for change in changes:
        ranges[change.path].append((change.start, change.end))
    return tuple(Label(path, 1, tuple(lines)) for path, lines in ranges.items())


def own_corpora(rows: Iterable[dict[str, Any]], suite: str) -> list[Corpus]:
    queries: dict[tuple[str, str], list[Query]] = defaultdict(list)
    for row in rows:
        answers = tuple(
            Label(answer["path"], answer.get("grade", 1), _ranges(answer.get("lines", []))) for answer in row["answers"]
        )
        query = Query(f"{row['github']}: {row['query']}", row["style"], row["query"], answers)
        queries[row["github"], row["commit"]].append(query)
    return [_corpus(suite, github, commit, *asked) for (github, commit), asked in queries.items()]


def asked_both_ways(rows: Iterable[dict[str, Any]], suite: str) -> list[Corpus]:
    """Each question about a function in an agent's words and in a user's. Its kind says which, and then its style."""
    asked = (
        {**row, "query": row[key], "style": f"{words}, {row['style']}"}
        for row in rows
        if row["style"] != "trace"
        for key, words in WORDINGS.items()
    )
    return own_corpora(asked, suite)


def _fix_corpus(row: dict[str, Any], clones: Clones) -> Corpus:
    (commit,) = read_commits(clones.of(_name(row["github"]), row["github"]), "-1", row["commit"])
    query = Query(commit.id, "fix", commit.subject, labels_of_changes(commit.changes))
    return _corpus("fixes", row["github"], commit.parent, query)


def _issue_corpus(row: dict[str, Any]) -> Corpus:
    return _corpus("issues", row["github"], row["commit"], Query(row["id"], "issue", row["query"], _labels(row)))


def _corpus(suite: str, github: str, commit: str, *queries: Query) -> Corpus:
    return Corpus(suite, _name(github), github, commit, folder="", language="", queries=queries)


def _name(github: str) -> str:
    return github.split("/")[1]


def _labels(row: dict[str, Any]) -> tuple[Label, ...]:
    return tuple(
        Label(label["path"], label.get("grade", 1), _ranges(label.get("lines", []))) for label in row["relevant"]
    )


def _ranges(lines: list[Any]) -> tuple[tuple[int, int], ...]:
    # A question's label has one range, an issue's a list of them.
    pairs = [lines] if lines and isinstance(lines[0], int) else lines
    return tuple((start, end) for start, end in pairs)


def rows_of(path: Path) -> Iterator[dict[str, Any]]:
    with path.open(encoding="utf-8-sig") as lines:
        yield from (json.loads(line) for line in lines if line.strip())
