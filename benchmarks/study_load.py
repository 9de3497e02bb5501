"""A launch: hundreds of simulated participants go through a template at once. It takes twelve minutes.

python -m benchmarks.study_load [--template NAME] [--participants N] [--pace SECONDS] [--stop-after SECONDS]
"""

import argparse
import asyncio
import os
import random
import re
import resource
import statistics
import time
from collections import Counter

from benchmarks.common import scratch_home
from benchmarks.participants.browser import Browser, Refused, Tally
from benchmarks.participants.person import Person
from benchmarks.participants.served import Served, serving, stored_screens
from ropeteam.study.design import conditions_of
from ropeteam.study.design_file import new_study
from ropeteam.study.itinerary import itinerary
from ropeteam.study.records import records_of

WITHDRAW, DROP_OUT = 0.02, 0.04
KINDS = {
    "page": "Pages",
    "command": "Commands",
    "stream": "Streams, until they are current",
    "file": "Scripts, styles and pictures",
}


async def take_part(person: Person, tally: Tally, after: float, screens: int) -> None:
    chance = random.Random(f"fate/{person.id}")
    fate, leaves_at = chance.random(), chance.randint(1, screens - 1)
    await asyncio.sleep(after)
    try:
        await person.arrive()
        await person.walk(until=leaves_at if fate < WITHDRAW + DROP_OUT else float("inf"))
        if fate < WITHDRAW and person.position is not None:
            await person.withdraw()
    except (Refused, OSError, EOFError, TimeoutError) as error:
        tally.errors[repr(error)] += 1
    finally:
        person.browser.close()


async def launch(served: Served, options: argparse.Namespace, tally: Tally) -> tuple[list[Person], int]:
    """The people, and the server's peak memory."""
    design, watching = served.study.design, Tally()
    screens = len(itinerary(design, next(iter(conditions_of(design))), 0))
    researcher = Browser(served.url, watching)
    await researcher.open(served.sign_in)
    chance, right = random.Random(0), served.right
    people = [
        Person(Browser(served.url, tally), tally, right, f"simulated{number}", options.pace)
        for number in range(options.participants)
    ]
    going = [
        asyncio.create_task(take_part(each, tally, chance.uniform(0, options.arrive_within), screens))
        for each in people
    ]
    memory, stop = 0, time.monotonic() + options.stop_after
    while (await asyncio.wait(going, timeout=1))[1] and time.monotonic() < stop:
        memory = max(memory, served.process.memory_info().rss)
    for task in going:
        task.cancel()
    for outcome in await asyncio.gather(*going, return_exceptions=True):
        if isinstance(outcome, Exception):
            raise outcome
    researcher.close()
    tally.errors += watching.errors
    return people, memory


def row(name: str, seconds: list[float]) -> str:
    cuts = statistics.quantiles(seconds, n=100, method="inclusive")
    figures = " | ".join(f"{each * 1000:,.0f}" for each in (cuts[49], cuts[94], cuts[98], max(seconds)))
    return f"| {name} | {len(seconds):,} | {figures} |"


def report(served: Served, people: list[Person], tally: Tally) -> None:
    print("| Milliseconds | Count | Median | 95% | 99% | Worst |\n|---|---|---|---|---|---|")
    print(row("All requests", [each for kind in KINDS for each in tally.seconds[kind]]))
    for kind, name in (KINDS | {"shown": "From a command until the page shows it"}).items():
        if len(tally.seconds[kind]) > 1:
            print(row(name, tally.seconds[kind]))
    print(f"\nErrors: {tally.errors.total()}. Most streams open at once: {tally.most_streams}.")
    for error, count in tally.errors.most_common(10):
        print(f"  {count} × {error}")
    everyone = [each.participant for each in records_of(served.study, time.time())]
    placed = Counter(condition for condition, _ in {(p.condition, p.group_id or p.id) for p in everyone})
    print("Screens stored as they were answered: {:,} of {:,}.".format(*stored_screens(served.study, people)))
    print(f"Statuses: {dict(Counter(each.status for each in everyone))}")
    print(f"In each condition, without those who withdrew: { {k: n for k, n in placed.items() if k} }")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--template", default="reliance", choices=["reliance", "plan-then-execute", "group"])
    parser.add_argument("--participants", type=int, default=520)
    parser.add_argument("--arrive-within", type=float, default=60, metavar="SECONDS")
    parser.add_argument("--pace", type=float, default=20, metavar="SECONDS", help="mean time for an answer")
    parser.add_argument("--stop-after", type=float, default=float("inf"), metavar="SECONDS")
    options = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    with scratch_home() as home:
        new_study(folder := home / "study", options.template)
        design = folder / "study.yaml"  # Nobody changes a plan, so the prepared ones need no model.
        design.write_text(
            re.sub(r"(?m)^live_calls: \d+", "live_calls: 0", design.read_text("utf-8")), "utf-8"
        )
        with serving(folder) as served:
            tally, began = Tally(), time.monotonic()
            people, memory = asyncio.run(launch(served, options, tally))
            seconds, used = time.monotonic() - began, sum(served.process.cpu_times()[:2])
        print(f"{options.template}: {len(people)} simulated participants for {seconds:.0f} s.")
        print(f"The server took {used:.0f} s of CPU and at most {memory / 1e6:.0f} MB.")
        print(f"The client took {time.process_time():.0f} s of CPU, of the same {os.cpu_count()} cores.\n")
        report(served, people, tally)


if __name__ == "__main__":
    main()
