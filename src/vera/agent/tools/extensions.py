"""Extensions: the MCP servers that the user's settings or editor name. Their tools are called `SERVER__TOOL`."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Any

from vera.agent.permissions.policy import Access
from vera.agent.setup import Setup
from vera.agent.tools.base import Context, Output, Plan, Tool
from vera.errors import VeraError
from vera.settings.agent import Extension

if TYPE_CHECKING:
    from mcp import Client

log = logging.getLogger(__name__)

_START_SECONDS = 30
_NAME_CHARS = 64  # the most that providers take


class Server:
    """A connection, held by a task of its own, since the SDK must close it in the task that opened it."""

    def __init__(self, name: str, extension: Extension, setup: Setup) -> None:
        self.name, self.extension, self.is_editors = name, extension, extension.is_editors
        self.tools: list[Tool] = []
        self.problem = ""
        self._is_settled = asyncio.Event()
        self._task = asyncio.create_task(self._hold(setup))

    async def started(self) -> None:
        await self._is_settled.wait()

    async def close(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _hold(self, setup: Setup) -> None:
        from mcp import Client, StdioServerParameters

        address: Any = self.extension.url
        if command := self.extension.command:
            environment = setup.endpoints.environment_without_keys() | {"VERA_WORKSPACE": str(setup.root)}
            # Started in the workspace, `python -m server` or `npx server` could load the repository's code.
            address = StdioServerParameters(
                command=command[0],
                args=list(command[1:]),
                env={**environment, **self.extension.env},
                cwd=setup.root if self.is_editors else setup.settings.config_dir,  # an editor's expect the project
            )
        elif self.extension.headers:
            address = _with_headers(self.extension)
        try:
            async with asyncio.timeout(_START_SECONDS) as starting, Client(address) as client:
                self.tools = await self._list(client)
                starting.reschedule(None)
                self._is_settled.set()
                await asyncio.Future()
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            self.problem = str(error) or type(error).__name__
            log.warning("The extension %s failed: %s", self.name, self.problem)
        finally:
            self.tools = []
            self._is_settled.set()

    async def _list(self, client: "Client") -> list[Tool]:
        page = await client.list_tools()
        listed = list(page.tools)
        while page.next_cursor:
            page = await client.list_tools(cursor=page.next_cursor)
            listed += page.tools
        tools = []
        for tool in listed:
            name = re.sub(r"[^A-Za-z0-9_-]", "_", f"{self.name}__{tool.name}")[:_NAME_CHARS]
            plan = partial(self._plan, client, tool.name, name)
            tools.append(Tool(name, tool.description or "", tool.input_schema.copy, plan))
        return tools

    def _plan(self, client: "Client", own_name: str, name: str, context: Context, given: dict[str, Any]) -> Plan:
        async def run() -> Output:
            from mcp import MCPError
            from mcp_types import CONNECTION_CLOSED, TextContent

            try:
                answer = await client.call_tool(own_name, given, context.seconds)
            except MCPError as error:
                if error.code == CONNECTION_CLOSED:
                    self.problem = str(error)  # the next turn starts it again
                raise VeraError(f"The extension {self.name} failed: {error}.", "Go on without it.") from None
            texts = [each.text if isinstance(each, TextContent) else f"[{each.type}]" for each in answer.content]
            return Output(text=context.fitted("\n".join(texts) or "No output."), is_error=answer.is_error)

        return Plan(Access(extension_tool=name), run)


@asynccontextmanager
async def _with_headers(extension: Extension) -> AsyncIterator[Any]:
    import httpx2
    from mcp.client.streamable_http import streamable_http_client

    async with (
        httpx2.AsyncClient(headers=extension.headers, timeout=None) as client,  # each call has its own limit
        streamable_http_client(extension.url, http_client=client) as streams,
    ):
        yield streams
