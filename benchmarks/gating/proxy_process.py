"""FastMCP's proxy in front of the stdio server in an MCP file. It runs in the peers' environment."""

import asyncio
import json
import logging
import sys
from pathlib import Path

from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy


async def main() -> None:
    logging.getLogger("fastmcp").setLevel("WARNING")
    (entry,) = json.loads(Path(sys.argv[1]).read_text())["mcpServers"].values()
    # Given a connected client, the proxy keeps one session for all calls, as the gate does.
    async with Client(StdioTransport(entry["command"], entry["args"])) as client:
        await create_proxy(client).run_stdio_async(show_banner=False, log_level="WARNING")


asyncio.run(main())
