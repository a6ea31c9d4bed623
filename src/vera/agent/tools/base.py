"""What every tool has in common."""

import asyncio
import json
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict

from vera.agent.checking import read_as
from vera.agent.journal import Journal
from vera.agent.permissions.policy import Access
from vera.agent.records import Edit, Outcome
from vera.agent.setup import Setup

if TYPE_CHECKING:
    from vera.workspace.workspace import Workspace


class Output(Outcome):
    text: str


class Interrupted(asyncio.CancelledError):
    """A stopped call, with what it had printed."""

    def __init__(self, text: str) -> None:
        self.text = text


class Context(NamedTuple):
    """What a call gets of its conversation."""

    setup: Setup
    journal: Journal
    room: int  # for its output, in characters
    seconds: int
    write: Callable[[Path, bytes | None, bytes], Edit]
    workspace: Callable[[], "Workspace"]
    delegate: Callable[[str, str], Awaitable[Output]]

    def fitted(self, text: str) -> str:
        """Long output is cut, and the whole is kept in a file."""
        if len(text) <= self.room:
            return text
        file = self.journal.scratch / "output" / f"{secrets.token_hex(4)}.txt"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, "utf-8", "replace")
        return shortened(text, self.room, file)


class Plan(NamedTuple):
    """A call with its arguments checked. Nothing happens until `run`, so that permission comes in between."""

    access: Access
    run: Callable[[], Awaitable[Output]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    make_schema: Callable[[], dict[str, Any]]  # which the first prompt does not wait for
    plan: Callable[[Context, dict[str, Any]], Plan]

    @cached_property
    def schema(self) -> dict[str, Any]:
        return self.make_schema()

    @cached_property
    def size(self) -> int:
        return len((self.name + self.description + json.dumps(self.schema)).encode(errors="replace"))


class Arguments(BaseModel):
    """A subclass's docstring describes its tool to the model."""

    model_config = ConfigDict(extra="forbid", defer_build=True)


A = TypeVar("A", bound=Arguments)


def declare(name: str, arguments: type[A], plan: Callable[[Context, A], Plan]) -> Tool:
    def checked(context: Context, given: dict[str, Any]) -> Plan:
        stated = {key: value for key, value in given.items() if value is not None}
        return plan(context, read_as(arguments, stated, f"Bad arguments for {name}:", "Correct the call."))

    @cache
    def schema() -> dict[str, Any]:
        generated = arguments.model_json_schema()
        properties = {
            key: {rule: value for rule, value in rules.items() if rule in ("type", "description")}
            for key, rules in generated["properties"].items()
        }
        return {"type": "object", "properties": properties, "required": generated["required"]}

    return Tool(name, " ".join(str(arguments.__doc__).split()), schema, checked)


def shortened(text: str, room: int, whole: Path | None = None) -> str:
    if len(text) <= room:
        return text
    note = f"The whole output is in {whole}" if whole else f"{len(text) - room:,} characters left out"
    return f"{text[: room // 2]}\n[… {note} …]\n{text[len(text) - room // 2 :]}"
