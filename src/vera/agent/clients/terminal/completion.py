"""Completes `/command` and `@file`."""

import heapq
import re
import time
from collections.abc import AsyncGenerator, Iterable
from contextlib import suppress

from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document

from vera.agent.clients.connection import Connection
from vera.agent.clients.terminal.slash import COMMANDS
from vera.agent.clients.wording import safe
from vera.errors import VeraError
from vera.system.local import Message

BEING_COMPLETED = re.compile(r"\A/[\w:-]*\Z|(?<!\S)@\S*\Z")
_OFFERED, _FRESH_SECONDS = 30, 10


class Names(Completer):
    def __init__(self, host: Connection) -> None:
        self._host = host
        self._listings: dict[str, tuple[float, list[Message]]] = {}

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterable[Completion]:
        raise NotImplementedError("the host is asked asynchronously")

    async def get_completions_async(
        self, document: Document, complete_event: CompleteEvent
    ) -> AsyncGenerator[Completion, None]:
        if not (word := BEING_COMPLETED.search(document.text_before_cursor)):
            return
        typed = word[0][1:].casefold()
        if word[0][0] == "/":
            skills = {each["name"]: each["about"] for each in await self._listing("skills")}
            for name, about in (COMMANDS | skills | COMMANDS).items():
                if name.casefold().startswith(typed):
                    yield Completion(f"/{safe(name)}", -len(word[0]), display_meta=safe(about))
            return
        files = (each["name"] for each in await self._listing("files") if typed in each["name"].casefold())
        for name in heapq.nsmallest(
            _OFFERED, files, lambda each: (typed not in each.rpartition("/")[2].casefold(), len(each))
        ):
            yield Completion(safe(f'@"{name}"' if " " in name else f"@{name}"), -len(word[0]), display=safe(name))

    async def _listing(self, of: str) -> list[Message]:
        read, entries = self._listings.get(of, (0, []))
        if time.time() - read > _FRESH_SECONDS:
            with suppress(VeraError):
                entries = await self._host.request("listing", of=of)
                self._listings[of] = time.time(), entries
        return entries
