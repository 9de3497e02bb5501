"""Kill -9 processes that pay approved bills over stdio MCP: `python -m benchmarks.kills [--kills N]`.

Ropeteam and LangGraph each pay lists of bills at the same bank, and a scripted person decides on each bill.
Every process takes up what the last one left, and is killed in its turn. Nine kills in ten come at a
uniformly random time within two bills of its first call. The tenth comes within the time that starting takes.
The bank outlives the kill, as a real one would.
"""

import argparse
import json
import os
import random
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from benchmarks.common import OUT, Results
from benchmarks.crashes.trace import mark, marks
from benchmarks.crashes.verdict import WINDOWS, judged
from benchmarks.crashes.warm import KILLED, Child, server_entry, warm_parent
from benchmarks.environments import python_with

PEER_PACKAGES = [
    "langgraph==1.3.6",
    "langgraph-checkpoint==4.4.2",
    "langgraph-checkpoint-sqlite==3.1.2",
    "mcp==2.4.1",
]
SHARE_AT_START = 0.1


class Bills:
    """One list of bills, and the processes that work on it in turn."""

    def __init__(self, parent: str, bank: str, folder: Path, name: str) -> None:
        self._parent, self.trace = parent, folder / f"{name}.trace"
        mcp, trace = folder / f"{name}.json", {"TRACE": str(self.trace)}
        mcp.write_text(json.dumps({"mcpServers": {"bank": server_entry(bank, trace)}}))
        stores = {"ROPETEAM_DB": str(folder / "rooms.db"), "CHECKPOINTS": str(folder / "checkpoints.db")}
        # LangGraph would otherwise follow the caller's environment and upload traces.
        quiet = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("LANGSMITH", "LANGCHAIN"))
        }
        self._env = quiet | trace | stores | {"MCP": str(mcp)}

    def launch(self) -> Child:
        mark("launched", path=self.trace)
        return Child(self._parent, [], self._env, [0, 1, 2])

    def await_call(self, child: Child, number: int) -> None:
        """Until the bank has received this many calls in all, or the process has ended."""
        while self.calls() < number and not child.ends_within(0.001):
            pass

    def calls(self) -> int:
        return self.trace.read_bytes().count(b"received ")

    def was_killed(self, child: Child) -> bool:
        code = child.wait()
        if code not in (0, KILLED):
            raise SystemExit(f"A process failed by itself, with exit code {code}.")
        # A call that is on its way must land before a person can look at the statement.
        server = dict(marks(self.trace)).get("server")
        while server and psutil.pid_exists(int(server)):
            time.sleep(0.002)
        return code == KILLED


def pace_of(bills: Bills) -> tuple[float, float]:
    """Seconds to the first call and from one call to the next, in a run with no kill."""
    times, child = [time.monotonic()], bills.launch()
    for number in range(1, 12):
        bills.await_call(child, number)
        times.append(time.monotonic())
    bills.was_killed(child)
    return times[1] - times[0], statistics.median(times[at + 1] - times[at] for at in range(1, 11))


def pay_under_fire(bills: Bills, kills: int, pace: tuple[float, float], chance: random.Random) -> dict:
    """Kill process after process, until the bills are paid or the kills are spent."""
    for _ in range(kills):
        child = bills.launch()
        if chance.random() < SHARE_AT_START:
            delay = chance.uniform(0, pace[0])
        else:
            bills.await_call(child, bills.calls() + 1)
            delay = chance.uniform(0, 2 * pace[1])
        if not child.ends_within(delay):
            child.send_signal(signal.SIGKILL)
            mark("killed", path=bills.trace)
        if not bills.was_killed(child):
            break
    else:
        bills.was_killed(bills.launch())
    return judged(marks(bills.trace))


def rows_of(results: Results, system: str) -> list[dict]:
    return [row for row in results.rows.values() if row["system"] == system]


def kills_in(rows: list[dict]) -> int:
    return sum(sum(row["landed"].values()) for row in rows)


def measure(system: str, python: str, kills: int, results: Results) -> None:
    with (
        tempfile.TemporaryDirectory(dir=OUT) as folder,
        warm_parent("benchmarks.crashes.bank") as bank,
        warm_parent(f"benchmarks.crashes.with_{system}", python) as parent,
    ):
        pace = pace_of(Bills(parent, bank, Path(folder), "pace"))
        while (left := kills - kills_in(rows := rows_of(results, system))) > 0:
            case = f"{system}-{len(rows)}"
            bills = Bills(parent, bank, Path(folder), case)
            results.add(case, system=system, **pay_under_fire(bills, left, pace, random.Random(len(rows))))
            print(f"{system}: {kills_in(rows_of(results, system))} kills", file=sys.stderr)


def report(results: Results, systems: list[str]) -> None:
    columns = [Counter(kills=kills_in(rows_of(results, system))) for system in systems]
    for system, column in zip(systems, columns, strict=True):
        for row in rows_of(results, system):
            column.update({f"  {WINDOWS[last]}": count for last, count in row["landed"].items()})
            column.update(row["counts"])
    print(f"{'':42}" + "".join(f"{system:>11}" for system in systems))
    for label in dict.fromkeys(["kills", *(f"  {window}" for window in WINDOWS.values()), *columns[0]]):
        print(f"{label:42}" + "".join(f"{column[label]:>11}" for column in columns))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500, help="for each system")
    parser.add_argument("--only", choices=["ropeteam", "langgraph"])
    options = parser.parse_args()
    results, systems = Results("kills"), [options.only] if options.only else ["ropeteam", "langgraph"]
    for system in systems:
        if kills_in(rows_of(results, system)) < options.kills:
            measure(
                system,
                str(python_with(*PEER_PACKAGES)) if system == "langgraph" else sys.executable,
                options.kills,
                results,
            )
    report(results, systems)


if __name__ == "__main__":
    main()
