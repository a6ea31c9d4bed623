"""What every tool has in common."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict

from vera.agent.config import read_as
from vera.agent.permissions.policy import Access
from vera.agent.records import Result

if TYPE_CHECKING:
    from vera.agent.conversation import Conversation

_OUTPUT_SHARE = 0.12  # of the window


class Plan(NamedTuple):
    """A call with its arguments checked. Nothing happens until `run`, so that permission comes in between."""

    access: Access
    run: Callable[[], Awaitable[Result]]


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    schema: dict[str, Any]
    plan: Callable[["Conversation", dict[str, Any]], Plan]


class Arguments(BaseModel):
    """A subclass's docstring describes its tool to the model."""

    model_config = ConfigDict(extra="forbid")


A = TypeVar("A", bound=Arguments)


def declare(name: str, arguments: type[A], plan: Callable[["Conversation", A], Plan]) -> Tool:
    def checked(conversation: "Conversation", given: dict[str, Any]) -> Plan:
        stated = {key: value for key, value in given.items() if value is not None}
        return plan(conversation, read_as(arguments, stated, f"Bad arguments for {name}:", "Correct the call."))

    generated = arguments.model_json_schema()
    properties = {
        key: {rule: value for rule, value in rules.items() if rule in ("type", "description")}
        for key, rules in generated["properties"].items()
    }
    schema = {"type": "object", "properties": properties, "required": generated["required"]}
    return Tool(name, " ".join(generated["description"].split()), schema, checked)


def output_room(conversation: "Conversation") -> int:
    return min(conversation.setup.limits.output_chars, conversation.chars_in(_OUTPUT_SHARE))


def new_output_file(conversation: "Conversation") -> Path:
    folder = conversation.journal.scratch / "output"
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f"{secrets.token_hex(4)}.txt"


def fitted(conversation: "Conversation", text: str) -> str:
    """Long output is cut, and the whole is kept in a file."""
    if len(text) <= (room := output_room(conversation)):
        return text
    file = new_output_file(conversation)
    file.write_text(text, "utf-8", "replace")
    return shortened(text, room, file)


def shortened(text: str, room: int, whole: Path | None = None) -> str:
    if len(text) <= room:
        return text
    note = f"The whole output is in {whole}" if whole else f"{len(text) - room:,} characters left out"
    return f"{text[: room // 2]}\n[… {note} …]\n{text[len(text) - room // 2 :]}"
