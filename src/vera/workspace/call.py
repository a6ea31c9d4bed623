"""What belongs to one call: its deadline, who hears of its progress, and the notices and timings it gathers."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.workspace.access import UNCONFINED, Access
from vera.workspace.repository import Progress

# With no deadline, the index is waited for, but the work of answering is still bounded.
MAX_SEARCH_SECONDS = 120
# What a call keeps back from waiting for the index, to answer from what is ready.
ANSWER_SECONDS = 6

_TIMEOUTS = {
    "queue": ("while other calls kept the server busy", "Ask again."),
    "resolve": ("while the repository was being fetched or opened", "Ask again."),
    "refresh": ("while waiting for the index", "Indexing goes on in the background: ask again."),
    "vectors": ("while waiting for vectors", "They are being made in the background: ask again."),
    "search": ("and the search was stopped", "Narrow the call, as with path."),
}


@dataclass
class Call:
    deadline: Deadline = field(default_factory=Deadline)
    on_progress: Callable[[Progress], None] | None = None
    max_hits: float = math.inf  # the largest `limit` that the front end accepts
    access: Access = UNCONFINED
    client_roots: Sequence[str] = ()  # URIs of the folders that an MCP client has open
    notices: list[str] = field(default_factory=list)
    told: set[str] = field(default_factory=set)  # the standing notices that this client has had
    reads_environment: bool = False  # its answer depends on variables beyond the settings
    pending_files: int = 0  # that the index still lacks
    timings: dict[str, float] = field(default_factory=dict)
    stage: str = "queue"

    def wait_until(self, seconds: float) -> float:
        """When to stop waiting for background work."""
        return min(time.monotonic() + seconds, self.deadline.at - ANSWER_SECONDS)

    def notify(self, *notices: str | None) -> None:
        self.notices += [notice for notice in dict.fromkeys(notices) if notice and notice not in self.notices]

    def notify_once(self, notice: str) -> None:
        if notice not in self.told:
            self.notify(notice)
            self.told.add(notice)

    @contextmanager
    def answering(self) -> Iterator[Deadline]:
        self.deadline.shorten(MAX_SEARCH_SECONDS)
        with self.timing("search"):
            yield self.deadline

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        self.stage, started = stage, time.perf_counter()
        try:
            yield
            self.stage = "search"
        finally:
            self.timings[stage] = self.timings.get(stage, 0.0) + time.perf_counter() - started

    def timeout_error(self) -> VeraError:
        cause, remedy = _TIMEOUTS[self.stage]
        return VeraError(f"Time ran out {cause}.", remedy)

    def describe_timings(self, total: float) -> str:
        """The line starts with `refresh`, where scripts look for it."""
        stages = {stage: self.timings[stage] for stage in sorted(self.timings, key="resolve".__eq__)} | {"total": total}
        return ", ".join(f"{stage} {seconds * 1000:.1f} ms" for stage, seconds in stages.items())
