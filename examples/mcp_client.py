"""Start the server and call it as an agent would: python examples/mcp_client.py DIR QUERY"""

import asyncio
import os
import sys

from mcp import Client, StdioServerParameters


async def main(folder: str, query: str) -> None:
    arguments = ["-m", "vera", "mcp", "--repo", folder]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        print("Tools:", ", ".join(tool.name for tool in (await client.list_tools()).tools))
        result = await client.call_tool("search_code", {"query": query, "limit": 2})
        print(result.content[0].text)


asyncio.run(main(*sys.argv[1:]))
