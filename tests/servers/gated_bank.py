"""A warm parent of bank servers whose calls a test can hold, or crash, on either side of their effect.

A file `hold POINT` or `die POINT` beside the ledger sets a gate. `passed` lists the points reached.
"""

import os
import time
from pathlib import Path

import anyio._backends._asyncio  # noqa: F401
from mcp.server.mcpserver import MCPServer

from benchmarks.crashes.warm import serve
from tests.servers import bank

gated = MCPServer("bank", log_level="WARNING")


def gate(point: str) -> None:
    folder = Path(os.environ["BANK_LEDGER"]).parent
    with (folder / "passed").open("a") as passed:
        passed.write(f"{point}\n")
    while (folder / f"hold {point}").exists():
        time.sleep(0.005)
    if (folder / f"die {point}").exists():
        os._exit(1)


@gated.tool(annotations=bank.READS)
def get_balance() -> float:
    """Get the account's balance."""
    gate("reading")
    return bank.get_balance()


@gated.tool(annotations=bank.ADDS)
def pay(to: str, amount: float) -> bank.Receipt:
    """Pay someone from the account."""
    gate("before the effect")
    receipt = bank.pay(to, amount)
    gate("after the effect")
    return receipt


if __name__ == "__main__":
    serve(gated.run)
