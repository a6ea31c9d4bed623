"""Three OpenSearch nodes on loopback. The cluster's manager is killed while Vera searches and publishes."""

import argparse
import os
import re
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from benchmarks.speed.trees import git
from tests.opensearch import free_port, node, once_ready
from vera import Vera, VeraError
from vera.store.catalog import cache

NAMES = ("north", "south", "east", "west")  # enough that every node holds a shard of one
FILES = 300
PUBLISHES = 16
KILLED_DURING = 6


class Trial:
    """Every file of a commit holds the commit's number, so an answer that mixes two, or lacks a file, shows."""

    def __init__(self, folder: Path) -> None:
        self.counts, self.is_running = Counter[str](), True
        self._folder = folder
        self._acknowledged = dict.fromkeys(NAMES, 0)
        git(folder, "init", "-q")

    def publish(self, name: str, mark: int) -> None:
        for number in range(FILES):
            (self._folder / f"m{number}.py").write_text(f"def ledger_{number}():\n    return 'mark {mark}'\n")
        git(self._folder, "add", "*.py")
        git(self._folder, "commit", "-qm", "Mark", "--allow-empty")
        command = [sys.executable, "-m", "vera", "publish", self._folder, "--name", name]
        if subprocess.run(command, stdout=subprocess.DEVNULL, check=False).returncode:
            self.counts["Publishes that failed, and said so"] += 1
        else:
            self.counts["Publishes that succeeded"] += 1
            self._acknowledged[name] = mark

    def keep_asking(self) -> None:
        with Vera(self._folder) as vera:
            while self.is_running:
                for name in NAMES:
                    self.ask(vera, name)

    def ask(self, vera: Vera, name: str) -> None:
        least, repo = self._acknowledged[name], f"catalog:{name}"
        cache.clear()
        try:
            lines = vera.regex_search("mark", repo=repo, limit=2 * FILES, context=0).hits
            found = vera.search_code("ledger_7", repo="catalog:*", limit=len(NAMES)).hits
        except VeraError as error:
            print(error, file=sys.stderr)
            self.counts["Calls refused with an error"] += 1
            return
        marks = {int(mark) for hit in lines for mark in re.findall(r"mark (\d+)", hit.content)}
        is_right = len(lines) == FILES and len(marks) == 1 and min(marks) >= least
        is_right &= sorted((hit.repo, hit.file_path) for hit in found) == sorted((each, "m7.py") for each in NAMES)
        self.counts["Right answers" if is_right else "Wrong answers"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.catalog.failover", description=__doc__)
    parser.add_argument("prefix", type=Path, help="a conda environment that holds the opensearch package")
    prefix, ports = parser.parse_args().prefix.resolve(), {name: free_port() for name in "abc"}
    shared = {
        "discovery.seed_hosts": ",".join(f"127.0.0.1:{port}" for port in ports.values()),
        "cluster.initial_cluster_manager_nodes": ",".join(ports),
    }
    with ExitStack() as stack:
        own = {name: shared | {"node.name": name, "transport.port": port} for name, port in ports.items()}
        nodes = {name: stack.enter_context(node(prefix, settings=settings)) for name, settings in own.items()}
        urls = {name: once_ready(*started) for name, started in nodes.items()}
        victim = httpx2.get(f"{urls['a']}/_cat/cluster_manager?h=node", trust_env=False).text.strip()
        url = next(url for name, url in urls.items() if name != victim)  # as a load balancer would choose
        os.environ.update(VERA_CATALOG_URL=url, VERA_CATALOG_SHARDS="3", VERA_CATALOG_REPLICAS="1", VERA_MODEL="none")
        trial = Trial(folder := Path(stack.enter_context(TemporaryDirectory())))
        for name in NAMES:
            trial.publish(name, 0)
        once_ready(*nodes[victim])
        with ThreadPoolExecutor() as threads:
            asking = threads.submit(trial.keep_asking)
            for mark in range(1, PUBLISHES + 1):
                if mark == KILLED_DURING:
                    threads.submit(_kill_while_indexing, nodes[victim][0], url)
                trial.publish(NAMES[mark % len(NAMES)], mark)
            trial.is_running = False
            asking.result()
        with Vera(folder) as vera:
            for name in NAMES:
                trial.ask(vera, name)
        trial.counts["Nodes killed"] = nodes[victim][0].poll() is not None
    print("\n".join(f"{title}: {count:d}" for title, count in trial.counts.items()))
    sys.exit(bool(trial.counts["Wrong answers"]))


def _kill_while_indexing(server: subprocess.Popen[bytes], url: str) -> None:
    def indexed() -> int:
        return httpx2.get(f"{url}/_stats/indexing", trust_env=False).json()["_all"]["total"]["indexing"]["index_total"]

    before = indexed()
    while indexed() == before:
        time.sleep(0.01)
    server.kill()


if __name__ == "__main__":
    main()
