"""A tools file that pays with no idempotency key: each call is one more payment, written to `LEDGER`."""

import os
import random
import time
from pathlib import Path

import ropeteam

TIMEOUT_SECONDS = 4


def mark(what: str, to: str) -> None:
    with Path(os.environ["LEDGER"]).open("a", encoding="utf-8") as ledger:
        ledger.write(f"{time.time()} {os.getpid()} {what} {to}\n")


@ropeteam.tool(effect="write", timeout=TIMEOUT_SECONDS)
def pay(to: str, amount: float) -> str:
    """Pay someone."""
    chance = random.Random(to)
    mark("received", to)
    time.sleep(chance.uniform(0.2, 1))
    mark("paid", to)
    time.sleep(chance.uniform(0.2, 1))
    mark("answered", to)
    return f"Paid {amount:g} to {to}."
