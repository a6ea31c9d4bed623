"""Queries that only train: more labelled functions, and fixes mined from the labelled repositories' histories.

One index serves many commits: those that follow a checked-out commit are asked there, if the lines that they change
are already in it.
"""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from benchmarks.quality.clones import Clones, git
from benchmarks.quality.commits import Commit, changes_at, read_commits
from benchmarks.quality.labels import Corpus, Query, function_corpora, labels_of_changes, rows_of

WRITTEN_FILE = Path(__file__).with_name("functions.jsonl")  # model-labelled
SPANS = {"functions": 3, "whole": 1}  # for each repository of these suites
COMMITS_IN_SPAN = 400
QUERIES_IN_SPAN = 50
MAX_FILES, MAX_HUNKS, MAX_LINES = 2, 6, 60
MIN_WORDS = 5

_CHORE = re.compile(
    r"\b(?:typos?|spelling|lint\w*|clippy|rubocop|format(?:ting)?|fmt|style|whitespace|warnings?|bump|release|version"
    r"|revert|merge|docs?|documentation|comments?|tests?|ci|chore|refactor\w*|rename|clean ?up|unused|deps?|nits?)\b",
    re.IGNORECASE,
)


def training_corpora(labels: Path, suites: Mapping[str, Sequence[Corpus]], clones: Clones) -> Iterator[Corpus]:
    names = {corpus.github: corpus.repo for suite in SPANS for corpus in suites[suite]}
    for corpus in function_corpora(rows_of(WRITTEN_FILE)):
        yield replace(corpus, suite="written", repo=names[corpus.github])
    held_out = {row["commit"] for row in rows_of(labels / "commits.jsonl")}
    for suite, spans in SPANS.items():
        for corpus in suites[suite]:
            yield from mine(corpus, clones, spans, held_out)


def mine(corpus: Corpus, clones: Clones, spans: int, held_out: Collection[str]) -> Iterator[Corpus]:
    """`held_out` are the ids of the commits that the benchmark asks."""
    clone = clones.of(corpus.repo, corpus.github)
    line = git("-C", clone, "rev-list", "--first-parent", corpus.commit).split()
    step = min(COMMITS_IN_SPAN, len(line) // (spans + 1))
    for span in range(spans if step else 0):
        last, base = line[span * step], line[(span + 1) * step]
        commits = reversed(list(read_commits(clone, f"{base}..{last}")))
        wanted = (commit for commit in commits if commit.id not in held_out and _is_a_small_fix(commit))
        moved = ((commit, changes_at(clone, commit, base)) for commit in wanted)
        queries = (
            Query(commit.id, "fix", commit.subject, labels_of_changes(lines)) for commit, lines in moved if lines
        )
        if asked := tuple(islice(queries, QUERIES_IN_SPAN)):
            yield replace(corpus, suite="mined", commit=base, folder="", queries=asked)


def _is_a_small_fix(commit: Commit) -> bool:
    return (
        0 < len({change.path for change in commit.changes}) <= MAX_FILES
        and len(commit.changes) <= MAX_HUNKS
        and sum(change.end - change.start + 1 for change in commit.changes) <= MAX_LINES
        and len(commit.subject.split()) >= MIN_WORDS
        and not _CHORE.search(commit.subject)
    )
