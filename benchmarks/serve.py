"""Many clients of one `vera serve`, each of which edits a file and at once asks about the edit.

An answer is stale if it lacks the name that was just written, or still shows the one that it replaced.
"""

import argparse
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import Any

import anyio
import httpx2
import psutil
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from benchmarks.speed.usage import memory_mb

MEMORY_PERIODS = 6


def questions(name: str, path: str) -> list[tuple[str, dict[str, Any], str]]:
    """Each tool, its arguments, and what a fresh answer holds."""
    return [
        ("search_code", {"query": name}, f"def {name}()"),
        ("search_code", {"query": "settle an order", "path": path}, f"def {name}()"),
        ("regex_search", {"pattern": name.rpartition("_")[0] + "_"}, f"def {name}()"),
        ("structural_search", {"kind": "definitions", "query": name}, f"def {name}()"),
        ("find_references", {"symbol": name}, f"return {name}()"),
        ("get_overview", {"path": path}, f"def {name}()"),
        ("explain_path", {"path": path}, ": indexed"),
        ("get_stats", {}, "matches the working tree"),
    ]


@dataclass
class Load:
    root: Path
    url: str
    token: str
    seconds: list[float] = field(default_factory=list)
    faults: Counter[str] = field(default_factory=Counter)

    async def client(self, number: int, until: float) -> None:
        """Every other one speaks the protocol with a handshake. Each asks at least once."""
        http = httpx2.AsyncClient(headers={"Authorization": f"Bearer {self.token}"}, trust_env=False, timeout=60)
        transport = streamable_http_client(self.url, http_client=http)
        async with http, Client(transport, mode="legacy" if number % 2 else "auto") as client:
            for edit in count():
                await self._edit_and_ask(client, number, edit)
                if time.monotonic() > until:
                    break

    async def _edit_and_ask(self, client: Client, number: int, edit: int) -> None:
        path, name, old = f"client_{number}.py", f"settle_{number}_{edit}", f"settle_{number}_{edit - 1}("
        code = f'def {name}():\n    """Settle an order."""\n\n\ndef caller():\n    return {name}()\n'
        (self.root / path).write_text(code)
        choices = questions(name, path)
        tool, arguments, expected = choices[(number + edit) % len(choices)]
        started = time.perf_counter()
        result = await client.call_tool(tool, arguments)
        self.seconds.append(time.perf_counter() - started)
        text = "".join(block.text for block in result.content if block.type == "text")
        if result.is_error or expected not in text or old in text:
            self.faults["failed" if result.is_error else "stale"] += 1
            print(f"{tool} {arguments}: {text[:500]}", file=sys.stderr)


async def measure(load: Load, server: psutil.Process, clients: int, seconds: float) -> list[float]:
    """The median memory of each period."""
    samples = []
    until = time.monotonic() + seconds
    async with anyio.create_task_group() as tasks:
        for number in range(clients):
            tasks.start_soon(load.client, number, until)
        for _ in range(MEMORY_PERIODS * 10):
            await anyio.sleep(seconds / MEMORY_PERIODS / 10)
            samples.append(memory_mb(server))
    return [median(samples[start : start + 10]) for start in range(0, len(samples), 10)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.serve", description=__doc__)
    parser.add_argument("repository", help="a git repository, of which a clone is served")
    parser.add_argument("--model", type=Path, help="folder of a static embedding model (default: no vectors)")
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=60)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="vera-serve-") as folder:
        root, token, vera = Path(folder, "repository"), secrets.token_hex(), [sys.executable, "-m", "vera"]
        env = os.environ | {"VERA_HOME": folder, "VERA_MODEL": str(options.model or "none"), "VERA_RESCORER": "none"}
        subprocess.run(["git", "clone", "--quiet", options.repository, root], check=True)
        subprocess.run([*vera, "index", root], env=env, check=True)
        command = [*vera, "serve", "--repo", str(root), "--port", "0"]
        server = psutil.Popen(command, env=env | {"VERA_SERVE_TOKEN": token}, stderr=subprocess.PIPE, text=True)
        try:
            load = Load(root, server.stderr.readline().split()[-1], token)
            memory = anyio.run(measure, load, server, options.clients, options.seconds)
            cpu = sum(server.cpu_times()[:2])
        finally:
            server.terminate()
            print(server.communicate()[1], end="", file=sys.stderr)
    calls, percentiles = len(load.seconds), quantiles(load.seconds, n=100)
    print(f"{calls:,} calls: {load.faults['failed']} failed, {load.faults['stale']} stale")
    print(f"A call: median {percentiles[49] * 1000:.0f} ms, 99th percentile {percentiles[98] * 1000:.0f} ms")
    print(f"The server's CPU time: {cpu / calls * 1000:.0f} ms a call")
    print(f"Memory with workers, by period: {', '.join(f'{each:.0f}' for each in memory)} MB")
    print(f"Exit status after SIGTERM: {server.returncode}")
    sys.exit(bool(load.faults or server.returncode))


if __name__ == "__main__":
    main()
