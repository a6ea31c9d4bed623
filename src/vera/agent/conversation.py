"""A live conversation: its journal, its running turn, and who watches it."""

import asyncio
import logging
import math
import re
import secrets
import time
from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from importlib import import_module
from typing import Self

from vera.agent.edits import Edits
from vera.agent.endpoints import Endpoint
from vera.agent.journal import Journal
from vera.agent.modes import narrowest
from vera.agent.permissions.policy import Verdict
from vera.agent.prompt import TASKS_FILE, system_prompt
from vera.agent.records import (
    End,
    Options,
    Outcome,
    Record,
    Reply,
    Result,
    Spent,
    Started,
    ToolCall,
    Usage,
    User,
    prompt_message,
    return_message,
)
from vera.agent.request import BYTES_PER_TOKEN, Request, history
from vera.agent.setup import Setup
from vera.agent.sources import Definition
from vera.agent.tools.base import Tool
from vera.agent.tools.toolbox import Toolbox
from vera.errors import VeraError
from vera.files.source import read_source
from vera.settings.agent import Limits, Mode
from vera.system.local import Message

log = logging.getLogger(__name__)

SEARCH_GROUP = "search"  # in a definition, stands for the seven
INTERRUPTED = "The call was interrupted. It may have run in part: check before you repeat it."
_NEVER_RAN = "The call was interrupted before it started, and did nothing."
_TASK = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)]) +\[([ xX])\] +(.+)", re.MULTILINE)
_INSTRUCTIONS_SHARE = 0.1  # of the window, for each instruction file and for the list of skills


def import_model_libraries() -> asyncio.Future[object]:
    """It takes a second, so it is left until after the prompt, and done in a thread."""
    return asyncio.get_running_loop().run_in_executor(None, import_module, "vera.agent.model")


@dataclass
class Approval:
    """The answer is the choice, and the reason for a denial."""

    call: ToolCall
    verdict: Verdict
    id: str = field(default_factory=lambda: secrets.token_hex(4))
    answer: asyncio.Future[tuple[str, str]] = field(default_factory=asyncio.Future)

    @property
    def choices(self) -> list[str]:
        return ["once", "always", "deny"] if self.verdict.grants else ["once", "deny"]


class Conversation:
    def __init__(self, journal: Journal, setup: Setup, toolbox: Toolbox, parent: Self | None = None) -> None:
        self.journal, self.setup, self.toolbox, self.parent = journal, setup, toolbox, parent
        self.id = journal.header.id
        self.root: Conversation = parent.root if parent else self
        self.edits = Edits(self.root.journal)
        self.children: list[Conversation] = []  # the live ones
        self.listeners: list[Callable[[Message], None]] = []
        self.turn: asyncio.Task[None] | None = None
        self.turn_started, self.turn_usage = 0.0, Usage()
        self.is_attended = True  # whether approvals can be asked for
        self.approvals: list[Approval] = []  # a child's are kept by the root
        self.running_call: ToolCall | None = None
        self.partial_text = ""
        self.refused_tokens = math.inf  # the size of a request that the model found too long
        self.token_ratio = 1.0  # the model's count over the estimate
        self.used_tokens = next(filter(None, (each.usage.input_tokens for each in reversed(journal.all(Reply)))), 0)
        self._turn_line = len(journal.records)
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
    def is_busy(self) -> bool:
        return any(each.turn for each in self.root.family())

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
    def limits(self) -> Limits:
        limits = self.setup.config.limits._asdict() | {"context_tokens": self.endpoint.context_tokens}
        return Limits(*(self.options.overrides.get(name, value) for name, value in limits.items()))

    @property
    def window(self) -> int:
        return int(min(self.limits.context_tokens, self.refused_tokens))

    @property
    def compaction_tokens(self) -> int:
        return self.window * self.limits.compact_percent // 100

    @property
    def instructions_room(self) -> int:
        """In characters. It ignores the model's own counts, which vary, so that each step starts the same."""
        return int(self.window * _INSTRUCTIONS_SHARE * BYTES_PER_TOKEN)

    def chars_in(self, share: float) -> int:
        """How much text fills this share of the window."""
        return int(self.window * share * BYTES_PER_TOKEN / self.token_ratio)

    def tokens_of(self, request: Request) -> int:
        return int(request.tokens * self.token_ratio)

    @property
    def turn_name(self) -> str:
        """A child works within its parent's turn."""
        return self.parent.turn_name if self.parent and self.parent.turn else f"{self.id}:{self._turn_line}"

    @property
    def turn_tokens(self) -> int:
        """A child draws on its parent's allowance."""
        return sum(each.turn_usage.input_tokens + each.turn_usage.output_tokens for each in self.lineage if each.turn)

    @property
    def answer(self) -> str:
        replies = [each for each in self.journal.records[self._turn_line :] if isinstance(each, Reply)]
        return replies[-1].text if replies else ""

    @property
    def tasks(self) -> list[tuple[bool, str]]:
        text = read_source(self.journal.scratch, TASKS_FILE).decode()
        return [(mark != " ", task.strip()) for mark, task in _TASK.findall(text)]

    def tools(self) -> dict[str, Tool]:
        return {name: tool for name, tool in self.toolbox.all(self.setup).items() if not self.refusal(name)}

    def refusal(self, tool: str) -> str:
        """Why the conversation lacks this tool, if it does."""
        is_search = any(each.name == tool for each in self.toolbox.search)
        for each in self.lineage:
            listed = each.definition.tools
            if not (is_search and SEARCH_GROUP in listed) and not any(fnmatchcase(tool, rule) for rule in listed):
                return f"the agent {each.options.agent} does not have {tool}"
        if tool == "delegate" and len(self.lineage) > self.limits.delegation_depth:
            return "delegation goes no deeper"
        if (tool == "run_command" or "__" in tool) and self.mode == "readonly":
            return "the mode is readonly"
        return ""

    def system_prompt(self, tools: Collection[str]) -> dict[str, str]:
        scratch, room = self.journal.scratch, self.instructions_room
        return system_prompt(self.setup, self.options.agent, self.mode, tools, scratch, room)

    def request(self) -> Request:
        tools = self.tools()
        return Request("\n\n".join(self.system_prompt(tools).values()), history(self.journal), list(tools.values()))

    async def prepare(self) -> None:
        await import_model_libraries()
        for problem in await self.toolbox.prepare(self.setup, with_extensions=self.mode != "readonly"):
            self.emit({"event": "notice", "text": problem})

    def add(self, record: Record) -> None:
        self.journal.append(record)
        if isinstance(record, Options):
            self.options = record
        elif isinstance(record, Result):
            self.running_call = None
        elif isinstance(record, Reply | Spent):
            self.turn_usage += record.usage
        self.emit({"event": "record", "record": record, "line": len(self.journal.records) - 1})
        self.changed()

    def add_result(self, call: ToolCall, text: str, outcome: Outcome) -> None:
        facts = {name: getattr(outcome, name) for name in Outcome.model_fields}
        self.add(result := Result(message=return_message(call, text, outcome.is_error), **facts))
        for ancestor in self.lineage[1:] if result.edit else ():
            ancestor.emit({"event": "childs_edit", "call": call.model_dump(), "record": result})

    def emit(self, event: Message) -> None:
        for listener in self.listeners:
            listener(event)

    def changed(self) -> None:
        for member in self.root.family():
            member.emit({"event": "changed"})

    def join_queue(self) -> None:
        for line, text in list(self.journal.queue.items()):
            self.add(User(message=prompt_message(text), queued_line=line))

    def start(self, work: Callable[["Conversation"], Awaitable[End]]) -> None:
        self._turn_line, self._is_stopping = len(self.journal.records), False
        self.turn_started, self.turn_usage = time.time(), Usage()
        self.turn = asyncio.create_task(self._run(work))
        self.changed()

    async def stop(self) -> None:
        await asyncio.sleep(0)  # a task that is cancelled before its first step would not record its end
        if turn := self.turn:
            if not self._is_stopping:
                self._is_stopping = True
                turn.cancel()
            await asyncio.wait([turn])

    async def ask(self, call: ToolCall, verdict: Verdict) -> tuple[str, str]:
        """Waits for a client's answer, however long it takes one to attach."""
        approval = Approval(call, verdict)
        self.root.approvals.append(approval)
        self.changed()
        try:
            return await approval.answer
        finally:
            self.root.approvals.remove(approval)
            self.changed()

    async def _run(self, work: Callable[["Conversation"], Awaitable[End]]) -> None:
        try:
            end = await work(self)
        except asyncio.CancelledError:
            end = End(reason="stopped", message="Stopped.")
            if self.journal.queue:
                end.message += " What you queued goes to the model with the next request."
        except VeraError as error:
            end = End(reason="failed", message=str(error))
        except Exception as error:
            log.exception("The turn failed")
            end = End(reason="failed", message=f"Vera failed: {error!r}. The host's log is in {self.setup.state}.")
        self.turn, end.seconds = None, round(time.time() - self.turn_started, 1)
        try:
            self._end_turn(end)
        except VeraError as error:  # it cannot be saved, but the clients must still hear of it
            unsaved = End(reason="failed", message=str(error))
            self.emit({"event": "record", "record": unsaved, "line": len(self.journal.records) - 1})
            self.changed()

    def _end_turn(self, end: End) -> None:
        """However a turn ends, every call has a result and no message is lost."""
        started = {record.call_id for record in self.journal.after_last(Reply) if isinstance(record, Started)}
        for call in self.journal.unanswered:
            text, status = (INTERRUPTED, "interrupted") if call.id in started else (_NEVER_RAN, "not run")
            if end.reason in ("refused", "tokens", "failed") and call.id not in started:
                text = f"The call was not run. {end.message}"
            self.add_result(call, text, Outcome(is_error=True, status=status))
        self.join_queue()
        self.add(end)
