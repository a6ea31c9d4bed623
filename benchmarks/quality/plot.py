"""Draw the headline measures: a panel for each, with a bar for each tool."""

from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure

from benchmarks.quality.scores import HEADLINES, Scoreboard
from benchmarks.quality.tools import TITLES

_COLOURS = {"vera": "#1f6feb", "vera-model": "#0b3d91", "semble": "#d97706", "semble-keywords": "#f0b35b"}
_BASELINE_COLOUR = "#9aa0a6"


def write_plot(board: Scoreboard, path: Path) -> None:
    figure = Figure(figsize=(12, 10), layout="constrained")
    for axes, measure in zip(figure.subplots(4, 3, sharey=True).flat, HEADLINES, strict=True):
        for position, tool in enumerate(board.tools):
            if scores := board.scores(tool, measure):
                bar = axes.barh(-position, fmean(scores), color=_COLOURS.get(tool, _BASELINE_COLOUR))
                axes.bar_label(bar, fmt="%.3f", padding=3)
        axes.set_title(f"{measure.title}\n{len(board.queries(measure))} queries", loc="left", fontsize=10)
        axes.set_yticks(range(0, -len(board.tools), -1), [TITLES[tool] for tool in board.tools])
        axes.set(xlim=(0, 1.12), xticks=[0, 0.25, 0.5, 0.75, 1])
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path)
