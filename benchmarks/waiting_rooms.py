"""What 10,000 waiting rooms cost a server, against one with none. It takes about a minute.

python -m benchmarks.waiting_rooms [--postgresql] [--rooms N] [--seconds N]

Both are real `ropeteam serve` processes, watched over the same seconds. The rooms are copies of a real one.
"""

import argparse
import statistics
import time
from contextlib import ExitStack, closing

import psutil
import sqlalchemy as sa

import ropeteam
from benchmarks.long_room_kinds import KINDS, TOOLS
from benchmarks.timing import own_database
from ropeteam.room.access import shared_database
from ropeteam.store.schema import events, rooms
from tests.web.serving import InProcess, events_in

_SETTLING_SECONDS = 3


def add_waiting_rooms(count: int) -> str:
    with ropeteam.start(**KINDS["Actions"].opening) as first:
        assert first.status == "waiting"
    ids = [f"{number:010x}" for number in range(count - 1)]
    with shared_database().writing() as connection:
        for table, key in ((rooms, "id"), (events, "room")):
            rows = connection.execute(sa.select(table)).mappings().all()
            connection.execute(table.insert(), [{**row, key: id} for id in ids for row in rows])
    return ids[0]


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:2])


def home_page_seconds(served: InProcess) -> float:
    with served.client(served.token).stream("GET", "/live") as response:
        pages = events_in(response)
        next(pages)
        return statistics.median(
            served.api.get("/").raise_for_status().elapsed.total_seconds() for _ in range(15)
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--rooms", type=int, default=10_000)
    parser.add_argument("--seconds", type=float, default=30)
    options, servers = parser.parse_args(), {}
    with ExitStack() as stack:
        for count in (0, options.rooms):
            stack.enter_context(own_database(postgresql=options.postgresql))
            room, start = count and add_waiting_rooms(count), time.perf_counter()
            served = stack.enter_context(closing(InProcess("--tools", TOOLS, "--model", "ollama:unused")))
            served.api.get("/healthz").raise_for_status()
            servers[count] = served, psutil.Process(served.process.pid), time.perf_counter() - start
        time.sleep(_SETTLING_SECONDS)
        before = {count: cpu_seconds(process) for count, (_, process, _) in servers.items()}
        time.sleep(options.seconds)
        idle = {
            count: f"{process.num_threads()} | {cpu_seconds(process) - before[count]:.2f} "
            f"| {process.memory_info().rss / 1e6:.0f} MB"
            for count, (_, process, _) in servers.items()
        }
        print(
            f"| Waiting rooms | Threads | CPU seconds in {options.seconds:g} s | Memory | Start | Home page |"
        )
        print("|---|---|---|---|---|---|")
        for count, (served, _, start) in servers.items():
            print(f"| {count:,} | {idle[count]} | {start:.1f} s | {home_page_seconds(served) * 1e3:.0f} ms |")
        assert served.decide(room, "accept")["actions"][0]["status"] == "done", "A copy could not go on."


if __name__ == "__main__":
    main()
