"""One client's connection: the conversation that it watches, and the actions that it can send."""

import asyncio
import logging
import math
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

from vera.agent import wire
from vera.agent.citations import check_citations
from vera.agent.compaction import compact
from vera.agent.config import read_as
from vera.agent.conversation import Conversation, Event, import_model_libraries
from vera.agent.host.registry import Registry
from vera.agent.host.reports import REPORTS
from vera.agent.journal import saved_conversations
from vera.agent.loop import run_turn
from vera.agent.records import Delegated, End, Options, Result
from vera.agent.setup import Setup
from vera.errors import VeraError
from vera.workspace.roots import Roots

log = logging.getLogger(__name__)

LATEST = "latest"
_ACTIONS = ("enter", "open", "send", "stop", "approve", "choose", "compact", "listing", "report", "outcome")
_LISTED = 30


class Session:
    def __init__(self, registry: Registry, writer: asyncio.StreamWriter) -> None:
        self._registry, self._writer = registry, writer
        self._watched: Conversation | None = None
        self._is_attended = True
        self._owns_turn = False
        self._sent_state: Event = {}

    async def handle(self, request: wire.Message) -> None:
        reply = {"event": "reply", "id": request.pop("id", None)}
        try:
            if (action := request.pop("action", None)) not in _ACTIONS:
                raise VeraError(f"The host has no action {action!r}.", "Use the client of the same release.")
            reply["result"] = await getattr(self, action)(**request)
        except VeraError as error:
            reply["error"] = str(error)
        except Exception as error:
            log.exception("%s failed", action)
            reply["error"] = f"Vera failed: {error!r}. The host's log is in {self._registry.state}."
        wire.send(self._writer, reply)

    async def leave(self) -> None:
        """The turn of `vera ask` or `--print` ends with its client. Any other goes on."""
        conversation = self._watched
        self._watch(None)
        if conversation and self._owns_turn and not conversation.root.is_attended:
            await conversation.stop()

    async def enter(self, folder: str, environ: dict[str, str], is_attended: bool) -> None:
        here = Path(folder).resolve()
        root = Roots(here, Path.home()).default()
        if root in (Path.home().resolve(), root.parent):
            raise VeraError(f"{root} is not a project.", "Change to the project's folder.")
        self._setup = Setup(self._registry.state, root, here, environ)
        self._is_attended = is_attended
        self._registry.idle_seconds = self._setup.limits.idle_seconds

    async def open(self, resume: str = "", **chosen: str) -> None:
        """Watch a new conversation, or a saved or live one. `chosen` are options that replace its own."""
        setup = self._setup = self._setup.reloaded()
        if resume == LATEST:
            if not (latest := next(saved_conversations(setup.state, setup.root), None)):
                raise VeraError(f"{setup.root} has no saved conversation.", "Leave out --resume.")
            resume = latest[0].id
        if (live := self._registry.live(resume)) and not self._is_attended:
            await self._require_idle(live)
        if resume:
            conversation = self._registry.open(resume, setup)
        else:
            defaults = Options(mode=setup.config.mode, agent=setup.config.agent, model="")
            conversation = self._registry.create(setup, defaults)
        self._choose(conversation, chosen)
        self._watch(conversation)
        records = [record.model_dump() for record in conversation.journal.records]
        wire.send(self._writer, {"event": "opened", "records": records, "text": conversation.partial_text})
        self._forward({"event": "changed"})
        asyncio.get_running_loop().call_soon(import_model_libraries)  # while the user types

    async def send(self, text: str) -> None:
        conversation = self._conversation
        self._choose(conversation, {})
        is_first = not conversation.root.turn
        conversation.send(text)
        if is_first:
            conversation.root.is_attended = self._is_attended
            self._owns_turn = not self._is_attended

    async def stop(self) -> None:
        for conversation in list(self._conversation.root.family()):
            await conversation.stop()

    async def approve(self, approval: str, choice: str) -> None:
        """Another client may have answered first."""
        for pending in self._conversation.root.approvals:
            if pending.id == approval and not pending.answer.done():
                pending.answer.set_result(choice if choice in pending.choices else "deny")

    async def choose(self, **chosen: str) -> None:
        self._choose(self._conversation, chosen)

    async def compact(self) -> None:
        async def work(conversation: Conversation) -> End:
            message = "" if await compact(conversation, keep=0) else "There is nothing to summarize yet."
            return await run_turn(conversation) if conversation.journal.queue else End(reason="done", message=message)

        await self._require_idle(self._conversation)
        self._conversation.root.is_attended = self._is_attended
        self._conversation.start(work)

    async def listing(self, of: str) -> list[dict[str, Any]]:
        """What the user can choose among: conversations, children, models or agents."""
        setup = self._setup.reloaded()
        if of == "models":
            return [{"name": name, "about": model.model_id} for name, model in setup.endpoints.models.items()]
        if of == "agents":
            return [{"name": name, "about": about} for name, about in setup.definitions.descriptions().items()]
        if of == "children":
            children = self._conversation.journal.all(Delegated)
            return [self._entry(each.child, f"{each.agent}: {each.task}") for each in children]
        saved = islice(saved_conversations(setup.state, setup.root), _LISTED)
        return [self._entry(header.id, header.title) | {"changed": changed} for header, changed in saved]

    async def report(self, name: str) -> str:
        self._choose(self._conversation, {})
        return await REPORTS[name](self._conversation)

    async def outcome(self) -> dict[str, Any]:
        """Of the last turn."""
        conversation = self._conversation
        seen = [each for result in conversation.journal.all(Result) for each in result.seen]
        citations = await asyncio.to_thread(check_citations, conversation.answer, conversation.setup.root, seen)
        return {
            "answer": conversation.answer,
            "citations": list(map(asdict, citations)),
            "usage": conversation.turn_usage.model_dump(),
            "conversation": conversation.id,
        }

    @property
    def _conversation(self) -> Conversation:
        assert self._watched, "no conversation is open"
        return self._watched

    def _watch(self, conversation: Conversation | None) -> None:
        if self._watched:
            self._watched.listeners.remove(self._forward)
        self._watched, self._sent_state = conversation, {}
        if conversation:
            conversation.listeners.append(self._forward)

    def _choose(self, conversation: Conversation, chosen: dict[str, str]) -> None:
        """Also reads the settings anew, unless a turn is using them. Changes nothing unless all is valid."""
        setup = conversation.setup if conversation.root.turn else self._setup.reloaded()
        stated = {name: value for name, value in chosen.items() if value}
        options = read_as(Options, conversation.options.model_dump() | stated, "Bad choice of", "See /help.")
        options.model = setup.endpoints.get(options.model).name
        for agent in [options.agent, *(each.options.agent for each in conversation.lineage[1:])]:
            setup.definitions.get(agent)
        for each in conversation.lineage:
            each.setup = setup
        if options.model != conversation.options.model:
            conversation.refused_tokens = math.inf
        if options != conversation.options:
            conversation.add(options)

    async def _require_idle(self, conversation: Conversation) -> None:
        if conversation.turn and not conversation.root.is_attended and not conversation.listeners:
            await conversation.stop()  # its client has just gone
        if conversation.turn:
            raise VeraError("A turn is running.", f"Wait, or stop it in `vera chat --resume {conversation.id}`.")

    def _entry(self, name: str, about: str) -> dict[str, Any]:
        live = self._registry.live(name)
        status = "" if not live or not live.turn else "needs approval" if live.root.approvals else "running"
        return {"name": name, "about": about, "status": status}

    def _forward(self, event: Event) -> None:
        if event["event"] == "changed":
            if (event := self._state()) == self._sent_state:
                return
            self._sent_state = event
        wire.send(self._writer, event)

    def _state(self) -> Event:
        conversation = self._conversation
        call = conversation.running_call
        return {
            "event": "state",
            **conversation.options.model_dump(exclude={"type"}),
            "id": conversation.id,
            "parent": conversation.journal.header.parent,
            "effective_mode": conversation.mode,
            "is_running": bool(conversation.turn),
            "is_busy": any(each.turn for each in conversation.root.family()),
            "call": call and call.model_dump(),
            "queue": conversation.journal.queue,
            "tasks": conversation.tasks,
            "approvals": [
                {"id": each.id, "call": each.call.model_dump(), "reason": each.reason, "choices": each.choices}
                for each in conversation.root.approvals
            ],
        }
