"""What the benchmark asks of a tool."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from benchmarks.quality.metrics import HITS_SCORED, Hit, distinct_files

LARGEST_LIMIT = 640


class Searcher(ABC):
    """A tool, ready to search one folder. Paths of hits are relative to that folder."""

    @abstractmethod
    def search(self, query: str, limit: int) -> list[Hit]:
        """The best hits, best first."""

    @abstractmethod
    def default_answer(self, query: str) -> str | None:
        """The text an agent gets when it passes only a query, if the tool has such a thing."""

    def search_files(self, query: str, files: int) -> list[Hit]:
        return self._widen(query, lambda hits: len(distinct_files(hits)) >= files)

    def search_lines(self, query: str, lines: int) -> list[Hit]:
        return self._widen(query, lambda hits: sum(hit.lines for hit in hits) >= lines)

    def _widen(self, query: str, enough: Callable[[list[Hit]], bool]) -> list[Hit]:
        # A tool's ranking may depend on the limit, so it gets the smallest that serves.
        limit = HITS_SCORED
        while not enough(hits := self.search(query, limit)) and limit < LARGEST_LIMIT:
            limit *= 2
        return hits
