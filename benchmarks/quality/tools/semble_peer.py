"""Semble, with its default settings, in an interpreter of its own."""

import json
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from benchmarks.quality.metrics import Hit
from benchmarks.quality.tools.searcher import Searcher

# The defaults that Semble's MCP `search` tool declares.
DEFAULT_LIMIT = 5
DEFAULT_SNIPPET_LINES = 10


@contextmanager
def open_semble(python: str, model: str, cache: Path, folder: Path, keywords_only: bool) -> Iterator[Searcher]:
    environment = os.environ | {
        "SEMBLE_MODEL_NAME": model,
        "SEMBLE_CACHE_LOCATION": str(cache),
        "SEMBLE_INDEX_WORKERS": "0",
    }
    # Only Semble's command saves the index, which its library then loads instead of rebuilding.
    command = [str(Path(python).with_name("semble")), "search", "index", str(folder)]
    indexing = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if indexing.returncode:
        raise RuntimeError(f"Semble could not index: {indexing.stderr[-500:]}")
    with subprocess.Popen(
        [python, "-I", str(Path(__file__).with_name("semble_worker.py")), str(folder)],
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as worker:
        assert worker.stdin is not None
        assert worker.stdout is not None
        yield _SembleSearcher(worker.stdin, worker.stdout, alpha=0.0 if keywords_only else None)


@dataclass
class _SembleSearcher(Searcher):
    requests: IO[str]
    replies: IO[str]
    alpha: float | None

    def search(self, query: str, limit: int) -> list[Hit]:
        return [
            Hit(found["file_path"], found["start_line"], found["end_line"], len(found["content"]))
            for found in self._results(query, limit)
        ]

    def default_answer(self, query: str) -> str:
        results = self._results(query, DEFAULT_LIMIT)
        for found in results:
            found["content"] = "\n".join(found["content"].splitlines()[:DEFAULT_SNIPPET_LINES])
        return json.dumps({"query": query, "results": results})

    def _results(self, query: str, limit: int) -> list[dict[str, Any]]:
        request = {"query": query, "top_k": limit, "alpha": self.alpha}
        print(json.dumps(request), file=self.requests, flush=True)
        reply = self.replies.readline()
        if not reply:
            raise RuntimeError("Semble stopped. Its traceback is on standard error.")
        results: list[dict[str, Any]] = json.loads(reply)
        return results
