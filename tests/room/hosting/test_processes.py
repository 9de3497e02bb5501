"""`ropeteam serve` and `ropeteam worker` as real processes, which are killed, frozen and stopped."""

import json
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from itertools import takewhile

import pytest

from tests.postgres import Cluster
from tests.room.bank import step
from tests.room.hosting.hosts import events_of, rows, status_of
from tests.web.serving import PATIENCE_SECONDS, InProcess, until

WORKER = [sys.executable, "-m", "ropeteam", "worker", "--json"]
TOOLS = """
import os, pathlib, time
import ropeteam

here = pathlib.Path(__file__).parent

@ropeteam.tool(effect="write", timeout={timeout})
def {name}(to: str) -> str:
    with (here / to).open("a") as ledger:
        print(os.getpid(), file=ledger)
    while not (here / f"{{to}}.answer").exists():
        time.sleep(0.02)
    return "Paid."
"""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def test_workers_take_over_from_the_killed_and_the_frozen(postgres_url, stack, tmp_path):
    def callers(to):
        return (tmp_path / to).read_text().split() if (tmp_path / to).exists() else []

    def caller_of(to, tool="pay"):
        """A new room, and the worker that is in the midst of its call."""
        body = {
            "request": "Pay",
            "plan": [step(to, tool, {"to": to})],
            "planning": "auto",
            "execution": "auto",
        }
        room = web.api.post("/api/rooms", json=body).json()["room"]
        return room, workers[int(until(lambda: callers(to))[0])]

    tools = tmp_path / "tools.py"
    tools.write_text(TOOLS.format(name="pay", timeout=600) + TOOLS.format(name="pay_fast", timeout=3))
    workers = {}
    for _ in range(3):
        worker = stack.enter_context(subprocess.Popen([*WORKER, "--concurrency=1"], stdout=subprocess.PIPE))
        stack.callback(worker.kill)
        workers[worker.pid] = worker
    web = stack.enter_context(closing(InProcess("--web-only", "--tools", tools)))
    for worker in workers.values():
        printed = json.loads(b"".join(takewhile(lambda line: line != b"}\n", worker.stdout)) + b"}")
        assert (printed["pid"], printed["concurrency"]) == (worker.pid, 1)

    orphan, killed = caller_of("gym")
    killed.kill()
    late, frozen = caller_of("rent", "pay_fast")
    frozen.send_signal(signal.SIGSTOP)
    until(lambda: status_of(orphan) == status_of(late) == "waiting" and not rows("TABLE procrastinate_jobs"))
    assert [web.view(room)["waiting"][0]["kind"] for room in (orphan, late)] == ["unknown"] * 2
    assert web.decide(orphan, "happened")["status"] == "done"
    (tmp_path / "rent.answer").touch()
    frozen.send_signal(signal.SIGCONT)
    until(lambda: status_of(late) == "done")
    assert web.view(late)["actions"][0]["result"] == "Paid."

    last, stopped = caller_of("water")
    stopped.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        stopped.wait(0.5)
    (tmp_path / "water.answer").touch()
    assert stopped.wait(PATIENCE_SECONDS) == 0
    assert "action_finished" in events_of(last)
    until(lambda: status_of(last) == "done")
    assert [len(callers(to)) for to in ("gym", "rent", "water")] == [1, 1, 1]


@pytest.mark.sqlite_only
def test_on_sqlite_a_worker_says_what_it_needs():
    ran = subprocess.run(WORKER, capture_output=True, text=True)
    assert ran.returncode == 2 and "needs PostgreSQL" in json.loads(ran.stdout)["error"]


@pytest.mark.sqlite_only
def test_a_worker_stops_though_its_database_hangs(postgres, stack, monkeypatch):
    cluster = stack.enter_context(Cluster())
    monkeypatch.setenv("ROPETEAM_DB", cluster.url())
    impatient = (
        "from ropeteam.cli.main import main; from ropeteam.room.hosting import worker\n"
        "worker.STUCK_SECONDS = 1; main()"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    worker = stack.enter_context(subprocess.Popen([sys.executable, "-c", impatient, "worker"], **pipes))
    stack.callback(worker.kill)
    assert "Working on" in worker.stdout.readline()
    until(lambda: cluster.execute("TABLE procrastinate_workers"))
    with cluster.frozen():
        worker.terminate()
        log = worker.communicate(timeout=PATIENCE_SECONDS)[1]
    assert (worker.returncode, "Gave up on a clean stop" in log) == (1, True)
