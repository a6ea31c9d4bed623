"""How likely each of a query's best hits is to be the one that is wanted, and how likely it is that none is.

`python -m benchmarks.fit --write` fits the numbers, with and without the second stage.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from vera.search.corpus import Column, Corpus, Weights
from vera.search.query import Query
from vera.search.ranking import Ranked
from vera.search.vocabulary import FILLER_TERMS
from vera.terms import STOP_WORDS, term_text, terms

CALIBRATION_FILE = Path(__file__).with_name("calibration.json")
HITS_JUDGED_FOR_A_MISS = 3
MISS_CHANCE = 0.85
MATCHING_COVERAGE = 0.6
# A term that more files hold than this is taken to be in code, without a look at them.
MAX_FILES_WITH_A_FOREIGN_TERM = 50

Calibration = dict[str, dict[str, dict[str, float]]]  # by stage, "hit" or "miss", and kind of evidence


@cache
def calibration() -> Calibration:
    table: Calibration = json.loads(CALIBRATION_FILE.read_bytes())
    return table


def stage_of(best: Sequence[Ranked]) -> str:
    return "first_stage" if all(ranked.cosine is None for ranked in best) else "second_stage"


def chances(best: Sequence[Ranked]) -> Column:
    """For each of one query's hits, given that one of them is right."""
    logits = np.array([_log_odds(hit_evidence(ranked), calibration()[stage_of(best)]["hit"]) for ranked in best])
    return np.asarray(np.exp(logits - np.logaddexp.reduce(logits)))


def is_a_miss(best: Sequence[Ranked]) -> bool:
    """Whether the repository very likely has no answer. A hit that holds most of the question is always a match."""
    evidence = miss_evidence(best)
    log_odds = _log_odds(evidence, calibration()[stage_of(best)]["miss"])
    return evidence["coverage"] < MATCHING_COVERAGE and log_odds >= math.log(MISS_CHANCE / (1 - MISS_CHANCE))


def hit_evidence(ranked: Ranked) -> dict[str, float]:
    """The ranking lifts each file's best hit in case a file is wanted. That says little about a function."""
    is_about_a_function = ranked.query.kind == "question" and not ranked.is_topical
    return {
        "score": ranked.score,
        "best_in_file": ranked.signals.get("best_in_file", 0.0) * is_about_a_function,
        "coverage": ranked.signals.get("coverage", 0.0) * is_about_a_function,
    }


def miss_evidence(best: Sequence[Ranked]) -> dict[str, float]:
    """Scores only compare hits with each other. These say whether the first ones are any good."""
    cosines = [ranked.cosine for ranked in best if ranked.cosine is not None]
    return {
        "baseline": 1.0,
        "terms": math.log(max(1, len(best[0].query.title))),
        "coverage": max(map(_coverage, best[:HITS_JUDGED_FOR_A_MISS])),
        "score": best[0].score,
    } | ({"cosine": max(cosines)} if cosines else {})


def lacking_words(query: Query, corpus: Corpus) -> tuple[list[str], float]:
    """Those of its words that no code holds, as opposed to translations and docs, and their share of all."""

    def is_in_code(term: str) -> bool:
        is_common = corpus.frequencies("text", [term])[term] > MAX_FILES_WITH_A_FOREIGN_TERM
        return is_common or any(file.is_code for file in corpus.files_with("text", [term]))

    words = [word for word in dict.fromkeys(query.words) if word not in STOP_WORDS and not word.isdigit()]
    telling = {word: spelt for word in words if (spelt := terms(word)) and spelt[0] not in FILLER_TERMS}
    lacking = [word for word, spelt in telling.items() if not any(map(is_in_code, spelt))]
    return lacking, len(lacking) / max(1, len(telling))


def _log_odds(evidence: Weights, weights: Weights) -> float:
    return sum(weights[name] * value for name, value in evidence.items())


def _coverage(ranked: Ranked) -> float:
    """The share of the question that it holds. A synonym counts for part of a word."""
    query, file = ranked.query, ranked.file
    held = set(term_text(file.text(ranked.start, ranked.end) + b" " + file.path.encode()).split())

    def share(term: str) -> float:
        related = (likeness for other, likeness in query.related.get(term, {}).items() if other in held)
        return 1.0 if term in held else max(related, default=0.0)

    return sum(weight * share(term) for term, weight in query.title.items()) / (sum(query.title.values()) or 1)
