"""Fit the four logistic models of `vera.trace.chances`, each on what the ones before it give."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks.quality.labels import Query
from vera import Vera
from vera.arguments import SearchArguments
from vera.trace.chances import Evidence, Signals, link_signals, own_chances, step_signals, weights
from vera.trace.find import Tracer
from vera.workspace.call import Call

Flags = NDArray[np.bool_]

MAX_LINKS_BETWEEN_LABELS = 4
NEWTON_STEPS = 25
PULL = 2.0  # of each weight towards 0


class Example(NamedTuple):
    evidence: Evidence
    is_labelled: Flags  # by node
    is_in_flow: Flags  # also those between two labelled ones


def example_of(vera: Vera, query: Query) -> Example:
    arguments, call = SearchArguments(queries=query.text.split("\n"), trace=True), Call()
    call.access = vera.workspace.roots.access
    with vera.workspace.repositories([""], call) as repositories:
        repositories.start_loading_model()
        with repositories.views(arguments, call, is_whole=True) as views:
            tracer = Tracer(views, arguments, repositories.embedder(call), call.deadline)
            evidence, places = tracer.evidence(), [node.place for node in tracer.network.nodes]
    labelled = [
        number
        for label in query.labels
        for number, (file, symbol) in enumerate(places)
        if file.path == label.path and symbol.start <= label.ranges[0][0] <= symbol.signature_end + 1
        if abs(symbol.end - label.ranges[0][1]) <= 2
    ]
    between = [each for count, end in enumerate(labelled) for each in _path(evidence, labelled[:count], end)]
    numbers = np.arange(len(places))
    return Example(evidence, np.isin(numbers, labelled), np.isin(numbers, labelled + between))


def refit(examples: Sequence[Example]) -> None:
    """It changes the weights of this process."""
    table = weights()
    table["own"] = _logistic([(each.evidence.own, each.is_labelled) for each in examples])
    for group, step in (("forward", 1), ("backward", -1)):
        rows = []
        for evidence, _, is_in_flow in examples:
            near, far = (evidence.sources, evidence.targets)[::step]
            signals, kept = link_signals(evidence, own_chances(evidence), near, far), is_in_flow[near]
            rows.append(({name: column[kept] for name, column in signals.items()}, is_in_flow[far][kept]))
        table[group] = _logistic(rows)
    table["step"] = _logistic([(step_signals(each.evidence), each.is_labelled) for each in examples])


def _logistic(rows: Sequence[tuple[Signals, Flags]]) -> dict[str, float]:
    names = list(rows[0][0])
    truth = np.concatenate([flags for _, flags in rows])
    values = np.column_stack([np.ones(len(truth)), *(np.concatenate([row[name] for row, _ in rows]) for name in names)])
    fitted, pull = np.zeros(len(names) + 1), np.array([0.01] + [PULL] * len(names))
    for _ in range(NEWTON_STEPS):
        chances = (1 + np.tanh(values @ fitted / 2)) / 2
        curvature = (values.T * (chances * (1 - chances))) @ values + np.diag(pull)
        fitted -= np.linalg.solve(curvature, values.T @ (chances - truth) + pull * fitted)
    return dict(zip(["baseline", *names], fitted.round(2).tolist(), strict=True))


def _path(evidence: Evidence, starts: Sequence[int], end: int) -> list[int]:
    links = list(zip(evidence.sources.tolist(), evidence.targets.tolist(), strict=True))
    paths: Mapping[int, list[int]] = {each: [] for each in starts}
    for _ in range(MAX_LINKS_BETWEEN_LABELS):
        paths = {**{target: [*paths[source], target] for source, target in links if source in paths}, **paths}
    return paths.get(end, [])
