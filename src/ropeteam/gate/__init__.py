"""The gate as an MCP server, for other agents."""
