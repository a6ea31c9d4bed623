"""A live conversation: its journal, its running turn, and who watches it."""

import asyncio
import logging
import math
import re
import secrets
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Self

from vera.agent.compaction import THRESHOLD
from vera.agent.endpoints import Endpoint
from vera.agent.journal import Journal
from vera.agent.loop import run_turn
from vera.agent.modes import Mode, narrowest
from vera.agent.prompt import system_prompt
from vera.agent.records import End, Options, Queued, Record, Reply, Result, Spent, ToolCall, Usage, User, total_usage
from vera.agent.request import BYTES_PER_TOKEN, Request, history, tokens_in
from vera.agent.setup import Setup
from vera.agent.sources import Definition
from vera.agent.tools.toolbox import Toolbox
from vera.errors import VeraError
from vera.files.source import read_source

log = logging.getLogger(__name__)

Event = dict[str, Any]
_TASK = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) +\[([ xX])\] +(.+)", re.MULTILINE)
_INTERRUPTED = "The call was interrupted. It may have run in part or not at all: check before you repeat it."


def import_model_libraries() -> asyncio.Future[Any]:
    """It takes a second, so it is left until after the prompt, and done in a thread."""
    return asyncio.get_running_loop().run_in_executor(None, import_module, "vera.agent.model")


@dataclass
class Approval:
    call: ToolCall
    reason: str
    choices: list[str]
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    answer: asyncio.Future[str] = field(default_factory=asyncio.Future)


class Conversation:
    def __init__(self, journal: Journal, setup: Setup, toolbox: Toolbox, parent: Self | None = None) -> None:
        self.journal, self.setup, self.toolbox, self.parent = journal, setup, toolbox, parent
        self.id = journal.header.id
        self.root: Conversation = parent.root if parent else self
        self.children: list[Conversation] = []  # the live ones
        self.listeners: list[Callable[[Event], None]] = []
        self.turn: asyncio.Task[None] | None = None
        self.is_attended = True  # whether approvals can be asked for
        self.approvals: list[Approval] = []  # a child's are kept by the root
        self.running_call: ToolCall | None = None
        self.partial_text = ""
        self.refused_tokens = math.inf  # the size of a request that the model found too long
        self._token_ratio = 1.0  # the model's count over the estimate
        self._turn_start = len(journal.records)
        self._is_stopping = False
        self.options = journal.last(Options) or Options(mode="readonly", agent=setup.config.agent, model="")
        if parent:
            parent.children.append(self)
        if journal.is_mid_turn:
            self._end_turn(End(reason="interrupted", message="The last turn was interrupted."))

    @property
    def lineage(self) -> list["Conversation"]:
        return [self, *self.parent.lineage] if self.parent else [self]

    def family(self) -> Iterator["Conversation"]:
        yield self
        for child in self.children:
            yield from child.family()

    @property
    def definition(self) -> Definition:
        return self.setup.definitions.get(self.options.agent)

    @property
    def mode(self) -> Mode:
        """Neither a definition nor a child is ever wider than what the user chose."""
        return narrowest(*(mode for each in self.lineage for mode in (each.options.mode, each.definition.mode)))

    @property
    def endpoint(self) -> Endpoint:
        return self.setup.endpoints.get(self.options.model)

    @property
    def window(self) -> int:
        return int(min(self.endpoint.context_tokens, self.refused_tokens))

    def chars_in(self, share: float) -> int:
        """How much text fills this share of the window."""
        return int(self.window * share * BYTES_PER_TOKEN / self._token_ratio)

    def tokens_of(self, request: Request) -> int:
        return int(request.tokens * self._token_ratio)

    @property
    def turn_records(self) -> list[Record]:
        return self.journal.records[self._turn_start :]

    @property
    def turn_usage(self) -> Usage:
        return total_usage(self.turn_records)

    @property
    def turn_tokens(self) -> int:
        """A child draws on its parent's allowance."""
        usage = total_usage([record for each in self.lineage if each.turn for record in each.turn_records])
        return usage.input_tokens + usage.output_tokens

    @property
    def answer(self) -> str:
        return next((each.text for each in reversed(self.turn_records) if isinstance(each, Reply)), "")

    @property
    def tasks(self) -> list[tuple[bool, str]]:
        text = read_source(self.journal.scratch, "tasks.md").decode()
        return [(mark != " ", task.strip()) for mark, task in _TASK.findall(text)]

    def add(self, record: Record) -> None:
        self.journal.append(record)
        if isinstance(record, Options):
            self.options = record
        elif isinstance(record, Result):
            self.running_call = None
        self.emit({"event": "record", "record": record.model_dump()})
        self.changed()

    def emit(self, event: Event) -> None:
        for listener in self.listeners:
            listener(event)

    def changed(self) -> None:
        for member in self.root.family():
            member.emit({"event": "changed"})

    def send(self, text: str) -> None:
        """Start a turn, or queue the message for the one that is running."""
        if not text.strip():
            raise VeraError("The message is empty.", "Say what you want.")
        if tokens_in(text) > (most := int(self.window * THRESHOLD)):
            problem = f"The message is about {tokens_in(text):,} tokens, and the model's window has room for {most:,}."
            raise VeraError(problem, "Put it in a file, and name that.")
        if self.turn:
            self.add(Queued(text=text))
            return
        self.add(User(text=text))
        self.start(run_turn)

    def join_queue(self) -> None:
        for text in self.journal.queue:
            self.add(User(text=text, was_queued=True))

    def start(self, work: Callable[["Conversation"], Awaitable[End]]) -> None:
        self._turn_start, self._is_stopping = len(self.journal.records), False
        self.turn = asyncio.create_task(self._run(work))
        self.changed()

    async def stop(self) -> None:
        await asyncio.sleep(0)  # a task that is cancelled before its first step would not record its end
        if turn := self.turn:
            if not self._is_stopping:
                self._is_stopping = True
                turn.cancel()
            await asyncio.wait([turn])

    async def ask(self, call: ToolCall, reason: str, choices: list[str]) -> str:
        """Waits for a client's answer, however long it takes one to attach."""
        approval = Approval(call, reason, choices)
        self.root.approvals.append(approval)
        self.changed()
        try:
            return await approval.answer
        finally:
            self.root.approvals.remove(approval)
            self.changed()

    def request(self) -> Request:
        tools = self.toolbox.offered(self)
        system = "\n\n".join(system_prompt(self, tools).values())
        return Request(system, history(self.journal.records), list(tools.values()))

    async def stream(self, request: Request) -> Reply:
        from vera.agent.model import complete

        def on_text(text: str) -> None:
            self.partial_text += text
            self.emit({"event": "text", "text": text})

        def on_retry(reason: str) -> None:
            self.partial_text = ""
            self.emit({"event": "notice", "text": reason})

        try:
            reply = await complete(self.endpoint, request, self.setup.limits, on_text, on_retry)
        finally:
            self.partial_text = ""
        self._token_ratio = max(1.0, reply.usage.input_tokens / request.tokens)
        return reply

    async def consult(self, instructions: str, text: str, model: str = "") -> str:
        """One question outside the conversation, tried once: its callers have a fallback."""
        from vera.agent.model import complete

        endpoint = self.setup.endpoints.get(model or self.options.model)
        limits = self.setup.limits.model_copy(update={"retries": 0})
        reply = await complete(endpoint, Request(instructions, [User(text=text)]), limits)
        self.add(Spent(usage=reply.usage))
        return reply.text

    async def _run(self, work: Callable[["Conversation"], Awaitable[End]]) -> None:
        try:
            await import_model_libraries()
            await self.toolbox.prepare(self)
            end = await work(self)
        except asyncio.CancelledError:
            end = End(reason="stopped", message="Stopped.")
        except VeraError as error:
            end = End(reason="failed", message=str(error))
        except Exception as error:
            log.exception("The turn failed")
            end = End(reason="failed", message=f"Vera failed: {error!r}. The host's log is in {self.setup.state}.")
        self.turn = None
        try:
            self._end_turn(end)
        except VeraError as error:  # it cannot be saved, but the clients must still hear of it
            self.emit({"event": "record", "record": End(reason="failed", message=str(error)).model_dump()})
            self.changed()

    def _end_turn(self, end: End) -> None:
        """However a turn ends, every call has a result and no message is lost."""
        for call in self.journal.unanswered:
            self.add(Result(call_id=call.id, name=call.name, text=_INTERRUPTED, is_error=True))
        self.join_queue()
        self.add(end)
