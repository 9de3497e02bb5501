"""How quickly pages and streams answer, idle and while the local model generates. It takes about a minute.

python -m benchmarks.responsiveness [--model SPEC] [--seconds N]
"""

import argparse
import os
import statistics
import time
from collections import defaultdict

from benchmarks.common import scratch_home
from tests.web.serving import InProcess, events_in

LOOK_UP = {"id": "find", "text": "Find the card", "tool": "find_card", "arguments": {"last_digits": "4411"}}
FREEZE = {
    "id": "freeze",
    "text": "Freeze it",
    "tool": "freeze_card",
    "arguments": {"card_number": "{{find.card_number}}"},
}
# The first step leaves its value to the model, so that the model also writes the last one.
WRITING = [
    {"id": "find", "text": "Find the card ending in 4411", "tool": "find_card"},
    {"id": "tell", "text": "Explain at length what freezing a credit card does", "kind": "answer"},
]


class Writer:
    """Keeps one room's model at work."""

    def __init__(self, served: InProcess) -> None:
        self._served, self._room = served, None

    def is_generating(self) -> bool:
        api = self._served.api
        if self._room and api.get(f"/api/rooms/{self._room}").json()["status"] == "working":
            return True
        body = {
            "request": "Find my card ending in 4411",
            "plan": WRITING,
            "planning": "auto",
            "execution": "auto",
        }
        self._room = api.post("/api/rooms", json=body).json()["room"]
        return False

    def finish(self) -> None:
        while (view := self._served.view(self._room))["status"] == "working":
            pass
        if view["status"] != "done":
            raise SystemExit(f"The model's room is {view['status']}: {view['problem'] or view['answer']}")


def measure(served: InProcess, room: str, seconds: float, writer: Writer | None) -> dict[str, list[float]]:
    times, api = defaultdict(list), served.api
    with served.client(served.token).stream("GET", f"/rooms/{room}/live") as response:
        events = events_in(response)

        def reach_a_page(command: str) -> None:
            api.post(f"/api/rooms/{room}/{command}").raise_for_status()
            next(
                html
                for _, html in events
                if ('id="paused"' in html) == (command == "pause") and "<main" in html
            )

        probes = {
            "Home page": lambda: api.get("/").raise_for_status(),
            "Room page": lambda: api.get(f"/rooms/{room}").raise_for_status(),
            "A command, until it shows in a stream": lambda: reach_a_page("pause"),
        }
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for name, probe in probes.items():
                was_generating, start = writer and writer.is_generating(), time.perf_counter()
                probe()
                taken = time.perf_counter() - start
                if writer is None or (was_generating and writer.is_generating()):
                    times[name].append(taken * 1000)
            reach_a_page("resume")
            time.sleep(0.3)  # Under the server's rate limit.
    return times


def spread(times: list[float]) -> str:
    if len(times) < 2:
        return "too few samples"
    slow = statistics.quantiles(times, n=20, method="inclusive")[-1]
    return f"{statistics.median(times):.0f} / {slow:.0f} / {max(times):.0f} (n={len(times)})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    parser.add_argument("--seconds", type=float, default=20, help="for each of the two phases")
    options = parser.parse_args()
    with scratch_home():
        served = InProcess("--model", options.model, "--world", "cards")
        try:
            room, writer = (
                served.open(LOOK_UP, FREEZE, request="Freeze my card ending in 4411"),
                Writer(served),
            )
            served.decide(room, "accept")
            served.api.get("/")
            writer.is_generating()
            writer.finish()  # Loading the model is part of neither phase.
            idle = measure(served, room, options.seconds, None)
            busy = measure(served, room, options.seconds, writer)
        finally:
            served.close()
    print(f"Model {options.model}, {os.cpu_count()} cores. Milliseconds: median / 95th percentile / worst.\n")
    print("| | Idle | While the model generates |\n|---|---|---|")
    for name, times in idle.items():
        print(f"| {name} | {spread(times)} | {spread(busy[name])} |")


if __name__ == "__main__":
    main()
