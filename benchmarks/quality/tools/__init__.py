"""The tools compared, by the names that `--tools` takes."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.quality.tools.searcher import Searcher
from benchmarks.quality.tools.semble_peer import open_semble

TITLES = {
    "vera": "Vera, no model",
    "vera-model": "Vera, model",
    "semble": "Semble, model",
    "semble-keywords": "Semble, keywords only",
    "bm25": "Plain BM25",
    "grep": "grep, then read",
}


@dataclass(frozen=True)
class Toolbox:
    indexes: Path
    model: Path | None
    semble_python: Path | None

    def missing_option(self, tool: str) -> str | None:
        """The command-line option without which this tool cannot run."""
        if tool.startswith("semble") and not self.semble_python:
            return "--semble-python"
        if (tool.startswith("semble") or tool == "vera-model") and not self.model:
            return "--model"
        return None

    @contextmanager
    def open(self, tool: str, folder: Path, index_name: str) -> Iterator[Searcher]:
        if tool in ("bm25", "grep"):
            from benchmarks.quality.tools import baselines  # it needs the `bench` extra, and the reports don't

            yield baselines.Bm25Searcher(folder) if tool == "bm25" else baselines.GrepSearcher(folder)
        elif tool.startswith("semble"):
            python, cache = str(self.semble_python), self.indexes / "semble"
            keywords_only = tool == "semble-keywords"
            with open_semble(python, str(self.model), cache, folder, keywords_only) as searcher:
                yield searcher
        else:
            # Imported here, so that the peers can be measured while Vera is being changed.
            from benchmarks.quality.tools.vera_api import open_vera

            model = str(self.model) if tool == "vera-model" else "none"
            with open_vera(model, self.indexes / "vera" / index_name, folder) as searcher:
                yield searcher
