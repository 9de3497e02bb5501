"""Two web processes and two workers on one PostgreSQL server, and what befalls them."""

import asyncio
import json
import os
import random
import signal
import sys
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.faulting.ledger import open_calls
from tests.postgres import Cluster

FAULTS = (
    "worker killed",
    "worker frozen",
    "worker stopped with SIGTERM",
    "web process killed",
    "database restarted",
    "database crashed",
)
FROZEN_SECONDS = (14, 18)
DOWN_SECONDS = (1, 12)
AIMING_SECONDS = 10
"""A fault waits this long at most for a call to hit."""

_BANK = Path(__file__).with_name("bank.py")


class Fault(NamedTuple):
    what: str
    calls_hit: int


class Machines:
    def __init__(self, cluster: Cluster, folder: Path) -> None:
        self._cluster, self._folder = cluster, folder
        self.url, self.ledger = cluster.new_database(is_migrated=False), folder / "ledger"
        self.ledger.touch()
        self.processes: dict[str, asyncio.subprocess.Process] = {}
        self.addresses: dict[str, str] = {}
        self.token = ""
        self.killed_at: dict[int, float] = {}
        self.unclean_exits = 0

    async def start(self) -> None:
        """All at once, on a database with no tables."""
        await asyncio.gather(*map(self._launch, ("serve 1", "serve 2", "worker 1", "worker 2")))

    async def stop(self) -> None:
        await asyncio.gather(*map(self._terminate, self.processes))

    async def suffer(self, what: str, chance: random.Random) -> Fault:
        """It returns once all is running again."""
        name = f"{'serve' if what.startswith('web') else 'worker'} {chance.choice('12')}"
        process = self.processes[name]
        hit = [each.pid for each in self.processes.values()] if what.startswith("database") else [process.pid]
        latest = time.monotonic() + AIMING_SECONDS
        while not self._calls_in(hit) and time.monotonic() < latest:
            await asyncio.sleep(0.1)
        if what.endswith("killed"):
            process.kill()
            self.killed_at[process.pid] = time.time()
        elif what == "worker frozen":
            process.send_signal(signal.SIGSTOP)
        fault = Fault(what, self._calls_in(hit))
        if what.startswith("database"):
            await asyncio.to_thread(self._cluster.crash if what.endswith("crashed") else self._cluster.stop)
            await asyncio.sleep(chance.uniform(*DOWN_SECONDS))
            await asyncio.to_thread(self._cluster.start)
        elif what == "worker frozen":
            await asyncio.sleep(chance.uniform(*FROZEN_SECONDS))
            process.send_signal(signal.SIGCONT)
        else:
            await (process.wait() if what.endswith("killed") else self._terminate(name))
            await self._launch(name)
        return fault

    def _calls_in(self, pids: list[int]) -> int:
        return sum(call.pid in pids for call in open_calls(self.ledger))

    async def _launch(self, name: str) -> None:
        command = name.split()[0]
        options = ["--port", "0"] if command == "serve" else []
        with (self._folder / f"{name.replace(' ', '-')}.log").open("a") as log:
            self.processes[name] = process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "ropeteam", command, "--json", "--tools", str(_BANK), *options),
                env=os.environ
                | {"ROPETEAM_DB": self.url, "ROPETEAM_HOME": str(self._folder), "LEDGER": str(self.ledger)},
                stdout=asyncio.subprocess.PIPE,
                stderr=log,
            )
        printed = json.loads(await process.stdout.readuntil(b"\n}\n"))
        if "error" in printed:
            raise SystemExit(f"{name} didn't start: {printed['error']}")
        if command == "serve":
            self.addresses[name], self.token = printed["url"], self.token or printed["token"]

    async def _terminate(self, name: str) -> None:
        process = self.processes[name]
        if has_lived := process.returncode is None:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        self.unclean_exits += bool(await process.wait()) or not has_lived
