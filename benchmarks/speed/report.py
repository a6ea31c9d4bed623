"""The Markdown report: each figure beside its peer's, with the ratio and the target."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from statistics import median
from typing import NamedTuple

from benchmarks.speed.bench import LARGE_TREE_MB
from benchmarks.speed.measures import IDLE_SECONDS, MANY_REPOSITORIES
from benchmarks.speed.results import Measured, size_of

Statistic = Callable[[Sequence[float]], float]

KERNEL_MB = 500
MAX_MEMORY_MB = 1200
MAX_IDLE_MEMORY_MB = 210
CLOCK_TICK_SECONDS = 0.01


def percentile_95(values: Sequence[float]) -> float:
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


class Comparison(NamedTuple):
    """Series are named `measure/series`. The target is the highest ratio that meets it."""

    title: str
    own: str
    peer: str
    target: float | None = None
    statistic: Statistic = median
    min_megabytes: float = 0  # of the trees that it applies to


COMPARISONS = (
    Comparison("First search with no index, against Semble", "cold/vera", "cold/semble", 0.3),
    Comparison("First search with no index, against the earlier version", "cold/vera", "cold/earlier"),
    Comparison("Warm CLI search, against the earlier version", "cli/vera", "cli/earlier"),
    Comparison("Warm CLI search, against Semble", "cli/vera", "cli/semble", 0.25),
    Comparison("The same while a server runs, against Semble", "watched_cli/vera", "cli/semble"),
    Comparison("Warm MCP search, against Semble", "mcp/vera", "mcp/semble", 1),
    Comparison("Warm MCP search, against the earlier version", "mcp/vera", "mcp/earlier"),
    Comparison("Warm MCP search, 95th percentile", "mcp/vera", "mcp/semble", 1, percentile_95),
    Comparison("With the second stage: CLI question", "second_stage/vera cli", "second_stage/earlier cli"),
    Comparison("With the second stage: MCP question", "second_stage/vera mcp", "second_stage/earlier mcp"),
    Comparison("With the second stage: MCP question, functions cached", "second_stage/vera mcp again", ""),
    Comparison("With the second stage: memory of a warm server", "second_stage/vera memory MB", ""),
    Comparison("Warm search in process, against Semble", "in_process/vera", "in_process/semble"),
    Comparison("Regex over MCP, against ripgrep", "regex/vera", "regex/ripgrep", 0.5),
    Comparison("Definitions over MCP, against ripgrep", "symbols/definitions", "symbols/ripgrep", 1),
    Comparison("References over MCP, against ripgrep", "symbols/references", "symbols/ripgrep", 1),
    Comparison("Edit, then MCP search, against Semble's next CLI search", "edit/vera", "edit/semble", 0.1),
    Comparison("Edit, then MCP search, against Semble's next MCP search", "edit/vera", "edit/semble mcp", 0.1),
    Comparison("Edit, then MCP search, against the earlier version", "edit/vera", "edit/earlier"),
    Comparison("A run of edits, 95th percentile", "edit_run/vera", "", None, percentile_95),
    Comparison("A run of edits, the slowest", "edit_run/vera", "", None, max),
    Comparison("Spawn to `initialize`, against an empty server", "startup/vera", "startup/empty", 1.2),
    Comparison("Index on disk, against Semble", "cold/vera disk MB", "cold/semble disk MB", 0.4),
    Comparison("Peak memory of a build, against Semble", "cold/vera memory MB", "cold/semble memory MB"),
    Comparison("Memory of a warm server, against Semble", "mcp/vera memory MB", "mcp/semble memory MB"),
    Comparison("First search in a worktree, against a full build", "worktree/vera", "cold/vera", 0.2),
    Comparison("Warm MCP search, against a ripgrep pass", "mcp/vera", "mcp/ripgrep", 0.25, min_megabytes=KERNEL_MB),
    Comparison("Warm CLI search, against a ripgrep pass", "cli/vera", "cli/ripgrep", 1, min_megabytes=KERNEL_MB),
    Comparison("The same while a server runs", "watched_cli/vera", "watched_cli/ripgrep", 0.5, min_megabytes=KERNEL_MB),
    Comparison("With a dependency: CLI search, against ripgrep", "dependency/cli", "dependency/ripgrep"),
    Comparison("With a dependency: MCP search, against ripgrep", "dependency/mcp", "dependency/ripgrep"),
    Comparison("The dependency's keyword index: build", "dependency/build", ""),
    Comparison("The dependency's keyword index: peak memory", "dependency/memory MB", ""),
    Comparison("The dependency's keyword index: on disk", "dependency/disk MB", ""),
)
GROWTH_TARGETS = (("build", "cold/vera", 12), ("MCP search", "mcp/vera", 3), ("CLI search", "cli/vera", 3))


def render_report(trees: dict[str, Measured], baseline: str) -> str:
    every = [(tree, name, samples) for tree, measured in trees.items() for name, samples in measured.items()]
    sizes = {tree: f"{tree} ({samples.files:,} files, {samples.megabytes:,.1f} MB)" for tree, _, samples in every}
    rows = [*_comparisons(trees), *_limits(trees), *_large_builds(trees, baseline), *_large_edits(trees, baseline)]
    rows += _growth(trees)
    lines = [
        f"Hardware: {'; '.join(sorted({samples.hardware for _, _, samples in every}))}.",
        f"\nTrees, counting files of up to 1 MiB: {', '.join(sizes.values())}. Figures are medians unless stated.\n",
        _row("Measure", "Tree", "Vera", "Against", "Ratio", "Target", "Met"),
        _row("---", "---", "---:", "---:", "---:", "---:", "---"),
        *rows,
        "",
        *(f"- {tree}, {name}: {note}" for tree, name, samples in every for note in samples.notes),
        *(f"- {tree}, {name} **failed**: {samples.error}" for tree, name, samples in every if samples.error),
    ]
    return "\n".join(lines).rstrip() + "\n"


def figure(measured: Measured, series: str, statistic: Statistic = median) -> float | None:
    measure, _, name = series.partition("/")
    samples = measured.get(measure)
    return statistic(samples.series[name]) if samples and not samples.error and name in samples.series else None


def _comparisons(trees: dict[str, Measured]) -> Iterator[str]:
    for each in COMPARISONS:
        for tree, measured in trees.items():
            own, peer = (figure(measured, series, each.statistic) for series in (each.own, each.peer))
            if own is not None and size_of(measured) >= each.min_megabytes:
                shown = _megabytes if each.own.endswith("MB") else _seconds
                verdict = _verdict(own / peer, each.target) if peer else ("", "", "")
                yield _row(each.title, tree, shown(own), shown(peer) if peer else "", *verdict)


def _limits(trees: dict[str, Measured]) -> Iterator[str]:
    limits: list[tuple[str, str, Statistic, float, Callable[[float], str]]] = [
        ("Regex lines that differ from ripgrep's", "regex/differing lines", sum, 0, "{:,.0f}".format),
        ("Regex over MCP, the worst pattern's ratio to ripgrep", "regex/ratio", max, 1.5, "{:.2f}".format),
        (f"An idle server with {MANY_REPOSITORIES} checkouts", "many/memory MB", max, MAX_IDLE_MEMORY_MB, _megabytes),
        (f"CPU time of a server idle for {IDLE_SECONDS} s", "idle/vera", max, CLOCK_TICK_SECONDS, _seconds),
        ("Peak memory of a build, all processes", "cold/vera memory MB", max, MAX_MEMORY_MB, _megabytes),
    ]
    for title, series, statistic, limit, shown in limits:
        for tree, measured in trees.items():
            if (value := figure(measured, series, statistic)) is not None:
                yield _row(title, tree, shown(value), "", "", f"≤ {shown(limit)}", _met(value <= limit))


def _large_builds(trees: dict[str, Measured], baseline: str) -> Iterator[str]:
    rates = {tree: time / size_of(each) for tree, each in trees.items() if (time := figure(each, "cold/vera"))}
    for tree, rate in rates.items():
        if baseline in rates and size_of(trees[tree]) > LARGE_TREE_MB:
            times = _seconds(rate), _seconds(rates[baseline])
            yield _row(f"Build time per MB, against {baseline}", tree, *times, *_verdict(rate / rates[baseline], 1.5))


def _large_edits(trees: dict[str, Measured], baseline: str) -> Iterator[str]:
    times = {tree: time for tree, each in trees.items() if (time := figure(each, "edit/vera"))}
    for tree, time in times.items():
        if baseline in times and size_of(trees[tree]) > KERNEL_MB:
            shown, verdict = (_seconds(time), _seconds(times[baseline])), _verdict(time / times[baseline], 1.5)
            yield _row(f"Edit, then MCP search, against {baseline}", tree, *shown, *verdict)


def _growth(trees: dict[str, Measured]) -> Iterator[str]:
    """For trees that are about ten times apart, the ratio of times is scaled, as a power law, to exactly ten."""
    for title, series, target in GROWTH_TARGETS:
        for small, large in combinations(trees, 2):
            factor = size_of(trees[large]) / size_of(trees[small])
            before, after = figure(trees[small], series), figure(trees[large], series)
            if before and after and 7 <= factor <= 20:
                verdict = _verdict((after / before) ** (1 / math.log10(factor)), target)
                pair = f"{large}, {factor:.1f} times {small}"
                yield _row(f"Growth for ten times the code: {title}", pair, _seconds(after), _seconds(before), *verdict)


def _verdict(ratio: float, target: float | None) -> tuple[str, str, str]:
    return (f"{ratio:.2f}", f"≤ {target:g}", _met(ratio <= target)) if target else (f"{ratio:.2f}", "", "")


def _met(is_met: bool) -> str:
    return "yes" if is_met else "**no**"


def _seconds(value: float) -> str:
    return f"{value:,.2f} s" if value >= 1 else f"{value * 1000:.1f} ms"


def _megabytes(value: float) -> str:
    return f"{value:,.1f} MB"


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
