"""What a model is sent, and its size."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vera.agent.records import Compaction, Record, Reply, Result, User
from vera.agent.tools.base import Tool
from vera.errors import VeraError

Message = User | Reply | Result

BYTES_PER_TOKEN = 3.5  # for code, on the safe side
_TOKENS_PER_MESSAGE = 8
_NO_RESULT = "The result of this call is lost."


class ContextOverflow(VeraError):
    """The model refused a request as too long."""


@dataclass(frozen=True)
class Request:
    system: str
    history: Sequence[Message]
    tools: Sequence[Tool] = ()

    @cached_property
    def tokens(self) -> int:
        """An estimate."""
        return sum(map(tokens_in, [self.system, *self.history, *self.tools]))


def tokens_in(item: str | Message | Tool) -> int:
    if isinstance(item, Tool):
        text = item.name + item.description + json.dumps(item.schema)
    elif isinstance(item, Reply):
        text = "".join([item.text, *(each.text for each in item.reasoning), *(each.arguments for each in item.calls)])
    else:
        text = item if isinstance(item, str) else item.text
    return int(len(text.encode(errors="replace")) / BYTES_PER_TOKEN) + _TOKENS_PER_MESSAGE


def history(records: Sequence[Record]) -> list[Message]:
    """The latest summary and what it left, with exactly one result for each call even if the file lost a line."""
    compaction = next((record for record in reversed(records) if isinstance(record, Compaction)), None)
    messages: list[Message] = [User(text=compaction.summary)] if compaction else []
    waiting: dict[str, int] = {}
    for record in records[compaction.kept_from if compaction else 0 :]:
        if isinstance(record, User | Reply):
            messages.append(record)
            for call in record.calls if isinstance(record, Reply) else ():
                waiting[call.id] = len(messages)
                messages.append(Result(call_id=call.id, name=call.name, text=_NO_RESULT, is_error=True))
        elif isinstance(record, Result) and record.call_id in waiting:
            messages[waiting.pop(record.call_id)] = record
    return messages
