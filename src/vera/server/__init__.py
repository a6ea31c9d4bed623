"""The MCP server. Only this folder knows the protocol."""
