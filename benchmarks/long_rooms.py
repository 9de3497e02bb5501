"""What a command costs in a room of 10,000 events, against one of 100. It takes about three minutes.

python -m benchmarks.long_rooms [--only KIND] [--rounds N] [--events N] [--cpu]

Every time includes the teammate's work that follows the command. Short and long rooms take turns.
"""

import argparse
import statistics
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from time import perf_counter, process_time

import ropeteam
from benchmarks.long_room_kinds import KINDS, MODEL, TOOLS, Kind, Order
from benchmarks.timing import own_database
from ropeteam.room.access import shared_database
from ropeteam.store import rooms
from tests.web.serving import InThread

SHORT = 100
COLD_EVERY = 4


class Grown:
    """A room of one kind, with each member's handle and token."""

    def __init__(self, kind: Kind, events: int) -> None:
        self._kind, self._turns = kind, 0
        owner = ropeteam.start(**kind.opening)
        self.id, self.tokens = owner.id, {"owner": None} | {name: owner.invite(name) for name in kind.guests}
        self.handles = {name: self.opened(name) for name in self.tokens}
        while (missing := events - self.events) > 0:
            for _ in range(missing // 100 + 1):
                for order in self.next_turn():
                    order.call(self.handles[order.member])
        assert owner.advance().status == "waiting", owner.problem

    @property
    def events(self) -> int:
        return rooms.listed(shared_database(), among=[self.id])[0].last_seq

    def opened(self, member: str) -> ropeteam.Room:
        return ropeteam.show(self.id, token=self.tokens[member], model=self._kind.opening.get("model"))

    def next_turn(self) -> list[Order]:
        self._turns += 1
        return self._kind.turn(self._turns - 1)


def in_memory(room: Grown, order: Order) -> Callable[[], object]:
    return partial(order.call, room.handles[order.member].advance())


def from_disk(room: Grown, order: Order) -> Callable[[], object]:
    return lambda: order.call(room.opened(order.member))


def over_http(served: InThread, query: dict, room: Grown, order: Order) -> Callable[[], object]:
    headers = {"Authorization": f"Bearer {room.tokens[order.member] or served.token}"}
    url, given = f"/api/rooms/{room.id}", {"headers": headers, "params": {"wait": 60, **query}}
    served.api.get(url, **given).raise_for_status()  # The server reads what the library has added.
    return lambda: served.api.post(f"{url}/{order.path}", json=order.body, **given).raise_for_status()


def measure(
    kind: Kind, ways: dict[str, Callable], events: int, rounds: int, clock: Callable
) -> dict[str, str]:
    short, long, times = Grown(kind, SHORT), Grown(kind, events), defaultdict(list)
    for round in range(rounds):
        for name, way in ways.items():
            is_cold = way is from_disk
            short = short if short.events < 1.5 * SHORT else Grown(kind, SHORT)
            for room in () if is_cold and round % COLD_EVERY else (short, long):
                orders, before = room.next_turn(), room.events
                for order in orders:
                    command, start = way(room, order), clock()
                    command()
                    times[name, room is long].append(clock() - start)
                assert room.events > before
    medians = {key: statistics.median(each) * 1e3 for key, each in times.items()}
    pairs = {name: (medians[name, False], medians[name, True]) for name in ways}
    return {name: f"{a:.1f} → {b:.1f} ({b / a:.1f}×)" for name, (a, b) in pairs.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=KINDS, action="append")
    parser.add_argument("--rounds", type=int, default=12)
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--cpu", action="store_true", help="count CPU time, for a busy machine")
    options = parser.parse_args()
    clock = process_time if options.cpu else perf_counter
    with own_database():
        served = InThread(MODEL, tools=[TOOLS])
        ways = {
            "Library": in_memory,
            "HTTP, `latest=20`": partial(over_http, served, {"latest": 20}),
            "HTTP, whole room": partial(over_http, served, {}),
            "Not in memory": from_disk,
        }
        print(f"Median {'CPU ' * options.cpu}milliseconds, at {SHORT} → {options.events:,} events.\n")
        print(f"| Long in | {' | '.join(ways)} |\n|{'---|' * (len(ways) + 1)}")
        try:
            for name in options.only or KINDS:
                cells = measure(KINDS[name], ways, options.events, options.rounds, clock)
                print(f"| {name} | {' | '.join(cells.values())} |", flush=True)
        finally:
            served.close()


if __name__ == "__main__":
    main()
