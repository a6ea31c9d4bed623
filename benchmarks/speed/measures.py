"""The measures. Each takes turns between the tools, and leaves the tree and its indexes fit for the next."""

import json
import re
import shutil
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from statistics import median

import psutil

from benchmarks.speed.bench import LARGE_TREE_MB, Bench, finished
from benchmarks.speed.client import Failure, Server
from benchmarks.speed.results import Samples
from benchmarks.speed.trees import git, renamed
from benchmarks.speed.usage import cpu_seconds, disk_mb, memory_mb, watching_memory

SETTLING_SECONDS = 2
IDLE_SECONDS = 5
RUN_OF_EDITS = 600
MANY_REPOSITORIES = 12
STARTS = 25  # one start varies by more than Vera adds to it


def cold(bench: Bench, samples: Samples) -> None:
    for _ in range(bench.build_rounds):
        for tool in bench.tools:
            shutil.rmtree(bench.state / tool, ignore_errors=True)
            with watching_memory() as memory, samples.timing(tool):
                bench.search(tool)
            samples.add(f"{tool} memory MB", max(memory))
            samples.add(f"{tool} disk MB", disk_mb(bench.state / tool))


def cli(bench: Bench, samples: Samples) -> None:
    for tool in bench.tools:
        bench.search(tool)
    for query in bench.tree.queries[: 2 * bench.rounds]:
        for tool in bench.tools:
            with samples.timing(tool):
                bench.search(tool, query)
        with samples.timing("ripgrep"):
            bench.ripgrep("-F", query, ".")


def watched_cli(bench: Bench, samples: Samples) -> None:
    """A command, while a server runs in the tree."""
    with bench.warm_server("vera"):
        time.sleep(SETTLING_SECONDS)
        cli(replace(bench, semble_python=None, earlier=None), samples)


def second_stage(bench: Bench, samples: Samples) -> None:
    """Vera's default configuration. The encoder has seen none of the functions at first."""
    if not bench.rescorer:
        return
    bench = replace(bench, uses_rescorer=True)
    questions = [query for query in bench.tree.queries if " " in query]
    for tool in bench.versions:
        shutil.rmtree(bench.state / tool / "home", ignore_errors=True)
    for query, tool in product(questions[: 2 * bench.rounds], bench.versions):
        with samples.timing(f"{tool} cli"):
            bench.search(tool, query)
    with ExitStack() as stack:
        servers = {tool: stack.enter_context(bench.warm_server(tool)) for tool in bench.versions}
        for series, query, tool in product(("mcp", "mcp again"), questions[2 * bench.rounds :], servers):
            with samples.timing(f"{tool} {series}"):
                bench.ask(tool, servers[tool], query if series == "mcp" else f"{query} ?")
        for tool, server in servers.items():
            samples.add(f"{tool} memory MB", memory_mb(psutil.Process(server.process.pid)))


def mcp(bench: Bench, samples: Samples) -> None:
    """No query is asked twice, so that no cache of answers can help."""
    with ExitStack() as stack:
        servers = {tool: stack.enter_context(bench.warm_server(tool)) for tool in bench.tools}
        for query in bench.tree.queries:
            for tool, server in servers.items():
                with samples.timing(tool):
                    bench.ask(tool, server, query)
        for tool, server in servers.items():
            samples.add(f"{tool} memory MB", memory_mb(psutil.Process(server.process.pid)))
    for name in islice(bench.tree.functions, 2 * bench.rounds):
        with samples.timing("ripgrep"):
            bench.ripgrep("-F", name, ".")


def in_process(bench: Bench, samples: Samples) -> None:
    script = Path(__file__).with_name("in_process.py")
    for tool, python in (("vera", bench.vera_python), ("semble", bench.semble_python)):
        if python:
            bench.search(tool)
            output = bench.run([python, "-P", script, tool, bench.tree.root, *bench.tree.queries])
            samples.series[tool] = json.loads(output)


def regex(bench: Bench, samples: Samples) -> None:
    answers = {}
    with bench.warm_server("vera") as server:
        server.call("regex_search", pattern="initialize")
        for pattern in bench.tree.patterns * bench.build_rounds:
            with samples.timing("vera"):
                text = finished(server.call("regex_search", pattern=pattern, include_generated=True))
            with samples.timing("ripgrep"):
                answers[pattern] = text, bench.ripgrep("-e", pattern, ".")
    for number, (pattern, (text, printed)) in enumerate(answers.items()):
        own, peer = (median(samples.series[tool][number :: len(answers)]) for tool in ("vera", "ripgrep"))
        samples.add("ratio", own / peer)
        _compare_lines(bench, samples, pattern, text, printed)


def symbols(bench: Bench, samples: Samples) -> None:
    with bench.warm_server("vera") as server:
        server.call("find_references", symbol="initialize")
        for name in bench.tree.functions:
            with samples.timing("definitions"):
                text = finished(server.call("structural_search", kind="definitions", query=name))
            with samples.timing("references"):
                finished(server.call("find_references", symbol=name))
            with samples.timing("ripgrep"):
                bench.ripgrep("-wF", name, ".")
            if "```" not in text:
                samples.notes.append(f"Vera found no definition of `{name}`.")


def edit(bench: Bench, samples: Samples) -> None:
    """Vera is asked first, so that its watcher has no head start. Semble indexes a change in its next search."""
    if bench.earlier:
        with bench.warm_server("earlier") as server:
            _edits(replace(bench, semble_python=None), samples, server, "", str, tool="earlier")
    with ExitStack() as stack:
        server = stack.enter_context(bench.warm_server("vera"))
        _edits(bench, samples, server, "semble", partial(bench.search, "semble"))
        if bench.semble_python:
            peer = stack.enter_context(bench.warm_server("semble"))
            _edits(bench, samples, server, "semble mcp", partial(bench.ask, "semble", peer))


def edit_run(bench: Bench, samples: Samples) -> None:
    """So many edits, one right after another, that some of them start a large merge."""
    with bench.warm_server("vera") as server:
        time.sleep(SETTLING_SECONDS)
        for name, path in islice(cycle(bench.tree.functions.items()), RUN_OF_EDITS // 2):
            with renamed(bench.tree.root / path, name) as new_name:
                _ask_for_renamed(bench, samples, server, new_name, path)
            with samples.timing("vera"):
                bench.ask("vera", server, name)


def startup(bench: Bench, samples: Samples) -> None:
    for _ in range(STARTS):
        for tool in ("vera", "empty"):
            with samples.timing(tool):
                server = bench.server(tool)
            server.close()


def idle(bench: Bench, samples: Samples) -> None:
    with bench.warm_server("vera") as server:
        process = psutil.Process(server.process.pid)
        time.sleep(SETTLING_SECONDS)
        before = cpu_seconds(process)
        time.sleep(IDLE_SECONDS)
        samples.add("vera", cpu_seconds(process) - before)


def many(bench: Bench, samples: Samples) -> None:
    """The memory of an idle server and its worker, after searches in many checkouts of the tree."""
    if bench.tree.megabytes > LARGE_TREE_MB:
        return
    roots = [bench.state / f"checkout{number}" for number in range(1, MANY_REPOSITORIES)]
    with bench.warm_server("vera") as server:
        for root in roots:
            _remove_worktree(bench, root)
            git(bench.tree.root, "worktree", "add", "-q", "--detach", root)
            for query in bench.tree.queries[:5]:
                finished(server.call("search_code", query=query, repo=str(root)))
        time.sleep(IDLE_SECONDS)
        samples.add("memory MB", memory_mb(psutil.Process(server.process.pid)))
    for root in roots:
        _remove_worktree(bench, root)


def worktree(bench: Bench, samples: Samples) -> None:
    """The first search in a new linked worktree, one of whose files differs."""
    bench.search("vera")
    root = bench.state / "worktree"
    for name, path in islice(bench.tree.functions.items(), bench.build_rounds):
        _remove_worktree(bench, root)
        git(bench.tree.root, "worktree", "add", "-q", "--detach", root)
        with renamed(root / path, name) as new_name, samples.timing("vera"):
            text = bench.search("vera", new_name, root=root)
        if new_name not in text.partition("```")[2]:
            raise Failure(f"Vera did not find the worktree's change in {path}.")
    _remove_worktree(bench, root)


def dependency(bench: Bench, samples: Samples) -> None:
    """The tree, searched together with a keyword index of a large folder."""
    folder = bench.dependency
    assert folder
    bench = replace(bench, state=bench.state / "dependency")
    shutil.rmtree(bench.state, ignore_errors=True)
    bench.state.mkdir()
    with watching_memory() as memory, samples.timing("build"):
        summary = json.loads(bench.run([bench.vera, "--json", "index", "--full-text-only", folder]))
    samples.add("memory MB", max(memory))
    samples.add("disk MB", disk_mb(bench.state))
    samples.notes.append(f"{summary['file_count']:,} files indexed, of a folder of {disk_mb(folder):,.0f} MB.")
    bench.search("vera")
    for query in bench.tree.queries[: 2 * bench.rounds]:
        with samples.timing("cli"):
            bench.search("vera", query, "--also", folder)
        with samples.timing("ripgrep"):
            bench.ripgrep("-F", query, ".", folder)
    repos = [str(bench.tree.root), str(folder)]
    with bench.warm_server("vera") as server:
        server.call("search_code", query="initialize", repos=repos)
        for query in bench.tree.queries:
            with samples.timing("mcp"):
                finished(server.call("search_code", query=query, repos=repos))


MEASURES: dict[str, Callable[[Bench, Samples], None]] = {
    measure.__name__: measure
    for measure in (
        *(cold, cli, watched_cli, second_stage, mcp, in_process, regex, symbols),
        *(edit, edit_run, startup, idle, many, worktree, dependency),
    )
}


def _edits(
    bench: Bench, samples: Samples, server: Server, peer: str, ask_peer: Callable[[str], str], tool: str = "vera"
) -> None:
    for name, path in islice(bench.tree.functions.items(), 2 * bench.rounds):
        with renamed(bench.tree.root / path, name) as new_name:
            _ask_for_renamed(bench, samples, server, new_name, path, tool)
            if bench.semble_python:
                started = time.perf_counter()
                if path in ask_peer(new_name):
                    samples.add(peer, time.perf_counter() - started)
                else:  # it may have answered without indexing the change
                    samples.notes.append(f"Left out: {peer} did not find the change in {path}.")
        bench.ask("vera", server, name)
        if bench.semble_python:
            time.sleep(SETTLING_SECONDS)
            ask_peer(name)
        time.sleep(SETTLING_SECONDS)


def _ask_for_renamed(
    bench: Bench, samples: Samples, server: Server, new_name: str, path: str, tool: str = "vera"
) -> None:
    with samples.timing(tool):
        text = bench.ask("vera", server, new_name)
    if new_name not in text.partition("```")[2]:
        raise Failure(f"Vera did not find the renamed function in {path}.")


def _compare_lines(bench: Bench, samples: Samples, pattern: str, text: str, printed: str) -> None:
    """A server shows one page and a total, so the whole list comes from the CLI and must have that total."""
    options = ["--include-generated", "--compact", "--limit", "100000000"]
    hits = json.loads(bench.run([bench.vera, "--json", "grep", *options, "--", pattern]))
    found = {(hit["file_path"], hit["line"]) for hit in hits}
    expected = {(path, int(line)) for path, line in re.findall(r"(?m)^\./([^\0\n]+)\0(\d+):", printed)}
    stated = re.search(r"(?m)^Matching lines: (at least )?([\d,]+)", text)
    total = int(stated[2].replace(",", "")) if stated else 0
    total = max(total, len(found)) if stated and stated[1] else total
    differing = sorted(found ^ expected)
    samples.add("lines", len(expected))
    samples.add("differing lines", len(differing) + abs(total - len(found)))
    if differing or total != len(found):
        counts = f"ripgrep {len(expected):,} lines, Vera's CLI {len(found):,}, its server {total:,}"
        samples.notes.append(f"`{pattern}`: {counts}. First differences: {differing[:3]}")


def _remove_worktree(bench: Bench, root: Path) -> None:
    for folder in [root, *(bench.state / "vera").glob(f"{root.name}-*")]:
        shutil.rmtree(folder, ignore_errors=True)
    git(bench.tree.root, "worktree", "prune")
