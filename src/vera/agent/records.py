"""The records of a saved conversation, one JSON object a line.

Every later release must read these. So a field is only ever added, with a default, and a reader ignores the fields and
record types that it does not know. `VERSION` rises only for a change that an older reader would misread.

What a model reads or writes is one of pydantic-ai's messages, in the JSON of that library's adapter. It stays JSON
until a model needs it, since the library takes a second to import.
"""

import json
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import pydantic
from pydantic import ConfigDict, Field, model_validator

from vera.settings.agent import Mode

if TYPE_CHECKING:
    from pydantic_ai.messages import ModelMessage

VERSION = 2
ERROR_MARK = "Error: "  # chat endpoints have no flag for a failed call

Span = tuple[int, int]
Json = dict[str, Any]


class BaseModel(pydantic.BaseModel):
    model_config = ConfigDict(defer_build=True)  # the first prompt needs few of them


class Usage(BaseModel):
    input_tokens: int = 0  # with the cached ones
    output_tokens: int = 0
    requests: int = 0
    tool_calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: count + getattr(other, name) for name, count in self})


class Header(BaseModel):
    type: Literal["conversation"] = "conversation"
    version: int = VERSION
    id: str
    workspace: str
    created: str
    title: str = ""
    parent: str = ""
    is_question: bool = False  # of `vera ask`


class Options(BaseModel):
    """In force until the next record of this type."""

    type: Literal["options"] = "options"
    mode: Mode
    agent: str
    model: str
    overrides: dict[str, int] = {}  # of limits


class Queued(BaseModel):
    """Typed during a turn. It waits until a `User` or a `Withdrawn` record names its line. The header is line 0."""

    type: Literal["queued"] = "queued"
    text: str


class Withdrawn(BaseModel):
    type: Literal["withdrawn"] = "withdrawn"
    queued_line: int


class Seen(BaseModel):
    """What a tool showed of a file: `lines` in full, and `places` by their numbers."""

    path: str
    digest: str
    lines: list[Span] = []
    places: list[Span] = []


class ToolCall(BaseModel):
    id: str
    name: str
    arguments: str  # as the model wrote them, which need not be JSON


class Said(BaseModel):
    """A record that the model is sent."""

    message: Json

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        parts = self.message.get("parts")
        if not isinstance(parts, list) or not all(isinstance(part, dict) and "part_kind" in part for part in parts):
            raise ValueError("the message is damaged")
        return self

    def parts(self, *kinds: str) -> list[Json]:
        return [part for part in self.message["parts"] if part["part_kind"] in kinds]

    @cached_property
    def text(self) -> str:
        return "\n\n".join(str(part.get("content", "")) for part in self.parts("user-prompt", "text", "tool-return"))

    @cached_property
    def size(self) -> int:
        """In bytes, without signatures and other details."""
        said = (str(part.get("content") or part.get("args") or "") for part in self.message["parts"])
        return len("".join(said).encode(errors="replace"))

    @cached_property
    def parsed(self) -> "ModelMessage":
        from pydantic_ai.messages import ModelMessagesTypeAdapter

        # File names and cut replies can hold lone surrogates, which no service takes.
        data = json.dumps([self.message], ensure_ascii=False).encode(errors="replace")
        return ModelMessagesTypeAdapter.validate_json(data)[0]


def prompt_message(text: str) -> Json:
    return {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": text}]}


def return_message(call: ToolCall, text: str, is_error: bool) -> Json:
    part = {"part_kind": "tool-return", "tool_name": call.name, "tool_call_id": call.id}
    return {"kind": "request", "parts": [part | {"content": ERROR_MARK * is_error + text}]}


class User(Said):
    type: Literal["user"] = "user"
    queued_line: int | None = None


class Note(Said):
    """What Vera tells the model between steps. The user gets `shown`, and `source` says what was attached."""

    type: Literal["note"] = "note"
    shown: str = ""
    source: str = ""
    seen: list[Seen] = []


class Reply(Said):
    type: Literal["reply"] = "reply"
    usage: Usage = Field(default_factory=Usage)

    @cached_property
    def calls(self) -> list[ToolCall]:
        calls = []
        for part in self.parts("tool-call"):
            given = part.get("args")
            arguments = given if isinstance(given, str) and given.strip() else json.dumps(given or {})
            calls.append(
                ToolCall(id=str(part.get("tool_call_id")), name=str(part.get("tool_name")), arguments=arguments)
            )
        return calls


class Started(BaseModel):
    """A call has its permission. One without this record never ran."""

    type: Literal["started"] = "started"
    call_id: str


class Edit(BaseModel):
    """Saved before the file is written. `before` and `after` name its kept contents; a new file has no `before`."""

    type: Literal["edit"] = "edit"
    turn: str
    path: str
    before: str
    after: str
    new_folders: int = 0  # of those above the file


class Undone(BaseModel):
    """A turn's edits were taken back, but for those of the `kept` files."""

    type: Literal["undone"] = "undone"
    turn: str
    kept: list[str] = []


class Outcome(BaseModel):
    """What Vera knows of a call beside its text."""

    is_error: bool = False
    status: str = ""  # such as `exit 1`
    seconds: float = 0
    seen: list[Seen] = []
    opened: list[str] = []  # the files that a command names
    edit: Edit | None = None
    patch: str = ""  # of the edit
    notes_file: str = ""  # what it wrote in the scratch folder


class Result(Said, Outcome):
    type: Literal["result"] = "result"

    @cached_property
    def call_id(self) -> str:
        return "".join(str(part.get("tool_call_id")) for part in self.parts("tool-return"))

    @cached_property
    def name(self) -> str:
        return "".join(str(part.get("tool_name")) for part in self.parts("tool-return"))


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
    """The model gets `summary` instead of the records before line `kept_from`."""

    type: Literal["compaction"] = "compaction"
    summary: str
    kept_from: int

    @cached_property
    def note(self) -> Note:
        return Note(message=prompt_message(self.summary))


class End(BaseModel):
    """Of a turn. The reason is done, steps, tokens, refused, stopped, failed or interrupted."""

    type: Literal["end"] = "end"
    reason: str
    message: str = ""
    seconds: float = 0


class Unknown(BaseModel):
    """Holds the place of a line that is damaged, or of a later release's record."""

    type: Literal["unknown"] = "unknown"


Record = Annotated[
    Header
    | Options
    | Queued
    | Withdrawn
    | User
    | Note
    | Reply
    | Started
    | Edit
    | Undone
    | Result
    | Delegated
    | Spent
    | Compaction
    | End
    | Unknown,
    Field(discriminator="type"),
]
