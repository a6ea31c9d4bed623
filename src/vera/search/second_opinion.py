"""Add a model's scores of the best hits to Vera's own.

Every model that was tried ranks worse alone than the first stage does, and helps beside it. So its scores are
standardised and added: a weak model moves a hit by little, and one that singles a hit out can bring it to the top.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vera.search.corpus import Column
from vera.search.ranking import Ranked
from vera.terms import STOP_WORDS, split_identifier

RESCORED_HITS = 16
SURE_CHANCE = 0.7  # of the first stage's best hit, from which the second stage is skipped
GAP_WEIGHT = 15.0
MIN_SPREAD = 0.05  # scores that hardly differ are not blown up
MAX_DOCUMENT_BYTES = 1500  # more than the encoder reads


class Trust(NamedTuple):
    weight: float  # of one standard deviation
    gap_power: int  # the higher, the wider a gap must be to count
    min_scale: float  # probabilities and cosines are measured against this; logits against their own range


# A reranker is any model of the user's, and may repeat what the second stage has added already.
TRUST = {"second_stage": Trust(0.65, 2, 1.0), "reranker": Trust(0.2, 4, 0.8)}


def is_in_doubt(head: Sequence[Ranked]) -> bool:
    """Whether the second stage is worth its time. It tells functions apart, and not the files about a topic."""
    scores = np.array([ranked.score for ranked in head])
    return len(head) > 1 and not head[0].is_topical and scores[0] - np.logaddexp.reduce(scores) < np.log(SURE_CHANCE)


def fused(head: Sequence[Ranked], scores: Sequence[float], name: str) -> list[Ranked]:
    """No hit loses anything, so all stay ahead of those that the model did not see."""
    lifted = (
        ranked._replace(score=ranked.score + lift, signals={**ranked.signals, name: lift})
        for ranked, lift in zip(head, lifts_of(scores, TRUST[name]).tolist(), strict=True)
    )
    return sorted(lifted, key=lambda ranked: -round(ranked.score, 4))


def lifts_of(scores: Sequence[float], trust: Trust) -> Column:
    """From the lowest score up, each gap adds its width in standard deviations, and a power of its width.

    The powers are slight where scores are spread evenly, as a weak model's are, and decisive past one wide gap.
    """
    values, ranks = np.unique(scores, return_inverse=True)
    gaps = np.diff(values, prepend=values[0])
    scale = max(trust.min_scale, gaps.sum())
    spread = max(float(np.std(scores)), MIN_SPREAD)
    steps = trust.weight * gaps / spread + GAP_WEIGHT * (gaps / scale) ** trust.gap_power
    return np.asarray(steps.cumsum()[ranks])


def as_words(ranked: Ranked) -> str:
    """For the second stage's encoder, which knows English and not code. It reads little, so each word comes once."""
    place = ranked.file.path.rpartition(".")[0].split("/")[-2:]
    name = ranked.symbol.qualified_name if ranked.symbol else ""
    body = ranked.file.text(ranked.start, ranked.end)[:MAX_DOCUMENT_BYTES].decode(errors="ignore")
    words = [[word for word in split_identifier(text) if len(word) > 1] for text in (" ".join(place), name, body)]
    said = STOP_WORDS.union(*words[:2])
    words[2] = [word for word in dict.fromkeys(words[2]) if word not in said]
    return "{}: {}. {}".format(*map(" ".join, words))


def as_code(ranked: Ranked) -> str:
    """For a reranker."""
    return f"{ranked.file.path}:{ranked.start}-{ranked.end}\n{ranked.file.text(ranked.start, ranked.end).decode()}"
