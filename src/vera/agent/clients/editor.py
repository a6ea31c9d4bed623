"""`vera acp`: an editor as the client, through the Agent Client Protocol."""

import asyncio
import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema

from vera import __version__
from vera.agent.clients.connection import Connection, HostGone, Launcher
from vera.agent.clients.wording import arguments_of, call_in_full, call_title
from vera.agent.modes import MODES
from vera.agent.wire import Message
from vera.errors import VeraError

log = logging.getLogger(__name__)

_INTERNAL_ERROR = -32603
_KINDS: dict[str, Any] = {
    **dict.fromkeys(("edit_file", "write_file"), "edit"),
    "read_file": "read",
    "run_command": "execute",
    "delegate": "think",
}
_STOP_REASONS: dict[str, Any] = {
    "done": "end_turn",
    "steps": "max_turn_requests",
    "tokens": "max_tokens",
    "stopped": "cancelled",
}
_OPTIONS = {
    "once": schema.PermissionOption(option_id="once", name="Allow once", kind="allow_once"),
    "always": schema.PermissionOption(option_id="always", name="Always allow", kind="allow_always"),
    "deny": schema.PermissionOption(option_id="deny", name="Deny", kind="reject_once"),
}


class _Session:
    """Relays one conversation's events to the editor, in order."""

    def __init__(self, editor: acp.Client) -> None:
        self.events: asyncio.Queue[Message] = asyncio.Queue()
        self.waiting: list[asyncio.Future[Message]] = []  # for the turn's end
        self._editor = editor
        self._shown: Message = {"tasks": [], "call": None}
        self._asked: dict[str, asyncio.Task[None]] = {}

    async def open(self, launcher: Launcher, folder: str, options: dict[str, str]) -> None:
        self.host = await Connection.open(launcher, Path(folder), self.events.put_nowait)
        try:
            await self.host.request("open", **options)
        except VeraError:
            self.host.close()
            raise
        self.id: str = self.host.state["id"]
        self._shown["mode"] = self.host.state["mode"]
        self._relay = asyncio.create_task(self._relay_events())
        await self.events.join()  # the history must come before the response

    def close(self) -> None:
        self.host.close()
        self._relay.cancel()

    @property
    def modes(self) -> schema.SessionModeState:
        modes = [schema.SessionMode(id=name, name=name, description=about) for name, about in MODES.items()]
        return schema.SessionModeState(current_mode_id=self.host.state["mode"], available_modes=modes)

    async def _relay_events(self) -> None:
        while True:
            event = await self.events.get()
            try:
                for update in self._updates(event):
                    await self._editor.session_update(self.id, update)
            except Exception:
                log.exception("An update did not reach the editor")
            record = event.get("record", {})
            while self.waiting and (event["event"] == "gone" or record.get("type") == "end"):
                self.waiting.pop().set_result(record or {"reason": "failed", "message": str(HostGone())})
            self.events.task_done()

    def _updates(self, event: Message) -> Iterator[Any]:
        match event["event"]:
            case "opened":
                for record in event["records"]:
                    if record["type"] == "user":
                        yield schema.UserMessageChunk(content=_text(record["text"]))
                    elif record["type"] == "reply" and record["text"]:
                        yield schema.AgentMessageChunk(content=_text(record["text"]))
                    yield from _call_updates(record)
                if event["text"]:
                    yield schema.AgentMessageChunk(content=_text(event["text"]))
            case "text":
                yield schema.AgentMessageChunk(content=_text(event["text"]))
            case "notice":
                yield schema.AgentMessageChunk(content=_text(f"\n\n{event['text']}\n\n"))
            case "record":
                yield from _call_updates(event["record"])
            case "state":
                yield from self._state_updates(event)

    def _state_updates(self, state: Message) -> Iterator[Any]:
        before, self._shown = self._shown, state
        if state["mode"] != before["mode"]:
            yield schema.CurrentModeUpdate(current_mode_id=state["mode"])
        if state["call"] and state["call"] != before["call"]:
            yield schema.ToolCallProgress(tool_call_id=state["call"]["id"], status="in_progress")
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
        call = approval["call"]
        details = _content(f"{call_in_full(call)}\n\nApproval needed: {approval['reason']}.")
        asked = schema.ToolCallUpdate(
            tool_call_id=call["id"], title=call_title(call), raw_input=arguments_of(call), content=details
        )
        try:
            answer = await self._editor.request_permission(
                self.id, asked, [_OPTIONS[each] for each in approval["choices"]]
            )
            choice = getattr(answer.outcome, "option_id", "deny")
        except acp.RequestError:
            choice = "deny"
        await self.host.request("approve", approval=approval["id"], choice=choice)


class _Agent:
    """The MCP servers that an editor offers are ignored: extensions load only from Vera's home."""

    def __init__(self, launcher: Launcher, options: dict[str, str]) -> None:
        self._launcher, self._options = launcher, options
        self._sessions: dict[str, _Session] = {}

    def on_connect(self, editor: acp.Client) -> None:
        self._editor = editor

    async def initialize(self, **_: Any) -> schema.InitializeResponse:
        capabilities = schema.AgentCapabilities(
            load_session=True,
            prompt_capabilities=schema.PromptCapabilities(embedded_context=True),
            session_capabilities=schema.SessionCapabilities.model_validate({"list": {}}),
        )
        about = schema.Implementation(name="vera", title="Vera", version=__version__)
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION, agent_capabilities=capabilities, agent_info=about
        )

    async def new_session(self, cwd: str, **_: Any) -> schema.NewSessionResponse:
        session = await self._open(cwd, self._options)
        return schema.NewSessionResponse(session_id=session.id, modes=session.modes)

    async def load_session(self, cwd: str, session_id: str, **_: Any) -> schema.LoadSessionResponse:
        if known := self._sessions.pop(session_id, None):
            known.close()
        return schema.LoadSessionResponse(modes=(await self._open(cwd, {"resume": session_id})).modes)

    async def list_sessions(self, cwd: str | None = None, **_: Any) -> schema.ListSessionsResponse:
        folder = cwd or os.getcwd()
        with _as_protocol_error():
            host = await Connection.open(self._launcher, Path(folder), lambda event: None)
            entries = await host.request("listing", of="conversations")
            host.close()
        sessions = [
            schema.SessionInfo(
                session_id=entry["name"],
                cwd=folder,
                title=entry["about"],
                updated_at=datetime.fromtimestamp(entry["changed"], UTC).isoformat(),
            )
            for entry in entries
        ]
        return schema.ListSessionsResponse(sessions=sessions)

    async def set_session_mode(self, session_id: str, mode_id: str, **_: Any) -> schema.SetSessionModeResponse:
        with _as_protocol_error():
            await self._session(session_id).host.request("choose", mode=mode_id)
        return schema.SetSessionModeResponse()

    async def prompt(self, session_id: str, prompt: list[Any], **_: Any) -> schema.PromptResponse:
        session = self._session(session_id)
        ended: asyncio.Future[Message] = asyncio.Future()
        session.waiting.append(ended)
        with _as_protocol_error():
            await session.host.request("send", text="\n".join(map(_prompt_text, prompt)))
        end = await asyncio.shield(ended)
        if end["reason"] not in _STOP_REASONS:
            raise acp.RequestError(_INTERNAL_ERROR, end["message"])
        return schema.PromptResponse(stop_reason=_STOP_REASONS[end["reason"]])

    async def cancel(self, session_id: str, **_: Any) -> None:
        with _as_protocol_error():
            await self._session(session_id).host.request("stop")

    async def _open(self, folder: str, options: dict[str, str]) -> _Session:
        session = _Session(self._editor)
        with _as_protocol_error():
            await session.open(self._launcher, folder, options)
        self._sessions[session.id] = session
        return session

    def _session(self, name: str) -> _Session:
        if name not in self._sessions:
            raise acp.RequestError(_INTERNAL_ERROR, f"Session {name!r} is not open. Load it first.")
        return self._sessions[name]


async def serve(launcher: Launcher, options: dict[str, str]) -> None:
    # The SDK answers "method not found" for the optional methods that the class leaves out.
    await acp.run_agent(cast(acp.Agent, _Agent(launcher, options)))


@contextmanager
def _as_protocol_error() -> Iterator[None]:
    try:
        yield
    except VeraError as error:
        raise acp.RequestError(_INTERNAL_ERROR, str(error)) from None


def _call_updates(record: Message) -> Iterator[Any]:
    for call in record.get("calls", ()):
        kind = _KINDS.get(call["name"], "other" if "__" in call["name"] else "search")
        yield schema.ToolCallStart(
            tool_call_id=call["id"], title=call_title(call), kind=kind, status="pending", raw_input=arguments_of(call)
        )
    if record["type"] == "result":
        yield schema.ToolCallProgress(
            tool_call_id=record["call_id"],
            status="failed" if record["is_error"] else "completed",
            content=_content(record["patch"] or record["text"]),
        )


def _text(text: str) -> schema.TextContentBlock:
    return schema.TextContentBlock(text=text.encode(errors="replace").decode())


def _content(text: str) -> list[Any]:
    return [schema.ContentToolCallContent(content=_text(text))]


def _prompt_text(block: Any) -> str:
    if isinstance(block, schema.TextContentBlock):
        return block.text
    if isinstance(block, schema.EmbeddedResourceContentBlock):
        return f"{block.resource.uri}:\n{getattr(block.resource, 'text', '[binary]')}"
    return getattr(block, "uri", None) or f"[{block.type}, which Vera cannot read]"
