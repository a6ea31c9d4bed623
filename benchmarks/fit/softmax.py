"""Fit the weights of named signals so that the right candidate wins a softmax, and cross-validate them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Weights = dict[str, float]

FOLDS = 8
# Only the likeliest candidates shape the loss, so only they are kept. They are chosen anew as the weights improve.
CONTENDERS = 40
RIGHT_CONTENDERS = 4
ROUNDS = 4
NEWTON_STEPS = 3


@dataclass(frozen=True)
class Choice:
    """One query's candidates. Any of the right ones will do."""

    repo: str
    signals: Mapping[str, NDArray[np.float32]]
    is_right: NDArray[np.bool_]
    weight: float = 1.0
    groups: NDArray[np.intp] | None = None  # if given, only each group's best candidate competes

    def scores(self, weights: Mapping[str, float]) -> NDArray[np.float32]:
        parts = (weight * self.signals[name] for name, weight in weights.items())
        return sum(parts, np.zeros(len(self.is_right), np.float32))


def folds_of(repos: Iterable[str]) -> dict[str, int]:
    """Repositories are dealt out in the order in which they first come."""
    return {repo: number % FOLDS for number, repo in enumerate(dict.fromkeys(repos))}


class Fit:
    """The weights of `start`'s signals, beside the `held` ones. `pull` draws each towards its `prior`, or 0."""

    def __init__(
        self,
        choices: Sequence[Choice],
        start: Mapping[str, float],
        held: Mapping[str, float] | None = None,
        prior: Mapping[str, float] | None = None,
        pull: float = 1.0,
    ) -> None:
        self._choices = [choice for choice in choices if choice.is_right.any()]
        self._repos = np.array([choice.repo for choice in self._choices])
        self._names, self._pull = list(start), pull
        self._prior = np.array([(prior or {}).get(name, 0.0) for name in start])
        self.weights: Weights = dict(start)
        for _ in range(ROUNDS):
            self._choose_contenders(held or {})
            self.weights = self.without()

    def without(self, repos: Collection[str] = (), signals: Collection[str] = ()) -> Weights:
        """The weights that a fit without these repositories and signals gives."""
        rows, kept = ~np.isin(self._repos, list(repos)), ~np.isin(self._names, list(signals))
        values, importance = self._values[rows][:, :, kept], self._importance[rows]
        weights, prior = np.array(list(self.weights.values()))[kept], self._prior[kept]
        for _ in range(NEWTON_STEPS):
            chances = _softmax(values @ weights.astype("f") + self._offsets[rows])
            right = (chances + 1e-20) * self._is_right[rows]
            right /= right.sum(axis=1, keepdims=True)
            slope = np.einsum("ck,cks->s", (chances - right) * importance, values) + self._pull * (weights - prior)
            spread = (values - chances[:, None] @ values) * np.sqrt(chances * importance)[:, :, None]
            flat = spread.reshape(-1, len(weights))
            step = np.linalg.solve(flat.T @ flat + self._pull * np.eye(len(weights)), slope)
            weights -= step / max(1.0, np.abs(step).max() / 2)  # far from the optimum, a whole step overshoots
        return dict(zip(np.array(self._names)[kept].tolist(), weights.tolist(), strict=True))

    def held_out_loss(self, folds: Mapping[str, int], signals: Collection[str] = ()) -> float:
        """The mean of minus the log of the right candidates' chance, each under weights fitted without its fold."""
        loss = 0.0
        for fold in set(folds.values()):
            repos = [repo for repo in folds if folds[repo] == fold]
            fitted, rows = self.without(repos, signals), np.isin(self._repos, repos)
            weights = np.array([fitted.get(name, 0.0) for name in self._names], "f")
            chances = _softmax(self._values[rows] @ weights + self._offsets[rows]) * self._is_right[rows]
            loss -= float(np.log(chances.sum(axis=1) + 1e-3) @ self._importance[rows, 0])
        return loss / float(self._importance.sum())

    def _choose_contenders(self, held: Mapping[str, float]) -> None:
        shape = (len(self._choices), CONTENDERS)
        self._values = np.zeros((*shape, len(self._names)), "f")
        self._offsets, self._is_right = np.full(shape, -1e9, "f"), np.zeros(shape, bool)
        self._importance = np.array([[choice.weight] for choice in self._choices], "f")
        for number, choice in enumerate(self._choices):
            offsets = choice.scores(held)
            values = np.array([choice.signals[name] for name in self._names]).T
            order = np.argsort(-(offsets + values @ np.array(list(self.weights.values()))), kind="stable")
            if choice.groups is not None:
                order = order[np.sort(np.unique(choice.groups[order], return_index=True)[1])]
            is_right = choice.is_right[order]
            rows = np.concatenate([order[is_right][:RIGHT_CONTENDERS], order[~is_right]])[:CONTENDERS]
            used = (number, slice(len(rows)))
            self._values[used], self._offsets[used] = values[rows], offsets[rows]
            self._is_right[used] = choice.is_right[rows]


def _softmax(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)
