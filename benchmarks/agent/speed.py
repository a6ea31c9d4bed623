"""The time to the prompt, and Vera's own time for each step of a long conversation with a model that takes none."""

import json
import statistics
import time
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import psutil

from benchmarks.agent.bench import Bench, open_bench
from benchmarks.agent.drivers import Terminal, end_host, host_pid
from benchmarks.agent.scripted import Body, ScriptedModel

_STARTS = 7
_WINDOW = 128_000
_FILE = "".join(f"value_{number} = compute({number}, 'some argument', other=True)\n" for number in range(40))


def report(steps: int) -> Iterator[str]:
    with ScriptedModel() as model, open_bench(model.environ) as bench:
        for name, is_cold in (("no host", True), ("a running host", False)):
            times = [_time_to_prompt(bench, is_cold) for _ in range(_STARTS)]
            wall, cpu = (statistics.median(each) for each in zip(*times, strict=True))
            yield f"Prompt with {name}: {wall:.2f} s, {cpu:.2f} s of CPU (medians of {_STARTS})"
        yield from _long_conversation(bench, model, steps)


def _time_to_prompt(bench: Bench, is_cold: bool) -> tuple[float, float]:
    if is_cold:
        end_host(bench.home)
    before, started = _cpu_seconds(host_pid(bench.home)), time.perf_counter()
    with Terminal(bench.project, bench.environ) as terminal:
        terminal.expect("/help\n>")
        wall = time.perf_counter() - started
        return wall, _cpu_seconds(terminal.process.pid) + _cpu_seconds(host_pid(bench.home)) - before


def _long_conversation(bench: Bench, model: ScriptedModel, steps: int) -> Iterator[str]:
    remaining = iter(range(steps))

    def reply(request: Body) -> Any:
        request["messages"] = len(request["messages"])  # keeping them all would take gigabytes
        if "tools" not in request:
            return "The agent has read the same file many times."
        return "Finished." if next(remaining, None) is None else ("read_file", {"path": "values.py"})

    (bench.project / "values.py").write_text(_FILE)
    bench.configure(f"[limits]\nsteps = {steps + 1}\nturn_tokens = {steps * _WINDOW}\ncontext_tokens = {_WINDOW}")
    bench.turn("Warm up.")
    model.will()
    model.otherwise, model.window = reply, _WINDOW
    before = _cpu_seconds(host_pid(bench.home))
    outcome = bench.turn("Read the file again and again.")
    cpu = _cpu_seconds(host_pid(bench.home)) - before
    saved = bench.home / "state/conversations" / outcome["conversation"] / "conversation.jsonl"
    kinds = [json.loads(line)["type"] for line in saved.read_text().splitlines()]
    if model.refused or outcome["answer"] != "Finished." or kinds.count("result") != steps:
        raise SystemExit(f"The conversation failed: {outcome} {model.refused}")
    gaps = [1000 * (later["time"] - earlier["time"]) for earlier, later in pairwise(model.requests)]
    longest = max(model.requests, key=lambda request: request["tokens"])
    yield (
        f"{steps} steps, all saved, with {kinds.count('compaction')} compactions. "
        f"The longest request had {longest['tokens']:,} tokens in {longest['messages']} messages."
    )
    yield (
        f"From one request to the next: median {statistics.median(gaps):.0f} ms, 95th percentile "
        f"{statistics.quantiles(gaps, n=20)[-1]:.0f} ms. The host's CPU: {1000 * cpu / steps:.0f} ms a step."
    )


def _cpu_seconds(pid: int | None) -> float:
    return sum(psutil.Process(pid).cpu_times()[:2]) if pid else 0.0
