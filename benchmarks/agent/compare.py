"""Gives one model each question twice: once with Vera's tools, and once with grep and read."""

import json
import statistics
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.agent.bench import Bench
from benchmarks.quality.labels import Query
from benchmarks.quality.metrics import bootstrap_interval
from vera.agent.citations import Place, find_places

ARMS = {"vera": "search, read_file", "grep": "run_command, read_file"}
MEASURES = {"is_right": "Right citation", "prompt_tokens": "Prompt tokens", "calls": "Tool calls"}

# Citing everything must not score.
_CITATIONS_SCORED, _SLACK_LINES = 3, 20
_INSTRUCTIONS = (
    "Find the function that the user describes. Answer with its place as path:start-end, best first, and at most "
    f"{_CITATIONS_SCORED} places."
)
_COMMANDS = ("grep", "rg", "ls", "head", "wc", "git ls-files")


@dataclass(frozen=True)
class Row:
    query: str
    arm: str
    is_right: bool
    prompt_tokens: int
    calls: int
    answer: str


def run(bench: Bench, questions: Iterable[tuple[Path, Query]], steps: int, log: Path | None) -> Iterator[str]:
    rules = json.dumps([f"{command} *" for command in _COMMANDS])
    bench.configure(f"[limits]\nsteps = {steps}\n[permissions]\nallow_commands = {rules}")
    for arm, tools in ARMS.items():
        hint = f" These commands are allowed: {', '.join(_COMMANDS)}." if "run_command" in tools else ""
        bench.configure(f"---\ntools: {tools}\n---\n{_INSTRUCTIONS}{hint}", f"agents/{arm}.md")
    pairs, failures = [], []
    for root, query in questions:
        outcomes = {arm: bench.turn(query.text, "--agent", arm, "--repo", str(root)) for arm in ARMS}
        if errors := [outcome["error"] for outcome in outcomes.values() if "error" in outcome]:
            failures.append(errors[0])
            continue
        pairs.append([])
        for arm, outcome in outcomes.items():
            usage, is_right = outcome["usage"], cites_answer(find_places(outcome["answer"], root), query)
            pairs[-1].append(
                Row(query.id, arm, is_right, usage["input_tokens"], usage["tool_calls"], outcome["answer"])
            )
        if log:
            with log.open("a", encoding="utf-8") as file:
                file.writelines(json.dumps(asdict(row)) + "\n" for row in pairs[-1])
    if failures:
        yield f"Questions left out of both arms because a request failed: {len(failures)}. The first: {failures[0]}"
    if pairs:
        yield from _table(pairs)


def cites_answer(places: Sequence[Place], query: Query) -> bool:
    """A citation is right if it overlaps a labelled function and reaches little beyond it."""
    functions = [(label.path, *span) for label in query.labels for span in label.ranges]
    return any(
        first - _SLACK_LINES <= start <= last and first <= end <= last + _SLACK_LINES
        for path, start, end in places[:_CITATIONS_SCORED]
        for labelled, first, last in functions
        if path == labelled
    )


def _table(pairs: Sequence[Sequence[Row]]) -> Iterator[str]:
    yield f"Means over {len(pairs)} questions, with 95% bootstrap intervals.\n"
    yield "| | Vera's tools | grep and read | Paired difference |\n|---|---|---|---|"
    for field, name in MEASURES.items():
        ours, theirs = ([float(getattr(row, field)) for row in arm] for arm in zip(*pairs, strict=True))
        differences = [first - second for first, second in zip(ours, theirs, strict=True)]
        digits = 0 if field == "prompt_tokens" else 2
        yield f"| {name} | {' | '.join(_mean(values, digits) for values in (ours, theirs, differences))} |"


def _mean(values: Sequence[float], digits: int) -> str:
    mean, low, high = (f"{each:,.{digits}f}" for each in (statistics.fmean(values), *bootstrap_interval(values)))
    return f"{mean} ({low} to {high})"
