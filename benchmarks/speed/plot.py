"""Draw time against the size of the tree, with a line for each tool."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from benchmarks.speed.report import figure
from benchmarks.speed.results import Measured, size_of

_PANELS = {
    "cold": "First search with no index",
    "cli": "Warm CLI search",
    "mcp": "Warm MCP search",
    "regex": "Regex search over MCP",
}
_TOOLS = {"vera": ("Vera", "#1f6feb"), "semble": ("Semble", "#d97706"), "ripgrep": ("ripgrep", "#9aa0a6")}


def write_plot(trees: dict[str, Measured], path: Path) -> None:
    drawing = Figure(figsize=(12, 3.4), layout="constrained")
    for axes, (measure, title) in zip(drawing.subplots(1, len(_PANELS)), _PANELS.items(), strict=True):
        for tool, (label, colour) in _TOOLS.items():
            if points := [(size_of(each), y) for each in trees.values() if (y := figure(each, f"{measure}/{tool}"))]:
                axes.loglog(*zip(*points, strict=True), "o-", color=colour, label=label)
                axes.legend(frameon=False)
        axes.set_title(title, loc="left", fontsize=10)
        axes.set(xlabel="MB of files", ylabel="seconds")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter(NullFormatter())
        axes.spines[["top", "right"]].set_visible(False)
    drawing.savefig(path)
