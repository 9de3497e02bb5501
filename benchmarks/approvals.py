"""What a durable approved action costs, beside LangGraph's interrupt and resume. It takes about two minutes.

python -m benchmarks.approvals [--rounds N]

The systems take turns in random order, on one disk. The tool does nothing but note that it was called.
The target is within 1.5 times LangGraph's quicker way.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import subprocess
from collections import defaultdict
from functools import partial
from itertools import pairwise
from time import perf_counter

import ropeteam
from benchmarks.environments import python_with
from benchmarks.kills import PEER_PACKAGES
from benchmarks.timing import milliseconds, own_database
from ropeteam.room.access import shared_database

LONG_PLAN, NEW_ROOMS = 200, 5
TARGET_RATIO = 1.5

paid: list[int] = []


@ropeteam.tool(effect="write")
def pay(bill: int) -> None:
    """Pay a bill."""
    paid.append(bill)


def room_for(bills: int, hide: tuple[str, ...]) -> dict:
    steps = [
        {"id": f"pay{bill}", "text": f"Pay bill {bill}", "tool": "pay", "arguments": {"bill": bill}}
        for bill in range(bills)
    ]
    plan = {"request": "Pay the bills", "steps": steps}
    return {"tools": [pay], "plan": plan, "planning": "auto", "execution": "review", "hide": hide}


def blocking(bills: int, hide: tuple[str, ...] = ("findings",)) -> tuple[list[float], list[int]]:
    """The clock at the start, at the first question and after each decision; and what was paid."""
    paid.clear()
    given, marks = room_for(bills, hide), [perf_counter()]
    with ropeteam.start(**given) as room:
        marks.append(perf_counter())
        for _ in range(bills):
            room.decide("accept")
            marks.append(perf_counter())
        assert room.status == "done"
    return marks, paid


async def awaiting(bills: int) -> tuple[list[float], list[int]]:
    paid.clear()
    given, marks = room_for(bills, ("findings",)), [perf_counter()]
    async with await ropeteam.AsyncRoom.create(**given) as room:
        await room.advance()
        marks.append(perf_counter())
        for _ in range(bills):
            await room.decide("accept", advance=True)
            marks.append(perf_counter())
        assert room.status == "done"
    return marks, paid


def by_peer(peer: subprocess.Popen, is_async: bool, bills: int) -> tuple[list[float], list[int]]:
    print(json.dumps([is_async, bills]), file=peer.stdin, flush=True)
    return json.loads(peer.stdout.readline())


def measure(systems: dict, rounds: int) -> dict[tuple[str, str], list[float]]:
    times = defaultdict(list)

    def seconds_between(name: str, bills: int) -> list[float]:
        marks, called = systems[name](bills)
        assert called == list(range(bills)), f"{name} did not make each call once"
        return [later - earlier for earlier, later in pairwise(marks)]

    for name in systems:
        seconds_between(name, 10)  # Imports and caches are no part of an action.
    chance = random.Random(0)
    for _ in range(rounds):
        for name in chance.sample(list(systems), len(systems)):
            actions = seconds_between(name, LONG_PLAN)[1:]
            times[name, "plan"] += actions
            times[name, "first"] += actions[:20]
            times[name, "last"] += actions[-20:]
        for _ in range(NEW_ROOMS):
            for name in chance.sample(list(systems), len(systems)):
                times[name, "room"].append(sum(seconds_between(name, 1)))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20)
    rounds = parser.parse_args().rounds
    # LangGraph would otherwise follow the caller's environment and upload traces.
    quiet = {
        name: value for name, value in os.environ.items() if not name.startswith(("LANGSMITH", "LANGCHAIN"))
    }
    with own_database() as folder, asyncio.Runner() as runner:
        command = [python_with(*PEER_PACKAGES), "-m", "benchmarks.approvals_process", folder]
        with subprocess.Popen(command, stdin=-1, stdout=-1, text=True, env=quiet) as peer:
            with shared_database().reading() as connection:
                ours = [
                    connection.exec_driver_sql(f"PRAGMA {name}").scalar()
                    for name in ("journal_mode", "synchronous")
                ]
            assert json.loads(peer.stdout.readline()) == ours, "The two databases are not equally durable."
            systems = {
                "LangGraph, `invoke`": partial(by_peer, peer, False),
                "LangGraph, `ainvoke`": partial(by_peer, peer, True),
                "`Room.decide`": blocking,
                "`Room.decide`, with plan checks": partial(blocking, hide=()),
                "`AsyncRoom.decide(advance=True)`": lambda bills: runner.run(awaiting(bills)),
            }
            times = measure(systems, rounds)
    print(f"journal_mode={ours[0]}, synchronous={ours[1]}. Milliseconds: median / 95th percentile.\n")
    print("| | An action of 200 | Ratio | The first and last 20 | A new room with one action | Ratio |")
    print("|---|---|---|---|---|---|")
    medians = {key: statistics.median(each) for key, each in times.items()}
    best = {case: min(medians[name, case] for name in list(systems)[:2]) for case in ("plan", "room")}
    for name in systems:
        plan, room = (
            f"{milliseconds(times[name, case])} | {medians[name, case] / best[case]:.2f}" for case in best
        )
        ends = ", ".join(f"{medians[name, end] * 1e3:.2f}" for end in ("first", "last"))
        print(f"| {name} | {plan} | {ends} | {room} |")
    worst = max(medians[name, "plan"] for name in list(systems)[2:]) / best["plan"]
    verdict = "met" if worst <= TARGET_RATIO else "missed"
    print(
        f"\nThe target for an action, {TARGET_RATIO} times LangGraph's, is {verdict}: {worst:.2f} at worst."
    )


if __name__ == "__main__":
    main()
