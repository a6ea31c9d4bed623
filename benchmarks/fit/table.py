"""Fit every group of the ranker's table of weights."""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks.fit.examples import Example
from benchmarks.fit.softmax import Fit
from vera.search.ranking import Table

# The project cannot hold real issues, so the weights of reports are drawn towards those of a fit that had some.
REPORT_PRIOR = json.loads(Path(__file__).with_name("report_prior.json").read_bytes())
REPORT_PULL = 100.0


class TableFit:
    """Vector weights are fitted last, on top of the others, so that one table serves with a model and without."""

    def __init__(self, table: Table, examples: Sequence[Example]) -> None:
        self._table = table
        self._fits: list[tuple[str, str, Fit]] = []
        for kind, groups in table.items():
            for group in (group for group in groups if group != "fixed"):
                choices = [choice for each in examples if each.kind == kind for choice in each.choices(group)]
                held = {} if group == "file_odds" else groups["fixed"]
                for of_vectors in (False, True):
                    start = {name: weight for name, weight in groups[group].items() if ("vector" in name) == of_vectors}
                    if start and choices:
                        prior = REPORT_PRIOR[group] if kind == "report" else None
                        fit = Fit(choices, start, held, prior, REPORT_PULL if prior else 1.0)
                        self._fits.append((kind, group, fit))
                        held = held | fit.weights

    def table(self, without: Collection[str] = ()) -> Table:
        """As fitted without these repositories."""
        table = {kind: {group: dict(own) for group, own in groups.items()} for kind, groups in self._table.items()}
        for kind, group, fit in self._fits:
            weights = fit.without(without) if without else fit.weights
            table[kind][group] |= {name: round(weight, 2) for name, weight in weights.items()}
        return table

    def describe(self, folds: Mapping[str, int], ablate: bool) -> Iterator[str]:
        for kind, group, fit in self._fits:
            loss = fit.held_out_loss(folds)
            yield f"{kind}, {group}: cross-validated loss {loss:.4f}"
            for name, weight in fit.weights.items():
                can_ablate = ablate and len(fit.weights) > 1
                gain = f"  without it {fit.held_out_loss(folds, [name]) - loss:+.4f}" if can_ablate else ""
                yield f"  {name:24}{weight:6.2f}{gain}"
