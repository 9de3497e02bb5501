"""Commands to sign in to a remote MCP server, and out of it."""

from __future__ import annotations

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.tools.mcp_server import McpServer

ServerName = Annotated[str, typer.Argument(metavar="SERVER", help="The server's name in the MCP file.")]
McpFile = Annotated[Path, typer.Option("--mcp", metavar="FILE", help="The file of MCP servers.")]


def login(server: ServerName, mcp: McpFile, as_json: o.AsJson = False) -> None:
    """Sign in to a remote MCP server, in the browser."""
    with command_terminal(as_json) as terminal:
        from ropeteam.tools.mcp_oauth import sign_in

        asyncio.run(sign_in(_named(server, mcp)))
        terminal.result({"signed_in": server})
        terminal.say(f"Signed in to {server}.")


def logout(server: ServerName, mcp: McpFile, as_json: o.AsJson = False) -> None:
    """Delete a remote MCP server's tokens, and ask for them to be revoked."""
    with command_terminal(as_json) as terminal:
        from ropeteam.tools.mcp_oauth import sign_out

        is_revoked = asyncio.run(sign_out(_named(server, mcp)))
        terminal.result({"signed_out": server, "revoked": is_revoked})
        terminal.say(f"Signed out of {server}." + ("" if is_revoked else " The service revoked no token."))


def _named(name: str, file: Path) -> McpServer:
    from ropeteam.tools.mcp_file import read_mcp_file

    o.require_owner()
    servers = {source.name: source.server for source in read_mcp_file(file)}
    if name not in servers:
        raise BadInput(f"The MCP file {file} has no enabled server '{name}'. It has {', '.join(servers)}.")
    return servers[name]
