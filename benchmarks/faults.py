"""Pay bills in many rooms while processes and the database fail: `python -m benchmarks.faults [--seed N]`.

Two `ropeteam serve` and two `ropeteam worker` processes share a PostgreSQL server that waits for the disk.
Simulated people decide over HTTP. Each round deals every kind of fault once, in a random order. The seed
fixes the faults and the people, though not the timing. The exit code is 1 if any promise was broken.
"""

import argparse
import asyncio
import random
import shutil
import signal
import sys
import time
from collections import Counter
from pathlib import Path

import httpx2

from benchmarks.common import OUT
from benchmarks.faulting.machines import FAULTS, Fault, Machines
from benchmarks.faulting.people import Person
from benchmarks.faulting.verdict import judged
from tests.postgres import Cluster

BETWEEN_FAULTS_SECONDS = (6, 9)
QUIET_SECONDS = 15
PATIENCE_SECONDS = 90


async def deal_faults(machines: Machines, people: list[Person], rounds: int, seed: int) -> list[Fault]:
    chance, faults = random.Random(seed), []
    for _ in range(rounds):
        for what in chance.sample(FAULTS, len(FAULTS)):
            await asyncio.sleep(chance.uniform(*BETWEEN_FAULTS_SECONDS))
            active = sum(not person.is_through for person in people)
            faults.append(await machines.suffer(what, chance))
            print(f"{what}: {faults[-1].calls_hit} calls under way, {active} rooms active", file=sys.stderr)
    return faults


async def until_still(people: list[Person]) -> None:
    """Until all are through and nothing changes, or until nothing has changed for far too long."""
    seen, since = None, time.monotonic()
    while time.monotonic() - since < (
        QUIET_SECONDS if all(person.is_through for person in people) else PATIENCE_SECONDS
    ):
        if (shown := [id(person.shown) for person in people]) != seen:
            seen, since = shown, time.monotonic()
        await asyncio.sleep(1)


async def run(cluster: Cluster, folder: Path, options: argparse.Namespace) -> bool:
    machines, calm = Machines(cluster, folder), asyncio.Event()
    try:
        await machines.start()
        async with httpx2.AsyncClient(
            headers={"Authorization": f"Bearer {machines.token}"},
            limits=httpx2.Limits(max_connections=None, max_keepalive_connections=0),
            timeout=60,
            trust_env=False,
        ) as client:
            people = [Person(number, options.seed, machines, client, calm) for number in range(options.rooms)]
            for person in people:
                await person.open_room()
            async with asyncio.TaskGroup() as group:
                living = [
                    group.create_task(work)
                    for person in people
                    for work in (person.keep_watching(), person.keep_deciding())
                ]
                faults = await deal_faults(machines, people, options.rounds, options.seed)
                calm.set()
                await until_still(people)
                for task in living:
                    task.cancel()
        facts, breaches = judged(people, machines)
        [(breaches["jobs left"],)] = cluster.execute("SELECT count(*) FROM procrastinate_jobs", machines.url)
    finally:
        await machines.stop()
    breaches["processes that ended by themselves, or not with 0"] = machines.unclean_exits
    report(faults, facts, breaches)
    return not any(breaches.values())


def report(faults: list[Fault], facts: Counter, breaches: Counter) -> None:
    print(f"{'':52}{'faults':>8}{'mid-call':>10}{'calls hit':>11}")
    for what in FAULTS:
        hits = [fault.calls_hit for fault in faults if fault.what == what]
        print(f"{what:52}{len(hits):>8}{sum(map(bool, hits)):>10}{sum(hits):>11}")
    for counts in (facts, breaches):
        print("", *(f"{label:52}{count:>8}" for label, count in counts.items()), sep="\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rooms", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=2)
    options = parser.parse_args()
    folder = OUT / f"faults-{options.seed}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server is removed.
    with Cluster(is_durable=True) as cluster:
        has_held = asyncio.run(run(cluster, folder, options))
    print(f"\nThe ledger and the processes' logs are in {folder}.")
    sys.exit(0 if has_held else 1)


if __name__ == "__main__":
    main()
