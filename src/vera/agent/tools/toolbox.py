"""The tools of one workspace, and what its conversations share: the open index and the extensions' connections."""

import asyncio
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from vera.agent.setup import Setup
from vera.agent.tools import commands, delegation, files
from vera.agent.tools.base import Tool
from vera.agent.tools.extensions import Server
from vera.system.platforms import limit_idle_memory

if TYPE_CHECKING:
    from vera.workspace.workspace import Workspace


class Toolbox:
    def __init__(self) -> None:
        self.search: list[Tool] = []
        self._servers: list[Server] = []
        self._workspaces: list[Workspace] = []

    async def prepare(self, setup: Setup, with_extensions: bool) -> list[str]:
        """Done for each turn, so that the prompt need not wait for it. Returns what failed."""
        self.search = (await asyncio.to_thread(import_module, "vera.agent.tools.search")).TOOLS
        wanted = self.servers(setup)
        await self._close(each for each in self._servers if each.problem or not (each in wanted or each.is_editors))
        if not with_extensions:
            return []
        for name in setup.extensions.keys() - {server.name for server in self.servers(setup)}:
            self._servers.append(Server(name, setup.extensions[name], setup))
        await asyncio.gather(*(server.started() for server in self.servers(setup)))
        return [f"The extension {each.name} failed: {each.problem}." for each in self.servers(setup) if each.problem]

    def servers(self, setup: Setup) -> list[Server]:
        """Editors bring their own, so conversations differ in them."""
        own = (server for server in self._servers if setup.extensions.get(server.name) == server.extension)
        return sorted(own, key=lambda server: server.name)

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

    def all(self, setup: Setup) -> dict[str, Tool]:
        extended = [tool for server in self.servers(setup) for tool in server.tools]
        tools = [*self.search, *files.TOOLS, commands.TOOL, delegation.tool_for(setup.definitions), *extended]
        return {tool.name: tool for tool in tools}

    async def release_editors_servers(self, in_use: Iterable[Setup]) -> None:
        wanted = [server for setup in in_use for server in self.servers(setup)]
        await self._close(server for server in self._servers if server.is_editors and server not in wanted)

    async def close(self) -> None:
        await self._close(self._servers)
        for workspace in self._workspaces:
            await asyncio.to_thread(workspace.close)

    async def _close(self, servers: Iterable[Server]) -> None:
        closing = list(servers)
        self._servers = [server for server in self._servers if server not in closing]
        await asyncio.gather(*(server.close() for server in closing))
