"""A trace as plain data."""

from collections.abc import Sequence
from dataclasses import dataclass

from vera.records import Hit


@dataclass(frozen=True, kw_only=True)
class Step(Hit):
    parent: int | None  # a position among the steps
    via: str | None  # of the link from its parent
    label: str | None  # that link's route, key or interface
    also_to: Sequence[int]  # the steps that it hands over to, though another is their parent
    routes: Sequence[str]
    guards: Sequence[str]
    proof: Sequence[tuple[int, str]]  # lines, by number
    effects: Sequence[tuple[str, str]]  # a verb, and what it is done to
    dead_ends: Sequence[str]  # the jobs and events that it sends, and that nothing is seen to receive


@dataclass(frozen=True)
class Trace:
    steps: Sequence[Step]
    notices: Sequence[str]
    runners_up: Sequence[Hit] = ()
