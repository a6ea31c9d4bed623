"""Fixes mined from a labelled repository's history, as queries.

One index serves many commits: those that follow a checked-out commit are asked there, if the lines that they change
are already in it.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import islice

from benchmarks.quality.clones import Clones, git
from benchmarks.quality.commits import Commit, changes_at, read_commits
from benchmarks.quality.labels import Corpus, Query, labels_of_changes

SPANS = 2
COMMITS_IN_SPAN = 400
QUERIES_IN_SPAN = 50
MAX_FILES, MAX_HUNKS, MAX_LINES = 2, 6, 60
MIN_WORDS = 5

_CHORE = re.compile(
    r"\b(?:typos?|spelling|lint\w*|clippy|rubocop|format(?:ting)?|fmt|style|whitespace|warnings?|bump|release|version"
    r"|revert|merge|docs?|documentation|comments?|tests?|ci|chore|refactor\w*|rename|clean ?up|unused|deps?|nits?)\b",
    re.IGNORECASE,
)


def mine(corpus: Corpus, clones: Clones, held_out: Collection[str]) -> Iterator[Corpus]:
    """`held_out` are the ids of the commits that the benchmark asks."""
    clone = clones.of(corpus.repo, corpus.github)
    line = git("-C", clone, "rev-list", "--first-parent", corpus.commit).split()
    step = min(COMMITS_IN_SPAN, len(line) // (SPANS + 1))
    for span in range(SPANS if step else 0):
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
