"""Relays one conversation's events to the editor, in order."""

import asyncio
import logging
import secrets
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import acp
from acp import schema

from vera.agent.clients.connection import Connection
from vera.agent.clients.editor import updates
from vera.agent.clients.launcher import Launcher
from vera.agent.commands import HOST_COMMANDS, is_host_command, parse_command
from vera.agent.line import HostGone
from vera.agent.modes import MODES
from vera.errors import VeraError
from vera.system.local import Message

log = logging.getLogger(__name__)


class Session:
    def __init__(self, editor: acp.Client, launcher: Launcher, folder: Path, servers: Message) -> None:
        self._editor = editor
        self._events: asyncio.Queue[Message] = asyncio.Queue()
        self.host = Connection(launcher, folder, self._events.put_nowait, servers=servers)
        self._waiting: list[asyncio.Future[Message]] = []  # for the turn's end
        self._shown: Message = {"tasks": [], "call": None, "tokens": 0}
        self._line = -1  # of the last record that the editor has
        self._asked: dict[str, asyncio.Task[None]] = {}

    async def open(self, options: dict[str, str]) -> None:
        try:
            await self.host.request("open", **options)
        except VeraError:
            self.host.close()
            raise
        self.id: str = self.host.state["id"]
        self._shown |= self.host.options
        self._relay = asyncio.create_task(self._relay_events())
        await self._events.join()  # the history must come before the response

    def close(self) -> None:
        self.host.close()
        self._relay.cancel()

    @property
    def modes(self) -> schema.SessionModeState:
        modes = [schema.SessionMode(id=name, name=name, description=about) for name, about in MODES.items()]
        return schema.SessionModeState(current_mode_id=self.host.state["mode"], available_modes=modes)

    async def choices(self) -> list[Any]:
        listed = {"mode": [{"name": name, "about": about} for name, about in MODES.items()]}
        listed |= {name: await self.host.request("listing", of=f"{name}s") for name in ("model", "agent")}
        return [updates.choice_of(name, self.host.state[name], entries) for name, entries in listed.items()]

    def offer_commands(self) -> None:
        """They follow the response that names the session, since the host is asked first."""
        self._events.put_nowait({"event": "commands"})

    async def prompt(self, text: str) -> Message:
        """The turn's end."""
        await self.host.connect()
        await self._events.join()  # a turn that a lost host left unfinished ends here, and is not this one
        self._waiting.append(ended := asyncio.Future[Message]())
        try:
            report = await self.host.request("command" if is_host_command(text) else "send", text=text)
            if report is None:
                return await asyncio.shield(ended)
        finally:
            with suppress(ValueError):
                self._waiting.remove(ended)
        self._events.put_nowait(
            {"event": "text", "text": updates.fenced(report, "diff" * (parse_command(text)[0] == "diff"))}
        )
        await self._events.join()
        return {"reason": "done"}

    async def _relay_events(self) -> None:
        while True:
            event = await self._events.get()
            try:
                async for update in self._updates(event):
                    await self._editor.session_update(self.id, update)
            except Exception:
                log.exception("An update did not reach the editor")
            record = event.get("record", {})
            while self._waiting and (event["event"] == "gone" or record.get("type") == "end"):
                self._waiting.pop().set_result(record or {"reason": "failed", "message": str(HostGone())})
            self._events.task_done()

    async def _updates(self, event: Message) -> AsyncIterator[Any]:
        match event["event"]:
            case "opened":
                for record in event["records"][self._line + 1 :]:
                    if record["type"] == "user":
                        yield schema.UserMessageChunk(content=updates.text_block(record["text"]))
                    elif record["type"] == "reply" and record["text"]:
                        yield updates.agent_says(record["text"])
                    for update in await self._call_updates(record):
                        yield update
                self._line = len(event["records"]) - 1
                if event["text"]:
                    yield updates.agent_says(event["text"])
            case "text":
                yield updates.agent_says(event["text"])
            case "notice":
                yield updates.agent_says(f"\n\n{event['text']}\n\n")
            case "record":
                self._line = event["line"]
                for update in await self._call_updates(event["record"]):
                    yield update
            case "childs_edit":
                name = f"child-{secrets.token_hex(4)}"  # a child's ids may repeat its parent's
                yield updates.call_start(event["call"] | {"id": name}, self.host.state["workspace"])
                for update in await self._call_updates(event["record"] | {"call_id": name}):
                    yield update
            case "commands":
                skills = {each["name"]: each["about"] for each in await self.host.request("listing", of="skills")}
                listed = (HOST_COMMANDS | skills | HOST_COMMANDS).items()
                commands = [schema.AvailableCommand(name=name, description=about) for name, about in listed]
                yield schema.AvailableCommandsUpdate(available_commands=commands)
            case "state":
                before, self._shown = self._shown, event
                if any(event[name] != before[name] for name in ("mode", "model", "agent")):
                    yield schema.ConfigOptionUpdate(config_options=await self.choices())
                for update in self._state_updates(before, event):
                    yield update

    async def _call_updates(self, record: Message) -> list[Any]:
        if record["type"] == "result":
            texts = await self.host.request("texts", edit=record["edit"]) if record["edit"] else [None, None]
            return [updates.call_end(record, *texts)]
        if record["type"] == "compaction":
            return [updates.agent_says("\n\nEarlier context was summarized.\n\n")]
        if record["type"] == "end" and record["reason"] in ("done", "refused", "steps", "tokens") and record["message"]:
            return [updates.agent_says(f"\n\n{record['message']}")]
        return [updates.call_start(call, self.host.state["workspace"]) for call in record.get("calls", ())]

    def _state_updates(self, before: Message, state: Message) -> Iterator[Any]:
        if state["mode"] != before["mode"]:
            yield schema.CurrentModeUpdate(current_mode_id=state["mode"])
        if state["call"] and state["call"] != before["call"]:
            yield schema.ToolCallProgress(tool_call_id=state["call"], status="in_progress")
        if state["tokens"] != before["tokens"]:
            yield schema.UsageUpdate(used=state["tokens"], size=state["window"])
        if state["tasks"] != before["tasks"]:
            entries = [
                schema.PlanEntry(content=text, priority="medium", status="completed" if is_done else "pending")
                for is_done, text in state["tasks"]
            ]
            yield schema.AgentPlanUpdate(entries=entries)
        for approval in state["approvals"]:
            if approval["id"] not in self._asked:
                self._asked[approval["id"]] = asyncio.create_task(self._ask(approval))

    async def _ask(self, approval: Message) -> None:
        try:
            asked, options = updates.permission_request(approval, self.host.state["workspace"])
            choice = getattr(
                (await self._editor.request_permission(self.id, asked, options)).outcome, "option_id", "deny"
            )
        except acp.RequestError:
            choice = "deny"
        await self.host.request("approve", approval=approval["id"], choice=choice)
