"""A stdio MCP server whose read and write do nothing but answer with so many bytes of text."""

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

LINE = "the greenhouse roof leaks and the club voted to plant tomatoes and beans\n"

server = MCPServer("texts", log_level="WARNING")


def _text(size: int) -> str:
    return (LINE * (size // len(LINE) + 1))[:size]


@server.tool(annotations=ToolAnnotations(read_only_hint=True), structured_output=False)
async def get_note(title: str, size: int) -> str:
    """Get a note."""
    return _text(size)


@server.tool(
    annotations=ToolAnnotations(read_only_hint=False, destructive_hint=False), structured_output=False
)
async def save_note(title: str, size: int) -> str:
    """Save a note."""
    return _text(size)


if __name__ == "__main__":
    server.run()
