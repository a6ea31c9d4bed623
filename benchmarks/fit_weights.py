"""Fit weights by a listwise softmax loss with L2, and cross-validate them by repository."""

from collections.abc import Mapping, Sequence

import numpy as np

from benchmarks.fit_examples import Example

Weights = dict[str, float]
Table = dict[str, dict[str, Weights]]  # by kind of query and group, as in weights.json

FOLDS = 6
L2 = 1.5
MAX_STEPS = 30
MAX_STEP = 3.0
OUT_OF_REACH = 9.0


def folds_of(examples: Sequence[Example]) -> dict[str, int]:
    """Repositories take turns, those with issues first, so that each of these few gets a fold of its own."""
    with_issues = {example.repo for example in examples if example.suite == "issues"}
    repos = sorted({example.repo for example in examples}, key=lambda repo: (repo not in with_issues, repo))
    return {repo: position % FOLDS for position, repo in enumerate(repos)}


def fit_table(table: Table, examples: Sequence[Example]) -> Table:
    """Refit the signals that the table lists. A group with no examples keeps its weights."""
    fitted = {kind: dict(groups) for kind, groups in table.items()}
    for kind, groups in fitted.items():
        for group in ("files", "regions", "vectors"):
            chosen = [example for example in examples if (example.kind, example.group) == (kind, group)]
            if chosen and groups.get(group):
                # Vectors only add to the keyword ranking, so that one set of keyword weights serves every model.
                groups[group] = fit(chosen, list(groups[group]), held_weights(groups, group))
    return fitted


def held_weights(groups: Mapping[str, Weights], group: str) -> Weights:
    """Those that count towards a group's scores but stay as they are while it is fitted."""
    return groups["fixed"] | (groups["files"] if group == "vectors" else {})


def fit(examples: Sequence[Example], names: Sequence[str], held: Weights) -> Weights:
    """Newton's method; the loss is convex."""
    examples = [example for example in examples if _is_within_reach(example, held)]
    if not examples or not names:
        return dict.fromkeys(names, 0.0)
    sizes = [len(example.gains) for example in examples]
    starts, owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)
    signals = np.concatenate([np.stack([example.signals[name] for name in names], 1) for example in examples])
    offsets = np.concatenate([scores(example, held) for example in examples])
    wanted = np.concatenate([example.gains**2 / (example.gains**2).sum() for example in examples])
    weights = np.zeros(len(names))
    for _ in range(MAX_STEPS):
        logits = signals @ weights + offsets
        chances = np.exp(logits - np.maximum.reduceat(logits, starts)[owner])
        chances /= np.add.reduceat(chances, starts)[owner]
        weighted = signals * chances[:, None]
        means = np.add.reduceat(weighted, starts)
        gradient = (chances - wanted) @ signals + L2 * weights
        step = np.linalg.solve(weighted.T @ signals - means.T @ means + L2 * np.eye(len(names)), gradient)
        if (longest := np.abs(step).max()) < 0.005:
            break
        weights -= step * min(1.0, MAX_STEP / longest)
    return {name: round(float(weight), 2) for name, weight in zip(names, weights, strict=True)}


def scores(example: Example, weights: Weights) -> np.ndarray:
    known = [weight * example.signals[name] for name, weight in weights.items() if name in example.signals]
    return sum(known, np.zeros(len(example.gains)))


def cross_validate(
    examples: Sequence[Example], names: Sequence[str], held: Weights, folds: Mapping[str, int]
) -> dict[str, float]:
    """For each suite, nDCG@10 of the candidates' order, with weights fitted on the other folds."""
    values: dict[str, list[float]] = {}
    for fold in sorted({folds[example.repo] for example in examples}):
        weights = held | fit([example for example in examples if folds[example.repo] != fold], names, held)
        for example in (example for example in examples if folds[example.repo] == fold):
            gains = example.gains[np.argsort(-scores(example, weights), kind="stable")]
            ideal = np.array(sorted(example.grades, reverse=True))
            values.setdefault(example.suite, []).append(_discounted(gains) / _discounted(ideal))
    return {suite: float(np.mean(each)) for suite, each in sorted(values.items())}


def _is_within_reach(example: Example, held: Weights) -> bool:
    """A label that the held weights rule out would only bend the others against them."""
    found = scores(example, held)
    return bool(example.gains.any() and found.max() - found[example.gains > 0].min() < OUT_OF_REACH)


def _discounted(gains: np.ndarray) -> float:
    return float((gains[:10] / np.log2(np.arange(len(gains[:10])) + 2)).sum())
