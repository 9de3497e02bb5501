"""Python functions and MCP servers as tools.

Start at `toolbox.py`, through which every call goes. Its sources are `functions.py` and `mcp_source.py`.
"""
