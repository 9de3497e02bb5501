"""A process is killed, interrupted or left without an answer around a call, and nothing is sent twice."""

import signal
import subprocess
import sys

import pytest

import ropeteam
from benchmarks.crashes.warm import KILLED, PATIENCE_SECONDS
from tests.room.bank import GYM, RENT, kinds, statuses
from tests.room.processes.desk import AFTER, BALANCE, BEFORE, READING, TIP, wait_until

UNKNOWN = [("w2", "unknown")]


@pytest.mark.parametrize(
    ("point", "paid_at_the_kill", "status", "waits", "paid"),
    [
        ("before decided", 0, "proposed", [("w1", "action")], 0),
        ("after decided", 0, "done", [], 1),
        ("before action_started", 0, "done", [], 1),
        ("after action_started", 0, "unknown", UNKNOWN, 0),
        ("before action_finished", 1, "unknown", UNKNOWN, 1),
        ("after action_finished", 1, "done", [], 1),
        ("after room_ended", 1, "done", [], 1),
    ],
)
def test_a_kill_at_each_append_around_a_call(desk, point, paid_at_the_kill, status, waits, paid):
    desk.open(RENT)
    assert desk.decide("w1", "accept", MISHAP=f"kill {point}").code == KILLED
    assert len(desk.paid) == paid_at_the_kill
    resumed = desk.command("resume")
    assert (resumed.statuses, resumed.waits, resumed.code) == ([status], waits, 3 if waits else 0)
    assert desk.reached(BEFORE) == paid
    # The person saw no reply, so they send their decision again.
    desk.decide("w1", "accept")
    assert desk.reached(BEFORE) == len(desk.paid) == (0 if point == "after action_started" else 1)


@pytest.mark.parametrize(
    ("point", "server_dies", "paid"), [(BEFORE, True, 0), (BEFORE, False, 1), (AFTER, False, 1)]
)
def test_a_kill_during_a_call_leaves_it_unknown(desk, point, server_dies, paid):
    desk.open(RENT)
    running = desk.accept_and_hold(point)
    running.child.send_signal(signal.SIGKILL)
    assert running.finish().code == KILLED
    assert desk.begin("rooms").finish().room["rooms"][0]["status"] == "waiting"
    if server_dies:
        desk.set_gate("die", point)
    desk.lift_gates("hold")
    wait_until(lambda: len(desk.paid) == paid)
    resumed = desk.command("resume", "--execution", "auto")
    assert (resumed.code, resumed.statuses, resumed.waits) == (3, ["unknown"], UNKNOWN)
    assert (desk.reached(BEFORE), len(desk.paid)) == (1, paid)


@pytest.mark.parametrize(("point", "paid"), [(BEFORE, []), (AFTER, ["landlord"])])
def test_a_server_that_dies_in_a_call_leaves_it_unknown_even_in_auto(desk, point, paid):
    desk.set_gate("die", point)
    opened = desk.open(RENT, GYM, execution="auto")
    assert (opened.code, opened.statuses) == (3, ["unknown"])
    assert "it exited" in opened.reasons
    desk.lift_gates()
    assert desk.command("resume").waits == [("w1", "unknown")]
    assert (desk.reached(BEFORE), desk.paid) == (1, paid)


def test_a_call_that_times_out_is_unknown_though_it_took_effect(desk):
    desk.set_server(timeout=0.5)
    desk.open(RENT)
    # However slow the machine, the process stays until the bank has paid.
    running = desk.accept_and_hold(AFTER, MISHAP="meet before action_unknown")
    (desk.folder / "test.arrived").touch()
    timed_out = running.finish()
    assert (timed_out.code, timed_out.waits) == (3, UNKNOWN)
    assert "no result within 0.5 s" in timed_out.reasons
    assert (desk.decide("w2", "happened").code, desk.paid) == (0, ["landlord"])


def test_a_late_result_is_logged_and_withdraws_the_question(desk):
    desk.set_server(timeout=0.5)
    desk.open(RENT, TIP)
    desk.set_gate("hold", BEFORE)
    with ropeteam.resume(desk.room) as room:
        room.decide("accept")
        assert (statuses(room), kinds(room), desk.paid) == (["unknown"], ["unknown"], [])
        desk.lift_gates()
        wait_until(lambda: desk.logged("action_finished"))
    assert desk.decide("w2", "retry").code == 2
    resumed = desk.command("resume")
    assert (resumed.statuses, desk.paid) == (["done", "proposed"], ["landlord"])
    assert resumed.room["actions"][1]["arguments"]["amount"] == 1


def test_happened_takes_the_result_that_a_later_step_needs(desk):
    desk.open(RENT, TIP)
    desk.decide("w1", "accept", MISHAP="kill before action_finished")
    bare = desk.decide("w2", "happened")
    assert bare.code == 2
    assert "Step 'tip' needs its result" in bare.stderr
    settled = desk.decide("w2", "happened", "--text", '{"receipt": 7}')
    assert settled.room["actions"][1]["arguments"]["amount"] == 7
    assert (desk.decide("w3", "accept").code, desk.paid) == (0, ["landlord", "porter"])


def test_retry_warns_and_is_one_new_approval(desk):
    desk.open(GYM)
    desk.decide("w1", "accept", MISHAP="kill after action_started")
    assert "double effect" in desk.command("show").reasons
    retried = desk.decide("w2", "retry")
    assert (retried.code, retried.statuses) == (0, ["unknown", "done"])
    assert "double effect" in retried.stderr
    for name in ("w2", "a1"):
        assert "already logged" in desk.decide(name, "retry").stderr
    assert desk.paid == ["gym"]


def test_a_retry_that_is_lost_too_needs_another_decision(desk):
    desk.open(GYM)
    desk.decide("w1", "accept", MISHAP="kill after action_started")
    desk.decide("w2", "retry", MISHAP="kill before action_finished")
    again = desk.decide("w2", "retry")
    assert (again.statuses, again.waits, desk.paid) == (["unknown"] * 2, [("w3", "unknown")], ["gym"])


def test_an_unknown_read_is_repeated_without_asking(desk):
    desk.open(BALANCE)
    desk.decide("w1", "accept", MISHAP="kill before action_finished")
    resumed = desk.command("resume")
    assert (resumed.code, resumed.statuses, desk.reached(READING)) == (0, ["unknown", "done"], 2)


def test_a_read_that_always_kills_its_server_is_not_repeated_for_ever(desk):
    desk.set_gate("die", READING)
    opened = desk.open(BALANCE, execution="auto")
    assert (opened.waits, desk.reached(READING)) == ([("w1", "unknown")], 2)


def test_ctrl_c_during_a_call_says_that_it_is_unknown(desk):
    desk.open(RENT)
    desk.set_gate("hold", AFTER)
    # Started cold, so that the interpreter's own exit is tested too.
    command = [sys.executable, "-m", "ropeteam", "decide", desk.room, "w1", "accept"]
    with subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # Background jobs ignore it.
    ) as process:
        wait_until(lambda: desk.reached(AFTER))
        process.send_signal(signal.SIGINT)
        output = process.communicate(timeout=PATIENCE_SECONDS)[0]
    assert (process.returncode, "Traceback" in output) == (130, False)
    assert f"ropeteam decide {desk.room} w2 happened" in output
    assert (desk.command("resume").waits, desk.paid) == (UNKNOWN, ["landlord"])


@pytest.mark.parametrize(
    ("event", "sent", "status"),
    [("decided", 0, "proposed"), ("action_started", 0, "done"), ("action_finished", 1, "unknown")],
)
@pytest.mark.sqlite_only
def test_a_full_disk_gives_one_message_and_loses_nothing(desk, event, sent, status):
    desk.open(RENT)
    before = desk.log
    full = desk.decide("w1", "accept", MISHAP=f"fill before {event}")
    assert (full.code, full.stderr.count("The disk may be full")) == (1, 1)
    assert (desk.log[: len(before)], desk.logged(event)) == (before, [])
    assert desk.reached(BEFORE) == len(desk.logged("action_started")) == sent
    assert desk.command("resume").statuses == [status]
    assert len(desk.paid) == (status != "proposed")


@pytest.mark.sqlite_only
def test_a_disk_that_fills_at_the_first_run_leaves_a_usable_home(desk):
    full = desk.begin(*desk.run_args(RENT, execution="auto"), MISHAP="fill before room_opened").finish()
    assert (full.code, full.stderr.count("The disk may be full"), desk.paid) == (1, 1, [])
    assert (desk.open(RENT, execution="auto").code, desk.paid) == (0, ["landlord"])
