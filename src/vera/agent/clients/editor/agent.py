"""The protocol's methods."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, cast

import acp
from acp import schema

from vera import __version__
from vera.agent.clients.connection import Connection, open_line
from vera.agent.clients.editor.session import Session
from vera.agent.clients.editor.updates import prompt_text, servers_of
from vera.agent.clients.launcher import Launcher
from vera.agent.commands import is_host_command
from vera.errors import VeraError, unknown_name

_INTERNAL_ERROR = -32603
_CHOICES = ("mode", "model", "agent")
_STOP_REASONS: dict[str, Any] = {
    "done": "end_turn",
    "steps": "max_turn_requests",
    "tokens": "max_tokens",
    "refused": "refusal",
    "stopped": "cancelled",
}


class _Agent:
    def __init__(self, launcher: Launcher, options: dict[str, str]) -> None:
        self._launcher, self._options = launcher, options
        self._sessions: dict[str, Session] = {}

    def on_connect(self, editor: acp.Client) -> None:
        self._editor = editor

    async def initialize(self, **_: Any) -> schema.InitializeResponse:
        capabilities = schema.AgentCapabilities(
            load_session=True,
            mcp_capabilities=schema.McpCapabilities(http=True),
            prompt_capabilities=schema.PromptCapabilities(embedded_context=True),
            session_capabilities=schema.SessionCapabilities.model_validate({"list": {}}),
        )
        about = schema.Implementation(name="vera", title="Vera", version=__version__)
        return schema.InitializeResponse(
            protocol_version=acp.PROTOCOL_VERSION, agent_capabilities=capabilities, agent_info=about
        )

    async def new_session(self, cwd: str, mcp_servers: list[Any] | None = None, **_: Any) -> schema.NewSessionResponse:
        session, choices = await self._open(cwd, self._options, mcp_servers)
        return schema.NewSessionResponse(session_id=session.id, modes=session.modes, config_options=choices)

    async def load_session(
        self, cwd: str, session_id: str, mcp_servers: list[Any] | None = None, **_: Any
    ) -> schema.LoadSessionResponse:
        if known := self._sessions.pop(session_id, None):
            known.close()
        session, choices = await self._open(cwd, {"resume": session_id}, mcp_servers)
        return schema.LoadSessionResponse(modes=session.modes, config_options=choices)

    async def list_sessions(self, cwd: str | None = None, **_: Any) -> schema.ListSessionsResponse:
        with _as_protocol_error():
            host = Connection(self._launcher, Path(cwd), _ignore) if cwd else await open_line(self._launcher, _ignore)
            with closing(host):
                entries = await host.request("conversations")
        sessions = [
            schema.SessionInfo(
                session_id=entry["name"],
                cwd=cwd or entry["workspace"],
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

    async def set_config_option(
        self, config_id: str, session_id: str, value: str | bool, **_: Any
    ) -> schema.SetSessionConfigOptionResponse:
        session = self._session(session_id)
        with _as_protocol_error():
            if config_id not in _CHOICES:
                raise unknown_name("option", config_id, _CHOICES)
            await session.host.request("choose", **{config_id: value})
            return schema.SetSessionConfigOptionResponse(config_options=await session.choices())

    async def prompt(self, session_id: str, prompt: list[Any], **_: Any) -> schema.PromptResponse:
        texts = list(map(prompt_text, prompt))
        is_command = bool(texts) and is_host_command(texts[0])  # an editor may attach the open file to anything
        with _as_protocol_error():
            end = await self._session(session_id).prompt(texts[0] if is_command else "\n".join(texts))
        if end["reason"] not in _STOP_REASONS:
            raise acp.RequestError(_INTERNAL_ERROR, end["message"])
        return schema.PromptResponse(stop_reason=_STOP_REASONS[end["reason"]])

    async def cancel(self, session_id: str, **_: Any) -> None:
        with _as_protocol_error():
            await self._session(session_id).host.request("stop")

    async def _open(self, folder: str, options: dict[str, str], servers: list[Any] | None) -> tuple[Session, list[Any]]:
        session = Session(self._editor, self._launcher, Path(folder), dict(servers_of(servers or ())))
        with _as_protocol_error():
            await session.open(options)
            choices = await session.choices()
        self._sessions[session.id] = session
        session.offer_commands()
        return session, choices

    def _session(self, name: str) -> Session:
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


def _ignore(event: object) -> None:
    pass
