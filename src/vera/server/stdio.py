"""The MCP stdio server."""

import ctypes
import os
import signal
import sys
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp_types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import BaseModel

from vera.deadline import Deadline
from vera.errors import VeraError
from vera.render.text import one_line
from vera.tools.dispatch import dispatch
from vera.tools.operations import TOOLS
from vera.tools.schemas import input_schema
from vera.workspace.call import Call
from vera.workspace.repository import Progress
from vera.workspace.workspace import Workspace

INSTRUCTIONS = (
    "Vera searches this repository's code; its index builds itself and is always fresh. "
    "Use it before grep or opening files when asking where something is or how it works (search_code), "
    "who calls something (find_references), what defines or implements it (structural_search), "
    "or to orient yourself (get_overview). Exact strings, counts, file names and replacing go to rg. "
    "Questions that are not about code need no search."
)
ANSWER_SECONDS = 17
HARD_LIMIT_SECONDS = 19.5
ROOTS_SECONDS = 2
MAX_HITS = 1000

Context = ServerRequestContext[Any]


def serve(workspace: Workspace, version: str) -> None:
    """Never returns. The process ends at once when stdin closes: the index needs no shutdown."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform == "win32":
        import numpy  # noqa: F401 (it can hang if first imported while stdin is being read)
    if sys.platform == "linux":
        _limit_idle_memory()
    anyio.run(_Session(workspace).run, version)


def _limit_idle_memory() -> None:
    """By default glibc keeps what each of tantivy's short-lived threads has freed, until the server's size doubles."""
    trim_threshold, mmap_threshold = -1, -3
    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(trim_threshold, 4_000_000)
        mallopt(mmap_threshold, 1_000_000)


class _LenientRoots(BaseModel):
    """The SDK's own result type refuses the bare paths that some clients send."""

    roots: list[dict[str, Any]] = []


class _Session:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._knows_roots = not workspace.roots.wants_client_roots
        self._asking_for_roots = anyio.Lock()

    async def run(self, version: str) -> None:
        with warnings.catch_warnings(action="ignore"):  # roots are deprecated, and still what most clients send
            server: Server[Any] = Server(
                "vera",
                version=version,
                instructions=INSTRUCTIONS,
                on_list_tools=self._list_tools,
                on_call_tool=self._call_tool,
                on_roots_list_changed=self._forget_roots,
            )
        try:
            async with stdio_server() as (read_stream, write_stream):
                sys.stdout = sys.stderr
                await server.run(read_stream, write_stream, server.create_initialization_options())
        finally:
            self._workspace.models.close()
            os._exit(0)

    async def _list_tools(self, context: Context, params: object) -> types.ListToolsResult:
        read_only = types.ToolAnnotations(read_only_hint=True)
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=input_schema(tool.arguments),
                    annotations=read_only,
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        deadline = Deadline(ANSWER_SECONDS)
        if not self._knows_roots and (request := await self._learn_roots(context, params)):
            return request
        call = Call(deadline, max_hits=MAX_HITS)
        if context.meta and context.meta.get("progress_token") is not None:
            call.on_progress = _progress_reporter(context)
        text = "No answer within 20 s. Indexing goes on in the background: ask again, or narrow the call."
        is_error = True
        try:
            with anyio.move_on_after(deadline.remaining + HARD_LIMIT_SECONDS - ANSWER_SECONDS):
                text, is_error = await anyio.to_thread.run_sync(self._answer, params, call, abandon_on_cancel=True)
        finally:
            deadline.cancel()
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    def _answer(self, params: types.CallToolRequestParams, call: Call) -> tuple[str, bool]:
        try:
            return dispatch(self._workspace, params.name, params.arguments or {}, call).text, False
        except VeraError as error:
            return one_line(str(error)), True
        except Exception as error:
            traceback.print_exc()
            return one_line(f"Vera failed: {error!r}. Run `vera doctor`, and use grep meanwhile."), True

    async def _learn_roots(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.InputRequiredResult | None:
        """Older protocols ask the client directly. Newer ones have it repeat the call with the answer."""
        capabilities = context.session.client_capabilities
        uris: list[str] = []
        async with self._asking_for_roots:
            if self._knows_roots or capabilities is None or capabilities.roots is None:
                return None
            if context.protocol_version not in MODERN_PROTOCOL_VERSIONS:
                with anyio.move_on_after(ROOTS_SECONDS), suppress(Exception):
                    reply = await context.session.send_request(types.ListRootsRequest(), _LenientRoots)
                    uris = [str(root.get("uri")) for root in reply.roots]
            elif params.input_responses is None:
                return types.InputRequiredResult(input_requests={"roots": types.ListRootsRequest()})
            elif isinstance(listed := params.input_responses.get("roots"), types.ListRootsResult):
                uris = [str(root.uri) for root in listed.roots]
            self._workspace.roots.set_client_roots(uris)
            self._knows_roots = True
        return None

    async def _forget_roots(self, context: Context, params: object) -> None:
        self._knows_roots = not self._workspace.roots.wants_client_roots


def _progress_reporter(context: Context) -> Callable[[Progress], None]:
    """The protocol wants a number that only grows, while tasks start again from zero."""
    sent = 0

    def report(progress: Progress) -> None:
        nonlocal sent
        sent += 1
        message = f"{progress.task}: {progress.done:,} of {progress.total:,}"
        with suppress(Exception):  # the call may have been cancelled
            anyio.from_thread.run(context.session.report_progress, sent, None, message)

    return report
