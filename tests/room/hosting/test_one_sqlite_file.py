"""A host and another process on one SQLite database, of which only one calls the model for a move."""

import subprocess
import sys
import time

import pytest

from tests.room.hosting.hosts import status_of
from tests.web.serving import PATIENCE_SECONDS, InThread, StallingModel, until

pytestmark = pytest.mark.sqlite_only

PLANNED = {"steps": [{"kind": "question", "text": "Which alarms?"}]}
"""It has no values to fill in, so showing it takes one call of the model."""
PROGRAM = f"""
import asyncio, sys
from ropeteam import AsyncRoom, ScriptedModel

class Model(ScriptedModel):
    async def generate(self, prompt, on_text=None):
        print("asked", flush=True)
        await asyncio.to_thread(sys.stdin.read)
        return await super().generate(prompt)

async def main():
    model = Model(plan={PLANNED!r})
    if sys.argv[1:]:
        room = await AsyncRoom.open(sys.argv[1], model=model)
    else:
        options = dict(world="alarms", model=model, planning="review", hide=["findings"])
        room = await AsyncRoom.create("Show my alarms", **options)
    print(room.id, flush=True)
    await room.advance()
    print(room.status)

asyncio.run(main())
"""
TIME_TO_BUTT_IN = 0.5


@pytest.fixture
def model():
    return StallingModel(plan=lambda prompt: PLANNED)


@pytest.fixture
def serve(model):
    servers = []
    yield lambda: servers.append(InThread(model)) or servers[-1]
    for each in servers:
        each.close()


@pytest.fixture
def run():
    """Starts a program that advances a room. It says when its model is asked, which answers at EOF."""
    programs = []

    def started(*room):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        programs.append(subprocess.Popen([sys.executable, "-c", PROGRAM, *room], **pipes))
        return programs[-1], programs[-1].stdout.readline().strip()

    yield started
    for each in programs:
        with each:
            each.kill()


@pytest.mark.parametrize(("is_killed", "calls_by_the_server"), [(False, 0), (True, 1)])
def test_a_server_leaves_a_room_to_its_program_while_that_lives(
    serve, run, model, is_killed, calls_by_the_server
):
    model.may_finish.set()
    program, room = run()
    assert program.stdout.readline() == "asked\n"
    served = serve()
    time.sleep(TIME_TO_BUTT_IN)
    assert model.prompts == []
    if is_killed:
        program.kill()
    else:
        assert program.communicate(timeout=PATIENCE_SECONDS)[0] == "waiting\n"
    assert served.view(room)["status"] == "waiting"
    assert len(model.prompts) == calls_by_the_server


@pytest.mark.parametrize(("is_stopped", "said"), [(False, "waiting\n"), (True, "asked\nwaiting\n")])
def test_a_program_waits_for_a_server_that_is_at_work(serve, run, model, is_stopped, said):
    served = serve()
    body = {"request": "Show my alarms", "toolset": "alarms", "planning": "review"}
    room = served.api.post("/api/rooms", json=body).json()["room"]
    until(model.stalled.is_set)
    program, _ = run(room)
    time.sleep(TIME_TO_BUTT_IN)
    if is_stopped:
        served.close()
    else:
        model.may_finish.set()
    assert program.communicate(timeout=PATIENCE_SECONDS)[0] == said
    assert len(model.prompts) == 1


def test_a_room_that_is_busy_elsewhere_holds_up_no_other_and_no_stop(serve, run, model):
    model.may_finish.set()
    program, room = run()
    assert program.stdout.readline() == "asked\n"
    served = serve()
    assert status_of(served.open(request="Show my alarms", planning="review")) == "waiting"
    assert served.send(f"rooms/{room}/stop")["status"] == "stopped"
    assert len(model.prompts) == 1
