"""An edge of the graph: a place in code that leads to a definition."""

from typing import NamedTuple

from vera.graph.evaluator.resolution import Place
from vera.records import FileEntry


class Edge(NamedTuple):
    file: FileEntry
    line: int
    offset: int
    kind: str  # "call", "import" or "use"
    is_certain: bool
    target: Place | None = None  # where that is certain
    via: str = "call"  # or the hop that it takes: "http", "event", "job", "rpc" or "callback"
    label: str = ""  # of a hop: its route, or its key

    @property
    def route(self) -> str:
        return self.label if self.via == "http" else ""
