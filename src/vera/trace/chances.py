"""How likely each function is to be a step of the flow.

Its own words give it a first chance. Each link then passes on some of its ends' chances, so a function gains from
the whole path through it. `python -m benchmarks.trace --fit` fits the four groups of weights.
"""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vera.search.corpus import Column

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
MAX_LINKS_APART = 5
MIN_CHANCE, MAX_CHANCE = 1e-4, 0.95
STAGE_SHARPNESS = 8.0
FADING = 0.9  # of a word's worth, with each link between

Signals = Mapping[str, Column]
Numbers = NDArray[np.intp]


class Evidence(NamedTuple):
    """All that the chances rest on, as numbers."""

    own: Signals  # by node
    of_links: Signals
    sources: Numbers  # by link
    targets: Numbers
    held: Column  # by node and term: how surely it is about that term
    importance: Column  # by term
    of_stages: Column  # by node and stage: how much of that it holds
    named: list[int]  # the nodes that the user named


@cache
def weights() -> dict[str, dict[str, float]]:
    table: dict[str, dict[str, float]] = json.loads(WEIGHTS_FILE.read_bytes())
    return table


def chances(evidence: Evidence) -> Column:
    found = _chance("step", step_signals(evidence))
    found[evidence.named] = 1
    return found


def own_chances(evidence: Evidence) -> Column:
    own = _chance("own", evidence.own)
    own[evidence.named] = MAX_CHANCE
    return own


def link_signals(evidence: Evidence, own: Column, near: Numbers, far: Numbers) -> Signals:
    """For the chance that a link's `far` end is a step, given that its `near` end is one."""
    lengths = evidence.own["length"]
    ends = {"near": _log_odds(own[near]), "far": _log_odds(own[far]), "far_length": lengths[far]}
    return {**evidence.of_links, **ends}


def step_signals(evidence: Evidence) -> Signals:
    own, sources, targets = own_chances(evidence), evidence.sources, evidence.targets
    forward = _chance("forward", link_signals(evidence, own, sources, targets))
    backward = _chance("backward", link_signals(evidence, own, targets, sources))
    above, below = _passed_on(own, forward, sources, targets), _passed_on(own, backward, targets, sources)
    strength = np.exp(-evidence.of_links["fan_in"] / 4) * (1 - evidence.of_links["uncertain"] / 6)
    before, after = (_words_along(evidence.held, strength, *ends) for ends in ((sources, targets), (targets, sources)))
    coverage = np.maximum.reduce([evidence.held, before, after]) @ evidence.importance
    on_a_path = np.log(own + above + below)
    for_stages = on_a_path[:, None] + STAGE_SHARPNESS * evidence.of_stages
    return {
        "huge": evidence.own["huge"],
        "on_a_path": on_a_path,
        "all_paths": np.full(len(own), np.logaddexp.reduce(on_a_path)),  # the more rivals, the less for each
        "stands_for_a_stage": np.exp(for_stages - np.logaddexp.reduce(for_stages, axis=0)).max(axis=1, initial=0.0)
        ** 0.5,
        "path_coverage": coverage / max(coverage.max(initial=0.0), MIN_CHANCE),
        "in_order": (after - before) @ (evidence.importance * np.linspace(-1, 1, len(evidence.importance))),
    }


def _passed_on(own: Column, passing: Column, near: Numbers, far: Numbers) -> Column:
    received = np.zeros(len(own))
    for _ in range(MAX_LINKS_APART):
        received = np.bincount(far, np.minimum(own + received, 1)[near] * passing, len(own)).astype(float)
    return received


def _words_along(held: Column, strength: Column, near: Numbers, far: Numbers) -> Column:
    """For each node, the terms that are held on the paths that lead to it."""
    reached = np.zeros_like(held)
    for _ in range(MAX_LINKS_APART - 1):
        passed = np.maximum(held, FADING * reached)[near] * strength[:, None]
        np.maximum.at(reached, far, passed)
    return reached


def _chance(group: str, signals: Signals) -> Column:
    own = weights()[group]
    log_odds = own["baseline"] + sum(own.get(name, 0.0) * column for name, column in signals.items())
    return np.asarray(np.clip((1 + np.tanh(log_odds / 2)) / 2, MIN_CHANCE, MAX_CHANCE))


def _log_odds(chance: Column) -> Column:
    return np.log(chance / (1 - chance))
