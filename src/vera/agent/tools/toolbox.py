"""Which tools a conversation has, and the one way in which a call is checked and run."""

import asyncio
import json
import logging
from fnmatch import fnmatchcase
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from vera.agent.permissions.gate import authorize
from vera.agent.records import Result, ToolCall
from vera.agent.setup import Setup
from vera.agent.tools import commands, delegation, files
from vera.agent.tools.base import Tool
from vera.agent.tools.extensions import Server
from vera.errors import VeraError, unknown_name
from vera.secrets.tokens import masked
from vera.system.platforms import limit_idle_memory

if TYPE_CHECKING:
    from vera.agent.conversation import Conversation
    from vera.workspace.workspace import Workspace

log = logging.getLogger(__name__)

SEARCH_GROUP = "search"  # in a definition, stands for the seven


class Toolbox:
    """Holds what one workspace's conversations share: the open index and the extensions' connections."""

    def __init__(self) -> None:
        self.servers: dict[str, Server] = {}
        self._search: list[Tool] = []
        self._workspaces: list[Workspace] = []

    async def prepare(self, conversation: "Conversation") -> None:
        """Done for each turn, so that the prompt need not wait for it."""
        self._search = (await asyncio.to_thread(import_module, "vera.agent.tools.search")).TOOLS
        wanted = conversation.setup.config.extensions
        outdated = [each for each in self.servers.values() if each.problem or each.extension != wanted.get(each.name)]
        await asyncio.gather(*(self.servers.pop(server.name).close() for server in outdated))
        if conversation.mode == "readonly":
            return
        for name in wanted.keys() - self.servers.keys():
            self.servers[name] = Server(name, wanted[name], conversation.setup)
        for server in list(self.servers.values()):
            await server.started()
            if server.problem:
                conversation.emit({"event": "notice", "text": f"The extension {server.name} failed: {server.problem}."})

    def workspace(self, setup: Setup) -> "Workspace":
        """Clients may differ in their settings, such as the embedding model."""
        from vera.workspace.roots import Roots
        from vera.workspace.workspace import Workspace

        for workspace in self._workspaces:
            if workspace.settings == setup.settings:
                return workspace
        roots = Roots(setup.root, Path.home(), [str(setup.root)])
        limit_idle_memory()
        self._workspaces.append(Workspace(setup.settings, roots, watch=True))
        return self._workspaces[-1]

    def all(self, conversation: "Conversation") -> dict[str, Tool]:
        extended = [tool for _, server in sorted(self.servers.items()) for tool in server.tools]
        tools = [*self._search, *files.TOOLS, commands.TOOL, delegation.tool_for(conversation), *extended]
        return {tool.name: tool for tool in tools}

    def offered(self, conversation: "Conversation") -> dict[str, Tool]:
        return {name: tool for name, tool in self.all(conversation).items() if not self.refusal(conversation, name)}

    def refusal(self, conversation: "Conversation", name: str) -> str:
        """Why the conversation lacks this tool, if it does."""
        is_search = any(tool.name == name for tool in self._search)
        for each in conversation.lineage:
            listed = each.definition.tools
            if not (is_search and SEARCH_GROUP in listed) and not any(fnmatchcase(name, rule) for rule in listed):
                return f"the agent {each.options.agent} does not have {name}"
        if name == "delegate" and len(conversation.lineage) > conversation.setup.limits.delegation_depth:
            return "delegation goes no deeper"
        if conversation.mode == "readonly" and (name == commands.TOOL.name or "__" in name):
            return "the mode is readonly"
        return ""

    async def close(self) -> None:
        await asyncio.gather(*(server.close() for server in self.servers.values()))
        for workspace in self._workspaces:
            await asyncio.to_thread(workspace.close)


async def run_call(conversation: "Conversation", call: ToolCall) -> Result:
    """Whatever goes wrong goes back to the model as the result."""
    conversation.running_call = call
    conversation.changed()
    try:
        tools = conversation.toolbox.all(conversation)
        if call.name not in tools:
            raise unknown_name("tool", call.name, conversation.toolbox.offered(conversation))
        if refusal := conversation.toolbox.refusal(conversation, call.name):
            raise VeraError(f"Denied: {refusal}.", "Go on without it, and tell the user.")
        plan = tools[call.name].plan(conversation, _arguments(call))
        await authorize(conversation, call, plan.access)
        result = await plan.run()
    except VeraError as error:
        result = Result(text=str(error), is_error=True)
    except Exception as error:
        log.exception("%s failed", call.name)
        result = Result(text=f"{call.name} failed: {error!r}.", is_error=True)
    return result.model_copy(update={"call_id": call.id, "name": call.name, "text": masked(result.text)})


def _arguments(call: ToolCall) -> dict[str, Any]:
    try:
        given = json.loads(call.arguments)
    except (ValueError, RecursionError) as error:
        raise VeraError(f"The arguments are not valid JSON: {error}.", "Correct the call.") from None
    if not isinstance(given, dict):
        raise VeraError("The arguments are not a JSON object.", "Correct the call.")
    return given
