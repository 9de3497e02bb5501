"""Break off an agent's calls at the gate, and count the effects.

    python -m benchmarks.gate_kills [--faults N]

An agent pays bills through `ropeteam gate` over stdio, and asks again until it has a receipt, and once more
after that. A scripted person accepts every card, and settles an unknown outcome by the bank's statement.
The gate is killed with -9 or stopped with SIGTERM, or its client disconnects or times out. Half of the faults
come at a random time while a call is held, and half within its flight. The bank has no idempotency key, and
outlives each fault.
"""

import argparse
import json
import os
import random
import select
import signal
import time
from collections import Counter
from contextlib import suppress
from itertools import count
from pathlib import Path

import psutil

import ropeteam
from benchmarks.common import scratch_home
from benchmarks.crashes.bank import LATENCY_SECONDS
from benchmarks.crashes.trace import marks
from benchmarks.crashes.warm import PATIENCE_SECONDS, Child, server_entry, warm_parent
from benchmarks.gating.wire import HELLO, READY, call, cancel
from ropeteam.room.refusals import Outdated

FAULTS = ("kill -9", "SIGTERM", "disconnect", "timeout")
SHARE_BROKEN_OFF = 0.6
HELD_SECONDS = 0.15
BILLS_IN_A_ROOM = 20


class Connection:
    """A gate's process, and the client's ends of its pipes."""

    def __init__(self, parent: str, mcp: Path, caller: str) -> None:
        (its_input, self._to), (self._from, its_output) = os.pipe(), os.pipe()
        command = ["gate", "--mcp", str(mcp), "--caller", caller]
        self.gate = Child(parent, command, os.environ, [its_input, its_output, 2])
        os.close(its_input)
        os.close(its_output)
        self._unread = b""
        self.send(HELLO)
        while self.answer(0) is None:
            pass
        self.send(READY)

    def send(self, message: dict) -> None:
        os.write(self._to, json.dumps(message).encode() + b"\n")

    def answer(self, number: int) -> dict | None:
        """It waits only a moment."""
        if select.select([self._from], [], [], 0.001)[0]:
            if not (chunk := os.read(self._from, 65_536)):
                raise SystemExit(f"The gate ended by itself, with exit code {self.gate.wait()}.")
            self._unread += chunk
        *lines, self._unread = self._unread.split(b"\n")
        return next((each["result"] for each in map(json.loads, lines) if each.get("id") == number), None)

    def end(self, fault: str = "disconnect") -> None:
        if fault != "disconnect":
            self.gate.send_signal(signal.SIGKILL if fault == "kill -9" else signal.SIGTERM)
            self.gate.ends_within(PATIENCE_SECONDS)
        os.close(self._to)
        os.close(self._from)
        self.gate.wait()
        # A call that is on its way must land before a person can look at the statement.
        while psutil.pid_exists(int(dict(marks())["server"])):
            time.sleep(0.002)


class Bills:
    """One caller's bills, with the agent that pays them and the person who decides."""

    def __init__(self, parent: str, mcp: Path, caller: str, counts: Counter, chance: random.Random) -> None:
        self._connect = lambda: Connection(parent, mcp, caller)
        self._caller, self._counts, self._chance = caller, counts, chance
        self.connection, self._numbers = self._connect(), count(1)

    def pay(self, payee: str, faults: int) -> None:
        receipts = 0
        while receipts < 2:
            is_due = sum(self._counts[each] for each in FAULTS) < faults
            result = self._ask(payee, is_due and self._chance.random() < SHARE_BROKEN_OFF)
            status = result and result.get("_meta", {}).get("ropeteam/status", "done")
            receipts += status == "done"
            if status == "unknown":
                self._decide()
        self._counts["bills"] += 1
        self._counts["paid twice or more"] += marks().count(("paid", payee)) > 1
        self._counts["never paid"] += ("paid", payee) not in marks()

    def _ask(self, payee: str, is_broken_off: bool) -> dict | None:
        number, received = next(self._numbers), marks().count(("received", payee))
        is_for_flight = not received and self._chance.random() < 0.5
        fault_at = None if is_for_flight else time.monotonic() + self._chance.uniform(0, HELD_SECONDS)
        self.connection.send(call(number, "pay", to=payee, amount=10))
        look_at = time.monotonic() + self._chance.uniform(0, HELD_SECONDS)
        while (result := self.connection.answer(number)) is None:
            if fault_at is None and marks().count(("received", payee)) > received:
                fault_at = time.monotonic() + self._chance.uniform(0, 3 * LATENCY_SECONDS)
            if is_broken_off and fault_at and time.monotonic() > fault_at:
                return self._break_off(number, payee)
            if time.monotonic() > look_at:
                self._decide()
                look_at = time.monotonic() + HELD_SECONDS
        return result

    def _break_off(self, number: int, payee: str) -> None:
        fault = self._chance.choice(FAULTS)
        self._counts.update(
            [fault, *["faults after the bank had the call"] * (("received", payee) in marks())]
        )
        if fault == "timeout":
            return self.connection.send(cancel(number))
        self.connection.end(fault)
        self.connection = self._connect()
        return None

    def _decide(self) -> None:
        for summary in ropeteam.rooms(f"{self._caller} waiting"):
            with ropeteam.show(summary.room) as room, suppress(Outdated):
                for wait in room.waiting:
                    payee = next(each.arguments["to"] for each in room.actions if each.id == wait.action)
                    settled = "happened" if ("paid", payee) in marks() else "retry"
                    decision = settled if wait.kind == "unknown" else "accept"
                    room.decide(decision, wait.id)
                    self._counts[f"the person said {decision}"] += 1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=500)
    faults, counts, chance = parser.parse_args().faults, Counter(), random.Random(0)
    with (
        scratch_home() as home,
        warm_parent("benchmarks.crashes.bank") as bank,
        warm_parent("benchmarks.gating.warm_gate") as parent,
    ):
        for number in count():
            trace = {"TRACE": str(home / f"{number}.trace")}
            os.environ.update(trace, ROPETEAM_LOG_LEVEL="warning")
            (mcp := home / "mcp.json").write_text(
                json.dumps({"mcpServers": {"bank": server_entry(bank, trace)}})
            )
            bills = Bills(parent, mcp, f"agent{number:04}", counts, chance)
            for bill in range(BILLS_IN_A_ROOM):
                bills.pay(f"payee{number}-{bill}", faults)
                if is_over := sum(counts[each] for each in FAULTS) >= faults:
                    break
            bills.connection.end()
            if is_over:
                break
    for label, total in sorted(counts.items()):
        print(f"{label:40}{total:>6}")
    raise SystemExit(bool(counts["paid twice or more"] or counts["never paid"]))


if __name__ == "__main__":
    main()
