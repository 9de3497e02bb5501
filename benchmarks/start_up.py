"""How long commands take from the shell, in a short room and a long one. It takes about a minute.

python -m benchmarks.start_up [--postgresql] [--runs N]

Bytecode is cached, as it is after an install. `--postgresql` starts a server of its own.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from time import perf_counter

from benchmarks.long_room_kinds import KINDS
from benchmarks.long_rooms import Grown
from benchmarks.timing import own_database


def commands_for(short: Grown, long: Grown) -> dict[str, list[str]]:
    commands = {
        "python -c pass": ["-c", "pass"],
        "import ropeteam": ["-c", "import ropeteam"],
        "ropeteam --help": ["-m", "ropeteam", "--help"],
        "ropeteam rooms": ["-m", "ropeteam", "rooms"],
    }
    for size, room in (("100", short), ("10,000", long)):
        wait = room.next_turn()[0].body["id"]
        commands[f"ropeteam show, {size} events"] = ["-m", "ropeteam", "show", room.id]
        commands[f"ropeteam decide, {size} events"] = ["-m", "ropeteam", "decide", room.id, wait, "accept"]
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--runs", type=int, default=5)
    options, times = parser.parse_args(), defaultdict(list)
    with own_database(postgresql=options.postgresql), tempfile.TemporaryDirectory() as bytecode:
        rooms = Grown(KINDS["Actions"], 100), Grown(KINDS["Actions"], 10_000)
        cached = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(options.runs + 1):
            for name, command in commands_for(*rooms).items():
                start = perf_counter()
                ended = subprocess.run([sys.executable, *command], capture_output=True, env=cached)
                times[name].append(perf_counter() - start)
                assert ended.returncode == (3 if "events" in name else 0), ended.stderr
    print("| Command | Median seconds | Slowest |\n|---|---|---|")
    for name, (_, *seconds) in times.items():
        print(f"| {name} | {statistics.median(seconds):.2f} | {max(seconds):.2f} |")


if __name__ == "__main__":
    main()
