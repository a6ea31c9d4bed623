"""One catalog of the benchmark's OpenSearch, and what work on it costs."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2


@dataclass
class Cost:
    seconds: float = 0
    vera_cpu: float = 0
    opensearch_cpu: float = 0


@dataclass(frozen=True)
class Catalog:
    prefix: str

    def use(self) -> None:
        """A `Vera` that is made from here on, or a command, means this catalog."""
        os.environ["VERA_CATALOG_INDEX_PREFIX"] = self.prefix

    def publish(self, *arguments: str | Path) -> Any:
        self.use()
        command = [sys.executable, "-m", "vera", "publish", "--json", *map(str, arguments)]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    def bytes_on_disk(self) -> dict[str, int]:
        _request("POST", f"{self.prefix}-*/_flush")
        indexes = _request("GET", f"{self.prefix}-*/_stats/store")["indices"]
        return {name: each["primaries"]["store"]["size_in_bytes"] for name, each in indexes.items()}

    def delete(self) -> None:
        _request("DELETE", f"{self.prefix}-*")


@contextmanager
def measured() -> Iterator[Cost]:
    """Vera's CPU time includes that of the children that have ended."""
    cost, opensearch, own, started = Cost(), _opensearch_cpu(), sum(os.times()[:4]), time.perf_counter()
    yield cost
    cost.seconds, cost.vera_cpu = time.perf_counter() - started, sum(os.times()[:4]) - own
    cost.opensearch_cpu = _opensearch_cpu() - opensearch


def _opensearch_cpu() -> float:
    nodes = _request("GET", "_nodes/stats/process")["nodes"].values()
    return float(sum(each["process"]["cpu"]["total_in_millis"] for each in nodes) / 1000)


def _request(method: str, path: str) -> Any:
    url = f"{os.environ['VERA_CATALOG_URL']}/{path}"
    return httpx2.request(method, url, trust_env=False, timeout=300).raise_for_status().json()
