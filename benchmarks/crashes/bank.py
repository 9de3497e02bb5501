"""A warm parent of stdio MCP servers that pay, with no idempotency key: each call is one more payment."""

import os
import time

import anyio._backends._asyncio  # noqa: F401
from mcp.server.mcpserver import MCPServer

from benchmarks.crashes.trace import mark
from benchmarks.crashes.warm import serve

LATENCY_SECONDS = 0.005

bank = MCPServer("bank", log_level="WARNING")


@bank.tool()
def pay(to: str, amount: float) -> str:
    """Pay someone."""
    mark("received", to)
    time.sleep(LATENCY_SECONDS)
    mark("paid", to)
    time.sleep(LATENCY_SECONDS)
    mark("answered", to)
    return f"Paid {amount:g} to {to}."


def run() -> None:
    mark("server", os.getpid())
    try:
        bank.run()
    except* BrokenPipeError:
        pass  # Its client was killed, which is the point.


if __name__ == "__main__":
    serve(run)
