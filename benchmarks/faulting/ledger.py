"""What the bank says happened, read from its file."""

from pathlib import Path
from typing import NamedTuple


class Mark(NamedTuple):
    at: float
    pid: int
    what: str
    to: str


def marks(ledger: Path) -> list[Mark]:
    lines = ledger.read_text(encoding="utf-8").split("\n")[:-1]
    return [Mark(float(at), int(pid), what, to) for at, pid, what, to in map(str.split, lines)]


def open_calls(ledger: Path) -> list[Mark]:
    """Those that were received and never answered, so far."""
    calls = {}
    for mark in marks(ledger):
        if mark.what == "received":
            calls[mark.pid, mark.to] = mark
        elif mark.what == "answered":
            del calls[mark.pid, mark.to]
    return list(calls.values())
