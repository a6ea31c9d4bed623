"""What belongs to one call: its deadline, who hears of its progress, and the notices and timings it gathers."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from vera.workspace.repository import Progress

# With no deadline, the index is waited for, but the work of answering is still bounded.
PATIENT_ANSWER_SECONDS = 120
# What a call keeps back from waiting for the index, to answer from what is ready.
ANSWER_SECONDS = 6


@dataclass
class Call:
    deadline: float | None = None  # of `time.monotonic()`
    on_progress: Callable[[Progress], None] | None = None
    notices: list[str] = field(default_factory=list)
    pending_files: int = 0  # that the index still lacks
    generated_files: int = 0  # that the filters left out
    timings: dict[str, float] = field(default_factory=dict)

    @property
    def answer_by(self) -> float:
        return self.deadline or time.monotonic() + PATIENT_ANSWER_SECONDS

    def wait_until(self, patience: float = float("inf")) -> float:
        """When to stop waiting for background work."""
        return min(time.monotonic() + patience, self.deadline - ANSWER_SECONDS if self.deadline else float("inf"))

    def notify(self, *notices: str | None) -> None:
        self.notices += [notice for notice in dict.fromkeys(notices) if notice and notice not in self.notices]

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.timings[stage] = self.timings.get(stage, 0.0) + time.perf_counter() - started
