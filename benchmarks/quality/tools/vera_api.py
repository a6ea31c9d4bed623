"""Vera, through the same call that serves its command line and its MCP server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.opening import opened
from benchmarks.quality.metrics import Hit
from benchmarks.quality.tools.searcher import Searcher
from vera import Vera


@contextmanager
def open_vera(model: str, index_dir: Path, folder: Path) -> Iterator[Searcher]:
    with opened(folder, model, index_dir) as vera:
        yield _VeraSearcher(vera)


@dataclass
class _VeraSearcher(Searcher):
    vera: Vera

    def search(self, query: str, limit: int) -> list[Hit]:
        return self._hits(query, limit=limit)

    def search_lines(self, query: str, lines: int) -> list[Hit]:
        return self._hits(query, max_lines=lines)

    def default_answer(self, query: str) -> str:
        return self.vera.search_code(query=query).text

    def _hits(self, query: str, **size: int) -> list[Hit]:
        return [
            Hit(hit.file_path, hit.line_start, hit.line_end, len(hit.content))
            for hit in self.vera.search_code(query=query, **size).hits
        ]
