"""What a model is sent, and its size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from vera.agent.journal import Journal
from vera.agent.records import Compaction, Note, Reply, Result, Said, User
from vera.agent.tools.base import Tool
from vera.errors import VeraError

BYTES_PER_TOKEN = 3.5  # for code, on the safe side
_TOKENS_PER_MESSAGE = 8


class ContextOverflow(VeraError):
    """The model refused a request as too long."""


@dataclass(frozen=True)
class Request:
    system: str
    history: Sequence[Said]
    tools: Sequence[Tool] = ()

    @cached_property
    def tokens(self) -> int:
        """An estimate."""
        return tokens_in(self.system) + sum(map(tokens_in, self.history)) + sum(map(tokens_in, self.tools))


def tokens_in(item: str | Said | Tool) -> int:
    size = len(item.encode(errors="replace")) if isinstance(item, str) else item.size
    return int(size / BYTES_PER_TOKEN) + _TOKENS_PER_MESSAGE


def history(journal: Journal) -> list[Said]:
    """The latest summary and what it left. Services refuse a reply that says nothing."""
    compaction = journal.last(Compaction)
    said: list[Said] = [compaction.note] if compaction else []
    for record in journal.records[journal.kept_from :]:
        if type(record) in (User, Note, Result) or (type(record) is Reply and (record.calls or record.text.strip())):
            assert isinstance(record, Said)
            said.append(record)
    return said
