"""Rank the chunks for one query, lazily and in an order that does not depend on how many are asked for.

A chunk's score is the weighted sum of its signals, fitted as the logarithm of its odds. Some questions want a function
and some a topic's file, and their wording only hints at which. So a file's best chunk also gets the odds that the file
as a whole is wanted, from a second set of weights over the same signals.
"""

import json
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vera.deadline import Deadline
from vera.records import Symbol
from vera.search.candidates import Candidates
from vera.search.corpus import Column, Corpus, File, Place, Weights
from vera.search.extents import MIN_DEFINITION_LINES
from vera.search.query import Query
from vera.search.signals import SIGNALS
from vera.store.protocols import Near

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
WIDENING = 4
# Wording is never proof: a very good function can win a topic, and a very good file counts for any question.
FILE_LOG_ODDS_RANGE = (-2.5, 5.0)
TOPIC_LOG_ODDS = 3.5
SENTENCE_STOP_WORDS = 3
# When lines are packed, what a hit pays for the logarithm of its length. Scraps gain nothing.
LENGTH_COST = 0.7
WITHOUT_KEYWORDS = {"chunk": {"vector": 8.0, "other_role": -2.0}}

Table = dict[str, dict[str, dict[str, float]]]


class Ranked(NamedTuple):
    file: File
    start: int
    end: int
    symbol: Symbol | None
    score: float
    signals: Mapping[str, float]  # each one's part of the score
    query: Query
    is_topical: bool = False  # the query reads like a topic, which files answer better than one function does
    cosine: float | None = None  # by the second stage


@cache
def weight_table() -> Table:
    """By kind of query, group and signal. `fixed` adds to `chunk` and `file`; all others are fitted."""
    table: Table = json.loads(WEIGHTS_FILE.read_bytes())
    return table


def uses_vectors(kind: str) -> bool:
    return any("vector" in group for group in weight_table()[kind].values())


def is_sentence(query: Query) -> bool:
    """A person's sentence has few of the code's words, so other signals count than for an agent's keywords."""
    return query.kind == "question" and query.stop_word_count >= SENTENCE_STOP_WORDS


def weights_for(query: Query) -> Mapping[str, Weights]:
    groups = weight_table()[query.kind]
    return {**groups, "chunk": groups["chunk_of_sentence"]} if is_sentence(query) else groups


def rank(
    corpus: Corpus, query: Query, near: Near | None, deadline: Deadline, *, keywords: bool, packing: bool
) -> Iterator[Ranked]:
    """Each round takes more candidates, and ranks those that the rounds before it did not have."""
    groups = weights_for(query) if keywords else WITHOUT_KEYWORDS
    seen: set[Place] = set()
    breadth = 1
    while True:
        candidates = Candidates(corpus, query, near, keywords=keywords, breadth=breadth)
        parts = _parts(candidates, groups, deadline, packing) if candidates.places else {}
        scores = _total(parts, candidates)
        is_topical = bool(parts) and _file_log_odds(candidates, groups) >= TOPIC_LOG_ODDS
        for row in np.argsort(-scores.round(4), kind="stable").tolist():
            if (place := candidates.places[row]) not in seen:
                signals = {name: float(column[row]) for name, column in parts.items() if column[row]}
                start, end, symbol = candidates.extents[row]
                yield Ranked(place.file, start, end, symbol, float(scores[row]), signals, query, is_topical)
        if candidates.is_complete or deadline.has_passed():
            return
        seen.update(candidates.places)
        breadth *= WIDENING


def _parts(
    candidates: Candidates, groups: Mapping[str, Weights], deadline: Deadline, packing: bool
) -> dict[str, Column]:
    def weighted(*names: str) -> dict[str, Column]:
        weights = {name: weight for group in names for name, weight in groups.get(group, {}).items()}
        return {name: weight * SIGNALS[name](candidates) for name, weight in deadline.checked(weights.items())}

    parts = weighted("chunk", "fixed")
    if "file" in groups:
        log_odds = float(np.clip(_file_log_odds(candidates, groups), *FILE_LOG_ODDS_RANGE))
        as_files = _total(weighted("file", "fixed"), candidates)
        parts["best_in_file"] = _file_lift(candidates, _total(parts, candidates), as_files, log_odds)
    if packing:
        lengths = np.array([extent.end - extent.start + 1 for extent in candidates.extents])
        costs = LENGTH_COST * np.log(np.maximum(1, lengths / MIN_DEFINITION_LINES))
        costs[_total(parts, candidates).argmax()] = 0  # however small the budget, it starts with the best hit
        parts["length"] = -costs
    return parts


def _file_log_odds(candidates: Candidates, groups: Mapping[str, Weights]) -> float:
    return float(sum(weight * SIGNALS[name](candidates)[0] for name, weight in groups.get("file_odds", {}).items()))


def _file_lift(candidates: Candidates, as_chunks: Column, as_files: Column, log_odds: float) -> Column:
    """What each file's best chunk gains when the chance that its file is wanted is added to its own."""
    by_score = np.argsort(-as_chunks.round(4), kind="stable")
    leaders = by_score[np.unique(candidates.file_rows[by_score], return_index=True)[1]]
    lift = np.zeros(len(as_chunks))
    file_chances, own_chances = _log_softmax(candidates.best_by_file(as_files)), _log_softmax(as_chunks)[leaders]
    lift[leaders] = np.logaddexp(0, log_odds + file_chances - own_chances)
    return lift


def _total(parts: Mapping[str, Column], candidates: Candidates) -> Column:
    return sum(parts.values(), np.zeros(len(candidates.places)))


def _log_softmax(scores: Column) -> Column:
    return np.asarray(scores - np.logaddexp.reduce(scores))
