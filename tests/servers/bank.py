"""A small bank as a real MCP server: `bank.py` for stdio, `bank.py streamable-http|sse PORT` for HTTP.

Each payment is a JSON line in the file that `BANK_LEDGER` names, so a test can count effects after any crash.
"""

import json
import os
import sys
from pathlib import Path

import anyio
from mcp.server.mcpserver import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import BaseModel

OPENING_BALANCE = 1000.0
READS = ToolAnnotations(read_only_hint=True)
ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False)

bank = MCPServer("bank", log_level="WARNING")


class Receipt(BaseModel):
    receipt: int
    to: str
    amount: float


def payments() -> list[dict]:
    ledger = Path(os.environ["BANK_LEDGER"])
    return [json.loads(line) for line in ledger.read_text().splitlines()] if ledger.exists() else []


@bank.tool(annotations=READS)
def get_balance() -> float:
    """Get the account's balance."""
    return OPENING_BALANCE - sum(payment["amount"] for payment in payments())


@bank.tool(annotations=READS)
def list_payees() -> list[str]:
    """List everyone who was paid."""
    return [payment["to"] for payment in payments()]


@bank.tool(annotations=ADDS)
def pay(to: str, amount: float) -> Receipt:
    """Pay someone from the account."""
    if amount > get_balance():
        raise ToolError(f"The balance of {get_balance():.2f} is too low.")
    with Path(os.environ["BANK_LEDGER"]).open("a") as ledger:
        ledger.write(json.dumps({"to": to, "amount": amount}) + "\n")
    return Receipt(receipt=len(payments()), to=to, amount=amount)


@bank.tool(annotations=ADDS)
async def pay_slowly(to: str, amount: float, seconds: float) -> Receipt:
    """Pay someone at once, and answer only after some seconds."""
    receipt = pay(to, amount)
    await anyio.sleep(seconds)
    return receipt


@bank.tool(annotations=ADDS)
def pay_and_die(to: str, amount: float) -> Receipt:
    """Pay someone, and crash before answering."""
    pay(to, amount)
    print("the bank is on fire", file=sys.stderr, flush=True)
    os._exit(1)


@bank.tool(annotations=READS)
def get_statement() -> str:
    """Get the monthly statement, which is never ready."""
    raise ToolError("The statement is not ready.")


if __name__ == "__main__":
    if sys.argv[1:]:
        bank.run(sys.argv[1], host="127.0.0.1", port=int(sys.argv[2]))
    else:
        bank.run()
