"""The records of a saved conversation, one JSON object a line.

Every later release must read these. So they hold no library's types, a field is only ever added, with a default, and a
reader ignores the fields and record types that it does not know. `VERSION` rises only for a change that an older
reader would misread.
"""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from vera.agent.modes import Mode

VERSION = 1

Span = tuple[int, int]


class Usage(BaseModel):
    input_tokens: int = 0  # with the cached ones
    output_tokens: int = 0
    requests: int = 0
    tool_calls: int = 0


class Header(BaseModel):
    type: Literal["conversation"] = "conversation"
    version: int = VERSION
    id: str
    workspace: str
    created: str
    title: str = ""
    parent: str = ""


class Options(BaseModel):
    """In force until the next record of this type."""

    type: Literal["options"] = "options"
    mode: Mode
    agent: str
    model: str


class Queued(BaseModel):
    """Typed during a turn. The model gets it later, as a `User` record with `was_queued`."""

    type: Literal["queued"] = "queued"
    text: str


class User(BaseModel):
    type: Literal["user"] = "user"
    text: str
    was_queued: bool = False


class ToolCall(BaseModel):
    id: str
    name: str
    arguments: str  # as the model wrote them, which need not be JSON


class Reasoning(BaseModel):
    """Some providers want a model's reasoning back with the results of its calls."""

    text: str
    id: str | None = None
    signature: str | None = None
    provider: str | None = None


class Reply(BaseModel):
    type: Literal["reply"] = "reply"
    text: str = ""
    calls: list[ToolCall] = []
    reasoning: list[Reasoning] = []
    model_id: str = ""
    is_cut: bool = False  # by the model's limit on output
    usage: Usage = Usage()


class Seen(BaseModel):
    """What a tool showed of a file: `lines` in full, and `places` by their numbers."""

    path: str
    digest: str
    lines: list[Span] = []
    places: list[Span] = []


class Result(BaseModel):
    type: Literal["result"] = "result"
    call_id: str = ""
    name: str = ""
    text: str
    is_error: bool = False
    seen: list[Seen] = []
    patch: str = ""  # of an edit; for the user


class Delegated(BaseModel):
    type: Literal["delegated"] = "delegated"
    child: str
    agent: str
    task: str


class Spent(BaseModel):
    """The usage of a child, a summary or the classifier."""

    type: Literal["spent"] = "spent"
    usage: Usage


class Compaction(BaseModel):
    """The model gets `summary` instead of the records before line `kept_from`. The header is line 0."""

    type: Literal["compaction"] = "compaction"
    summary: str
    kept_from: int


class End(BaseModel):
    """Of a turn. The reason is done, steps, tokens, stopped, failed or interrupted."""

    type: Literal["end"] = "end"
    reason: str
    message: str = ""


class Unknown(BaseModel):
    """Holds the place of a line that is damaged, or of a later release's record."""

    type: Literal["unknown"] = "unknown"


Record = Annotated[
    Header | Options | Queued | User | Reply | Result | Delegated | Spent | Compaction | End | Unknown,
    Field(discriminator="type"),
]


def total_usage(records: Iterable[Record]) -> Usage:
    usages = [record.usage for record in records if isinstance(record, Reply | Spent)]
    return Usage(**{name: sum(getattr(usage, name) for usage in usages) for name in Usage.model_fields})
