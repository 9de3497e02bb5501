"""Hosts that share a PostgreSQL database."""

import asyncio
import json

import pytest

from ropeteam import AsyncRoom, ModelError, ScriptedModel
from ropeteam.models.fair_queue import QueuedModel
from ropeteam.room.access import shared_database
from ropeteam.room.hosting import activity, shared_host
from ropeteam.room.hosting.activity import Activity
from ropeteam.room.hosting.shared_host import SharedHost
from ropeteam.store import counts, notices
from ropeteam.store import jobs as queue
from ropeteam.store.jobs import Jobs
from tests.room.bank import step
from tests.room.hosting.hosts import events_of, jobs_ever, rows, settled, status_of, until
from tests.study.small_study import DESIGN, written
from tests.web.serving import StallingModel
from tests.web.study_serving import ServedStudy

pytestmark = pytest.mark.usefixtures("postgres_url")

PLANNED = {"steps": [{"id": "gym", "text": "Pay the gym", "tool": "pay"}]}


@pytest.fixture
def running_study(postgres_url, tmp_path):
    served = ServedStudy(written(tmp_path / "study", DESIGN))
    yield
    served.close()


async def test_a_worker_does_what_a_web_process_queues_and_leaves_nothing_behind(host, counter):
    web = await host(concurrency=0)
    room = await web.open(counter.room("gym", execution="review"))
    await until(lambda: counts.jobs_waiting(shared_database()))
    assert rows("SELECT args, lock FROM procrastinate_jobs") == [({"room": room.id}, room.id)]
    assert web.activity(room.id) == Activity("Waiting for the teammate")
    await host()
    assert (await settled(web, room.id)).status == "waiting"
    await room.decide("accept")
    web.wake(room.id)
    assert ((await settled(web, room.id)).status, counter.paid) == ("done", ["gym"])
    await until(lambda: not rows("SELECT 1 FROM procrastinate_jobs"))
    assert (rows("SELECT wake_at FROM rooms"), web.activity(room.id)) == ([(None,)], None)


async def test_an_event_whose_writer_never_queued_a_job_is_followed_up(host, counter, hurried):
    await host()
    room = await counter.room("gym", execution="review")
    await until(lambda: status_of(room.id) == "waiting")
    await room.refresh()
    await room.decide("accept")
    await until(lambda: status_of(room.id) == "done")
    assert counter.paid == ["gym"]


async def test_a_ballot_closes_at_its_deadline(host, counter, hurried):
    await host(plain=True)
    room = await counter.room(purpose="group")
    await room.ballots.open("statement", text="Lunch is at noon.", seconds=1)
    await until(lambda: "ballot_closed" in events_of(room.id))


async def test_a_program_that_is_advancing_its_room_keeps_it_and_costs_no_job(host, counter, monkeypatch):
    monkeypatch.setattr("ropeteam.room.teammate.runner.UNATTENDED_SECONDS", 0.2)
    await host()
    model = StallingModel(plan=PLANNED)
    room = await counter.room(model=model, planning="review")
    advancing = asyncio.create_task(room.advance())
    await until(model.stalled.is_set)
    first = rows("SELECT wake_at FROM rooms")
    await until(lambda: rows("SELECT wake_at FROM rooms") > first)
    model.may_finish.set()
    await advancing
    assert (status_of(room.id), rows("SELECT wake_at FROM rooms"), jobs_ever()) == ("waiting", [(None,)], 0)


async def test_a_plain_worker_leaves_what_it_cant_carry_on(host, counter, hurried, tmp_path, monkeypatch):
    tools = tmp_path / "tools.py"
    tools.write_text("import ropeteam\n@ropeteam.tool(effect='read')\ndef look() -> str:\n    return 'Fine'")
    options = {"plan": [step("look", "look")], "planning": "auto", "execution": "auto"}
    theirs = [
        await counter.room("gym", model="local"),
        await AsyncRoom.create("Freeze my card", world="cards", model=ScriptedModel()),
        await AsyncRoom.create("Look", tools=[tools], model="local", **options),
    ]
    logged = [events_of(room.id) for room in theirs]
    anyones = await AsyncRoom.create(
        "Look", tools=[tools.rename(tmp_path / "moved.py")], model="local", **options
    )
    looked_at, queued, look_at, add = set(), [], SharedHost._look_at, Jobs.add

    async def looking_at(sweep, room):
        not_before = await look_at(sweep, room)
        looked_at.add(room)
        return not_before

    monkeypatch.setattr(SharedHost, "_look_at", looking_at)
    monkeypatch.setattr(Jobs, "add", lambda jobs, *job: queued.append(job) or add(jobs, *job))
    await host(plain=True)
    await until(lambda: status_of(anyones.id) == "done")
    await until(lambda: len(looked_at) == 4)
    assert [events_of(room.id) for room in theirs] == logged
    assert {room for room, _ in queued} == {anyones.id}
    await host()
    await until(lambda: status_of(theirs[0].id) == "done")


async def test_a_room_paused_by_a_fault_goes_on_only_after_a_command(host, counter, hurried):
    worker = await host(ScriptedModel(plan=[ModelError("The model is down."), PLANNED]))
    room = await worker.open(counter.room(model=worker.offer.model(None), planning="review"))
    assert (await settled(worker, room.id)).status == "paused"
    await room.invite("Ana")
    await until(lambda: rows("SELECT wake_at FROM rooms") == [(None,)])
    assert "resumed" not in events_of(room.id)
    worker.wake(room.id)
    assert (await settled(worker, room.id)).status == "waiting"


async def test_a_long_room_gives_up_its_place(host, counter, monkeypatch):
    monkeypatch.setattr(shared_host, "SLICE_SECONDS", 0.3)
    worker = await host(concurrency=1)
    counter.may_answer.clear()
    long = await worker.open(counter.room("first", "second"))
    await until(lambda: counter.paid)
    await worker.open(counter.room("short"))
    await until(lambda: counts.jobs_waiting(shared_database()))
    await asyncio.sleep(shared_host.SLICE_SECONDS)
    counter.may_answer.set()
    assert (await settled(worker, long.id)).status == "done"
    assert counter.paid == ["first", "short", "second"]


async def test_rooms_in_the_models_queue_see_their_place_and_hold_up_no_payment(host, counter):
    model = StallingModel(plan=lambda prompt: PLANNED)
    web = await host(concurrency=0)
    await host(QueuedModel(model, "sharing", 1), concurrency=2)
    planning = [await web.open(counter.room(planning="review")) for _ in range(5)]
    await until(lambda: "4 rooms ahead" in str([web.activity(room.id) for room in planning]))
    paying = await web.open(counter.room("gym"))
    assert ((await settled(web, paying.id)).status, counter.paid) == ("done", ["gym"])
    model.may_finish.set()
    assert [(await settled(web, room.id)).status for room in planning] == ["waiting"] * 5


async def test_a_worker_holds_only_so_many_rooms_that_wait_for_the_model(host, counter, monkeypatch):
    monkeypatch.setattr(queue, "JOBS_FOR_EACH_PLACE", 2)
    model = StallingModel(plan=lambda prompt: PLANNED)
    web = await host(concurrency=0)
    await host(QueuedModel(model, "holding", 1), concurrency=2)
    rooms = [await web.open(counter.room(planning="review")) for _ in range(6)]
    await until(lambda: "3 rooms ahead" in str([web.activity(room.id) for room in rooms]))
    await until(lambda: counts.jobs_waiting(shared_database()) == 2)
    model.may_finish.set()
    assert [(await settled(web, room.id)).status for room in rooms] == ["waiting"] * 6


async def test_pages_see_the_steps_that_another_process_writes(host, counter):
    beats, model = [], StallingModel(plan={"steps": [*PLANNED["steps"], step("rent", "pay")]})
    web = await host(concurrency=0, on_activity=beats.append)
    await host(model)
    room = await web.open(counter.room(planning="review"))
    await until(lambda: web.activity(room.id).steps[:1] == ("Pay the gym",))
    assert room.id in beats
    model.may_finish.set()
    assert (await settled(web, room.id)).status == "waiting"
    assert web.activity(room.id) is None


async def test_an_activity_ends_when_its_worker_falls_silent(host, counter, monkeypatch):
    monkeypatch.setattr(activity, "REPEAT_SECONDS", 0.05)
    web = await host(concurrency=0)
    room = await web.open(counter.room("gym"))

    def is_shown():
        notices.announce(shared_database(), room.id, activity.as_notice(Activity("Calling pay")))
        return web.activity(room.id).doing == "Calling pay"

    await until(is_shown)
    monkeypatch.setattr(activity, "FORGET_SECONDS", 0.1)
    await until(lambda: web.activity(room.id).doing == "Waiting for the teammate")


@pytest.mark.parametrize("steps", [(), ("é" * 5_000,) * 3, ("\x00" * 30,) * 500])
def test_any_activity_fits_in_a_notice(steps):
    notice = activity.as_notice(Activity("Writing", steps, "\ud800𝄞" * 9_000 + "The end."))
    assert len(notice.encode()) < notices.MOST_TEXT_BYTES and "\x00" not in notice
    assert json.loads(notice)[2].endswith("The end.")


async def test_a_studys_server_takes_no_job_of_another_room(host, running_study, tmp_path):
    web, options = await host(concurrency=0, plain=True), {"model": "ollama:none", "planning": "review"}
    (tmp_path / "tools.py").write_text("import ropeteam\n@ropeteam.tool(effect='read')\ndef look(): ...")
    real = await web.open(
        AsyncRoom.create(
            "Look", tools=[tmp_path / "tools.py"], plan=[{"tool": "look"}], **options, hide=["findings"]
        )
    )
    await until(jobs_ever)
    simulated = await web.open(
        AsyncRoom.create(
            "Look",
            world="alarms",
            plan=[{"text": "Which day?", "kind": "question"}],
            **options,
            hide=["findings"],
        )
    )
    await until(lambda: counts.live_workers(shared_database()) and jobs_ever() == 2)
    await asyncio.sleep(0.3)  # A worker hears of a job at once.
    assert (counts.jobs_waiting(shared_database()), status_of(real.id), status_of(simulated.id)) == (
        2,
        "working",
        "working",
    )
    await host(plain=True)
    await until(lambda: status_of(real.id) == status_of(simulated.id) == "waiting")
