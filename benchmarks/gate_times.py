"""The time that the gate adds to a call, beside a direct call and FastMCP's proxy.

    python -m benchmarks.gate_times [--calls N] [--large-calls N] [--session N]

One client talks to one kind of server over stdio by all three ways, which take turns call by call. The write
is allowed by a policy rule, and is checked against a request. The gate logs each call durably, in SQLite.

Then one session alternates reads and writes of 1 kB. For each kind, the median of ten around the tenth call
is set beside that of its last ten.
"""

import argparse
import asyncio
import json
import os
import statistics
import sys
import time
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path

from mcp import Client, StdioServerParameters

from benchmarks.environments import python_with_agents
from benchmarks.timing import milliseconds, own_database

HERE = Path(__file__).with_name("gating")
TOOLS = {"read": "get_note", "allowed write": "save_note"}
WARM_UP_CALLS = 3

_titles = (f"note-{number}" for number in count())


def commands(home: Path) -> dict[str, list[str]]:
    server = [sys.executable, str(HERE / "texts.py")]
    entry = {"command": server[0], "args": server[1:], "trusted": True}
    (mcp := home / "mcp.json").write_text(json.dumps({"mcpServers": {"texts": entry}}))
    (policy := home / "policy.toml").write_text('[[rule]]\ntool = "save_note"\nthen = "run"\n')
    options = ["--mcp", str(mcp), "--policy", str(policy), "--request", "Save my notes", "--hold", "0"]
    return {
        "direct": server,
        "FastMCP's proxy": [str(python_with_agents()), str(HERE / "proxy_process.py"), str(mcp)],
        "gate": [sys.executable, "-m", "ropeteam", "gate", *options],
    }


def client_of(command: list[str]) -> Client:
    server = StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))
    return Client(server, mode="legacy")


async def timed(client: Client, tool: str, size: int) -> float:
    began = time.perf_counter()
    result = await client.call_tool(tool, {"title": next(_titles), "size": size})
    seconds = time.perf_counter() - began
    if result.is_error or len(result.content[0].text) != size:
        raise SystemExit(f"{tool} didn't run: {result.content[0].text[:300]}")
    return seconds


async def side_by_side(ways: dict[str, list[str]], calls: dict[int, int]) -> None:
    print("Milliseconds: median / 95th percentile, and what the median adds to a direct call")
    async with AsyncExitStack() as stack:
        clients = {way: await stack.enter_async_context(client_of(each)) for way, each in ways.items()}
        for size, number in calls.items():
            for kind, tool in TOOLS.items():
                times = {way: [] for way in ways}
                for _ in range(WARM_UP_CALLS + number):
                    for way, client in clients.items():
                        times[way].append(await timed(client, tool, size))
                direct = statistics.median(times["direct"][WARM_UP_CALLS:])
                for way, seconds in times.items():
                    kept = seconds[WARM_UP_CALLS:]
                    added = (statistics.median(kept) - direct) * 1e3
                    print(f"{kind:14}{size:>10,} B  {way:16}{milliseconds(kept):>20}{added:>+10.2f}")


async def long_session(gate: list[str], calls: int) -> None:
    times = {kind: [] for kind in TOOLS}
    async with client_of([*gate, "--caller", "long session"]) as client:
        for _ in range(calls // 2):
            for kind, tool in TOOLS.items():
                times[kind].append(await timed(client, tool, 1_000))
    for kind, seconds in times.items():
        early, late = statistics.median(seconds[1:11]), statistics.median(seconds[-10:])
        print(
            f"{kind:14} call 10: {early * 1e3:.2f}  call {calls}: {late * 1e3:.2f}  ratio {late / early:.2f}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=200, help="of each kind with 1 kB results")
    parser.add_argument("--large-calls", type=int, default=20, help="of each kind with 1 MB results")
    parser.add_argument("--session", type=int, default=1_000, help="calls in the long session")
    options = parser.parse_args()
    with own_database() as home:
        ways = commands(home)
        asyncio.run(side_by_side(ways, {1_000: options.calls, 1_000_000: options.large_calls}))
        asyncio.run(long_session(ways["gate"], options.session))


if __name__ == "__main__":
    main()
