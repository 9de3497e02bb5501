"""Tools from Python functions and MCP servers."""
