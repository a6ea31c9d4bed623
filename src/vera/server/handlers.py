"""The tools as an MCP server, whatever the transport."""

import logging
import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import anyio
import mcp_types as types
from mcp.server.lowlevel import Server
from mcp.shared.exceptions import MCPError

from vera.deadline import GRACE_SECONDS, Deadline
from vera.errors import VeraError, unknown_name
from vera.render.text import one_line
from vera.server.client_roots import ClientRoots, Context, set_roots_aside
from vera.tools.dispatch import dispatch
from vera.tools.operations import TOOLS
from vera.tools.schemas import input_schema, without_nulls
from vera.workspace.call import Call
from vera.workspace.repository import Progress
from vera.workspace.workspace import Workspace

log = logging.getLogger(__name__)

INSTRUCTIONS = (
    "Vera searches this repository's code; its index builds itself and is always fresh. "
    "Use it before grep or opening files when asking where something is (search_code), "
    "how it works (search_code with trace), "
    "who calls something or, after editing, what to fix and test (find_references), "
    "what defines or implements it (structural_search), or to orient yourself (get_overview). "
    "Search in the words that the code would use, and read on only where the answer lacks something. "
    "Exact strings, counts, file names and replacing go to rg. "
    "Questions that are not about code need no search."
)
# Each is told only by a server that allows it.
OTHER_CODE = {
    "deps": "To read a library at its installed version, pass repo='dep:NAME'.",
    "urls": "For a repository that is not on this disk, pass its git URL, with an optional #REV.",
    "catalog": "repo='catalog:*' searches the organisation's published repositories, and 'catalog:NAME' one of them.",
}
ANSWER_SECONDS = 17
# How long after it should have stopped a thread is still waited for. With the grace, a reply takes under 20 s.
ABANDON_SECONDS = 0.5
MAX_HITS = 1000
# Arguments that Gemini CLI, Antigravity, Cline and n8n add to a call for their own use.
ADDED_BY_CLIENTS = ("wait_for_previous", "waitForPreviousTools", "task_progress", "toolCallId")


class Handlers:
    def __init__(self, workspace: Workspace, max_calls: int, client_roots: ClientRoots | None = None) -> None:
        """Calls beyond `max_calls` wait their turn, within their own deadline."""
        self._workspace = workspace
        self._threads = anyio.CapacityLimiter(max_calls)
        self._client_roots = client_roots
        self._told: set[str] = set()

    def server(self, version: str) -> Server[Any]:
        with warnings.catch_warnings(action="ignore"):  # roots are deprecated, and still what most clients send
            server: Server[Any] = Server(
                "vera",
                version=version,
                instructions=self._instructions(),
                on_list_tools=_list_tools,
                on_call_tool=self._call_tool,
                on_roots_list_changed=self._client_roots.forget if self._client_roots else None,
            )
        server.middleware.append(set_roots_aside)
        return server

    def _instructions(self) -> str:
        forms = filter(self._workspace.roots.access.permits, OTHER_CODE)
        has_catalog = bool(self._workspace.settings.catalog.base_url)
        return " ".join([INSTRUCTIONS, *(OTHER_CODE[form] for form in forms if has_catalog or form != "catalog")])

    async def _call_tool(
        self, context: Context, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        if params.name not in TOOLS:
            raise MCPError(types.INVALID_PARAMS, str(unknown_name("tool", params.name, TOOLS)))
        call = Call(Deadline(ANSWER_SECONDS), max_hits=MAX_HITS)
        if self._client_roots:  # there is one client
            call.told = self._told
            uris = await self._client_roots.get(context)
            if isinstance(uris, types.InputRequiredResult):
                return uris
            call.client_roots = uris
        if context.meta and context.meta.get("progress_token") is not None:
            call.on_progress = _progress_reporter(context)
        try:
            text, is_error = await self._answer(params, call), False
        except VeraError as error:
            text, is_error = one_line(str(error)), True
        except Exception as error:
            log.exception("%s failed", params.name)
            text, is_error = one_line(f"Vera failed: {error!r}. Run `vera doctor`, and use grep meanwhile."), True
        finally:
            call.deadline.cancel()  # the thread goes on after a cancellation, until it sees this
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=is_error)

    async def _answer(self, params: types.CallToolRequestParams, call: Call) -> str:
        given = {name: value for name, value in (params.arguments or {}).items() if name not in ADDED_BY_CLIENTS}

        def answer() -> str:
            return dispatch(self._workspace, params.name, without_nulls(TOOLS[params.name].arguments, given), call).text

        with anyio.move_on_after(call.deadline.remaining + GRACE_SECONDS + ABANDON_SECONDS):
            return await anyio.to_thread.run_sync(answer, abandon_on_cancel=True, limiter=self._threads)
        raise call.timeout_error()


async def _list_tools(context: Context, params: object) -> types.ListToolsResult:
    read_only = types.ToolAnnotations(read_only_hint=True)
    tools = [
        types.Tool(
            name=name, description=tool.description, input_schema=input_schema(tool.arguments), annotations=read_only
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=tools)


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
