"""One client's connection: the conversation that it watches, and the actions that it can send."""

import asyncio
import logging
import math
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from vera.agent import line
from vera.agent.checking import read_as
from vera.agent.citations import check_citations
from vera.agent.commands import parse_command
from vera.agent.conversation import Conversation, import_model_libraries
from vera.agent.host import changes, reports
from vera.agent.host.registry import Registry
from vera.agent.host.views import record_view, state_view
from vera.agent.journal import is_saved, saved_conversations
from vera.agent.records import Delegated, Note, Options, Result, Withdrawn
from vera.agent.setup import Origin, Setup
from vera.agent.turn import chores, loop
from vera.errors import VeraError, unknown_name
from vera.files.git import Git, GitFailed
from vera.settings.agent import Extension
from vera.settings.options import AGENT
from vera.settings.validation import parse_text
from vera.system import local
from vera.system.local import Message
from vera.workspace.roots import Roots

log = logging.getLogger(__name__)

LATEST = "latest"
_ACTIONS = (
    *("enter", "open", "reopen", "send", "shell", "command", "stop", "hurry", "withdraw", "approve", "choose"),
    *("listing", "conversations", "texts", "outcome"),
)


class Session:
    def __init__(self, registry: Registry, writer: asyncio.StreamWriter) -> None:
        self._registry, self._writer = registry, writer
        self._origin: Origin | None = None
        self._watched: Conversation | None = None
        self._is_attended = True
        self._owns_turn = False
        self._sent_state: Message = {}

    async def handle(self, request: Message) -> None:
        arguments = {name: value for name, value in request.items() if name not in ("id", "action")}
        try:
            if (action := request.get("action")) not in _ACTIONS:
                raise VeraError(f"The host has no action {action!r}.", "Use the client of the same release.")
            reply = local.reply(request, result=await getattr(self, action)(**arguments))
        except VeraError as error:
            reply = local.reply(request, error=str(error))
        except Exception as error:
            log.exception("%s failed", action)
            reply = local.reply(request, error=f"Vera failed: {error!r}. The host's log is in {self._registry.state}.")
        line.send(self._writer, reply)

    async def leave(self) -> None:
        """The turn of `vera ask` or `--print` ends with its client. Any other goes on."""
        conversation = self._watched
        self._watch(None)
        if conversation and self._owns_turn and not conversation.root.is_attended:
            await conversation.stop()

    async def enter(
        self, folder: str, environ: dict[str, str], is_attended: bool, servers: dict[str, Message] | None = None
    ) -> None:
        """`servers` are an editor's MCP servers."""
        here = Path(folder).resolve()
        root = Roots(here, Path.home()).default()
        if root in (Path.home().resolve(), root.parent):
            raise VeraError(f"{root} is not a project.", "Change to the project's folder.")
        extensions = {name: Extension(**fields, is_editors=True) for name, fields in (servers or {}).items()}
        self._origin, self._is_attended = Origin(root, here, environ, extensions), is_attended

    async def open(self, resume: str = "", is_question: bool = False, **chosen: Any) -> None:
        """Watch a new conversation, or a saved or live one. `chosen` are options that replace its own."""
        setup = self._setup()
        if resume == LATEST:
            resume = self._latest(setup)
        if (live := self._registry.live(resume)) and not self._is_attended:
            await self._require_idle(live)
        if resume:
            conversation = await self._registry.open(resume, setup)
        else:
            conversation = self._registry.create(setup)
            conversation.journal.header.is_question = is_question
        self._show(conversation, chosen, setup)

    async def reopen(self, name: str, options: Message) -> None:
        """After the last host has ended. A conversation with no message yet was never saved, but keeps its name."""
        if is_saved(self._registry.state, name):
            await self.open(name)
        else:
            setup = self._setup()
            self._show(self._registry.live(name) or self._registry.create(setup, name), options, setup)

    async def send(self, text: str) -> None:
        loop.send(self._take(), text)

    async def shell(self, command: str) -> None:
        await self._require_idle(self._conversation)
        self._take().start(lambda conversation: chores.run_users_command(conversation, command))

    async def command(self, text: str) -> str | None:
        """What to show; None if it has started a turn."""
        (name, rest), conversation = parse_command(text), self._conversation
        self._choose(conversation, {})
        match name:
            case "undo" if rest:
                raise VeraError("/undo takes no argument.", "Repeat it to take back an earlier turn.")
            case "undo":
                for each in list(conversation.root.family()):
                    await self._require_idle(each)
                return changes.undo(conversation)
            case "diff":
                return await changes.diff(conversation)
            case "context":
                return await reports.context(conversation)
            case "customize":
                return reports.customize(conversation)
            case "settings":
                return self._override(*rest.split()) if rest else reports.settings(conversation)
        await self._require_idle(conversation)
        self._take().start(chores.compact_now)
        return None

    async def stop(self) -> None:
        for conversation in list(self._conversation.root.family()):
            await conversation.stop()

    async def hurry(self) -> None:
        """Interrupts the step, so that the model gets the queued messages now."""
        if (conversation := self._conversation).journal.queue:
            await conversation.stop()
            if not conversation.turn:
                self._take().start(loop.run_turn)

    async def withdraw(self, queued_line: int) -> None:
        if queued_line not in self._conversation.journal.queue:
            raise VeraError("The model has that message already.", "Send a correction.")
        self._conversation.add(Withdrawn(queued_line=queued_line))

    async def approve(self, approval: str, choice: str, reason: str = "") -> bool:
        """False if another client answered first, or the turn has ended."""
        for pending in self._conversation.root.approvals:
            if pending.id == approval and not pending.answer.done():
                pending.answer.set_result((choice if choice in pending.choices else "deny", reason))
                return True
        return False

    async def choose(self, **chosen: str) -> None:
        self._choose(self._conversation, chosen)

    async def listing(self, of: str) -> list[Message]:
        """What the user can choose among. Each entry has a `name`, and most an `about`."""
        conversation = self._conversation
        match of:
            case "models":
                return [
                    {"name": name, "about": model.model_id} for name, model in self._setup().endpoints.models.items()
                ]
            case "agents":
                return [
                    {"name": name, "about": about} for name, about in self._setup().definitions.descriptions().items()
                ]
            case "skills":
                return [{"name": skill.name, "about": skill.description} for skill in self._setup().skills]
            case "sources":
                return [source._asdict() for source in reports.sources(conversation)]
            case "overrides":
                return list(reports.overrides(conversation))
            case "children":
                children = conversation.journal.all(Delegated)
                return [self._entry(each.child, f"{each.agent}: {each.task}") for each in children]
        with suppress(GitFailed):
            files = await asyncio.to_thread(Git.around(conversation.setup.root).list_files, "-co", "--exclude-standard")
            return [{"name": name} for name in files if not name.startswith(".vera/")]
        return []

    async def conversations(self) -> list[Message]:
        """Of the workspace; before `enter`, of all."""
        return [
            self._entry(header.id, header.title) | {"changed": changed, "workspace": header.workspace}
            for header, changed in saved_conversations(self._registry.state, self._origin and self._origin.root)
        ]

    async def texts(self, edit: Message) -> list[str | None]:
        """Before and after it."""
        try:
            return [self._conversation.edits.text(edit[side]) for side in ("before", "after")]
        except (OSError, ValueError):
            return [None, None]

    async def outcome(self) -> Message:
        """Of the last turn."""
        conversation, journal = self._conversation, self._conversation.journal
        seen = [each for record in journal.records if isinstance(record, Result | Note) for each in record.seen]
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

    def _setup(self) -> Setup:
        assert self._origin, "no folder was entered"
        setup = Setup(self._registry.state, self._origin)
        self._registry.idle_seconds = setup.config.limits.idle_seconds
        return setup

    def _latest(self, setup: Setup) -> str:
        """A question of `vera ask` counts only where there is no chat."""
        question = ""
        for header, _ in saved_conversations(setup.state, setup.root):
            if not header.is_question:
                return header.id
            question = question or header.id
        if not question:
            raise VeraError(f"{setup.root} has no saved conversation.", "Leave out --resume.")
        return question

    def _show(self, conversation: Conversation, chosen: Message, setup: Setup) -> None:
        self._choose(conversation, chosen, setup)
        self._watch(conversation)
        records = list(map(record_view, conversation.journal.records))
        line.send(self._writer, {"event": "opened", "records": records, "text": conversation.partial_text})
        self._forward({"event": "changed"})
        asyncio.get_running_loop().call_soon(import_model_libraries)  # while the user types

    def _take(self) -> Conversation:
        """The conversation, made ready for a turn of this client's unless one is running."""
        self._choose(conversation := self._conversation, {})
        if not conversation.root.turn:
            conversation.root.is_attended = self._is_attended
            self._owns_turn = not self._is_attended
        return conversation

    def _watch(self, conversation: Conversation | None) -> None:
        if self._watched:
            self._watched.listeners.remove(self._forward)
        self._watched, self._sent_state = conversation, {}
        if conversation:
            conversation.listeners.append(self._forward)

    def _choose(self, conversation: Conversation, chosen: Message, fresh: Setup | None = None) -> None:
        """Also reads the settings anew, unless a turn is using them. Changes nothing unless all is valid."""
        setup = conversation.setup if conversation.root.turn else fresh or self._setup()
        stated = {name: value for name, value in chosen.items() if value != ""}
        options = read_as(Options, conversation.options.model_dump() | stated, "Bad choice of", "See /help.")
        options.model = setup.endpoints.get(options.model).name
        for agent in [options.agent, *(each.options.agent for each in conversation.lineage[1:])]:
            setup.definitions.get(agent)
        for each in conversation.lineage:
            each.setup = setup
        if (options.model, options.overrides) != (conversation.options.model, conversation.options.overrides):
            conversation.refused_tokens = math.inf
        if options != conversation.options:
            conversation.add(options)

    def _override(self, name: str, text: str = "") -> str:
        if name not in reports.OVERRIDES:
            raise unknown_name("override", name, reports.OVERRIDES)
        conversation = self._conversation
        overrides = {each: value for each, value in conversation.options.overrides.items() if each != name}
        if text != "default":
            overrides[name] = parse_text(f"{AGENT}limits.{name}", text.replace(",", "").replace("_", ""), name)
        self._choose(conversation, {"overrides": overrides})
        return f"{name} is {getattr(conversation.limits, name):,} in this conversation."

    async def _require_idle(self, conversation: Conversation) -> None:
        if conversation.turn and not conversation.root.is_attended and not conversation.listeners:
            await conversation.stop()  # its client has just gone
        if conversation.turn:
            how = "with Esc" if self._is_attended else f"in `vera chat --resume {conversation.id}`"
            raise VeraError("A turn is running.", f"Wait, or stop it {how}.")

    def _entry(self, name: str, about: str) -> Message:
        live = self._registry.live(name)
        status = "" if not live or not live.turn else "needs approval" if live.root.approvals else "running"
        return {"name": name, "about": about, "status": status}

    def _forward(self, event: Message) -> None:
        if "record" in event:
            event = event | {"record": record_view(event["record"])}
        elif event["event"] == "changed":
            if (event := state_view(self._conversation)) == self._sent_state:
                return
            self._sent_state = event
        line.send(self._writer, event)
