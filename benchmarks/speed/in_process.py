"""Print the seconds of warm searches through a tool's Python API. Runs in that tool's own environment."""

import importlib
import json
import sys
import time


def main(tool: str, root: str, *queries: str) -> None:
    package = importlib.import_module(tool)
    search = package.Vera(root).search_code if tool == "vera" else package.SembleIndex.from_path(root).search
    options = {"limit" if tool == "vera" else "top_k": 5}
    for query in ("open the first connection", "initialize"):
        search(query, **options)
    seconds = []
    for query in queries:
        started = time.perf_counter()
        search(query, **options)
        seconds.append(time.perf_counter() - started)
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
