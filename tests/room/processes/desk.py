"""A person's desk: runs `ropeteam` commands as processes, and sees what the bank really did."""

import json
import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from benchmarks.crashes.warm import PATIENCE_SECONDS, Child, server_entry
from ropeteam.room.access import shared_database
from ropeteam.store import logs
from tests.room.bank import step

BEFORE, AFTER, READING = "before the effect", "after the effect", "reading"
BALANCE = step("balance", "get_balance")
TIP = step("tip", "pay", {"to": "porter", "amount": "{{rent.receipt}}"})


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        assert time.monotonic() < deadline, "it never came to pass"
        time.sleep(0.005)


class Outcome(NamedTuple):
    code: int
    room: dict
    stderr: str

    @property
    def statuses(self):
        return [action["status"] for action in self.room["actions"]]

    @property
    def waits(self):
        return [(wait["id"], wait["kind"]) for wait in self.room["waiting"]]

    @property
    def reasons(self):
        return " ".join(self.room["waiting"][0]["reasons"])


class Running:
    def __init__(self, address, args, env):
        # Pipes, since a full disk would stop writes to files.
        pipes = [os.pipe(), os.pipe()]
        with Path(os.devnull).open() as nothing:
            self.child = Child(address, args, env, [nothing.fileno(), *(end for _, end in pipes)])
        readers = ThreadPoolExecutor(2)
        self._outputs = [readers.submit(_drained, *pipe) for pipe in pipes]
        readers.shutdown(wait=False)

    def finish(self):
        code = self.child.wait()
        stdout, stderr = (output.result() for output in self._outputs)
        assert "Traceback" not in stderr, stderr
        return Outcome(code, json.loads(stdout or "{}"), stderr)


def _drained(read_end, write_end):
    os.close(write_end)
    with os.fdopen(read_end, encoding="utf-8") as pipe:
        return pipe.read()


class Desk:
    def __init__(self, folder, commands, banks):
        self.folder, self.room = folder, None
        self._commands, self._banks = commands, banks
        self.mcp = folder / "mcp.json"
        self.set_server()

    def set_server(self, **options):
        entry = server_entry(self._banks, {"BANK_LEDGER": str(self.folder / "ledger")})
        entry |= {"trusted": True, "timeout": PATIENCE_SECONDS, "start_timeout": PATIENCE_SECONDS, **options}
        self.mcp.write_text(json.dumps({"mcpServers": {"bank": entry}}))

    def run_args(self, *steps, execution="review", policy=""):
        plan, rules = self.folder / "plan.json", self.folder / "policy.toml"
        plan.write_text(json.dumps({"request": "Pay the bills", "steps": steps}))
        rules.write_text(policy)
        files = ["--mcp", str(self.mcp), "--plan", str(plan), *(["--policy", str(rules)] if policy else [])]
        return ["run", *files, "--planning", "auto", "--execution", execution, "--hide", "findings"]

    def open(self, *steps, **options):
        outcome = self.begin(*self.run_args(*steps, **options)).finish()
        assert "room" in outcome.room, outcome.stderr
        self.room = outcome.room["room"]
        return outcome

    def begin(self, *args, **env):
        return Running(self._commands, [*args, "--json"], os.environ | env)

    def begin_deciding(self, *args, **env):
        return self.begin("decide", self.room, *args, **env)

    def decide(self, *args, **env):
        return self.begin_deciding(*args, **env).finish()

    def command(self, name, *args, **env):
        return self.begin(name, self.room, *args, **env).finish()

    def invite(self, name):
        return self.command("invite", name).room["token"]

    def set_gate(self, manner, point):
        (self.folder / f"{manner} {point}").touch()

    def lift_gates(self, manner="*"):
        for gate in self.folder.glob(f"{manner} *"):
            gate.unlink()

    def accept_and_hold(self, point, **env):
        """A live process whose call the bank is holding."""
        self.set_gate("hold", point)
        running = self.begin_deciding("w1", "accept", **env)
        wait_until(lambda: self.reached(point))
        return running

    def reached(self, point):
        return self._lines("passed").count(point)

    @property
    def paid(self):
        return [json.loads(line)["to"] for line in self._lines("ledger")]

    @property
    def log(self):
        return logs.read(shared_database(), self.room)

    def logged(self, event):
        return [record for record in self.log if record.type == event]

    def _lines(self, name):
        path = self.folder / name
        return path.read_text().split("\n")[:-1] if path.exists() else []
