"""Going through everything that waits."""

import sys

import pytest

import ropeteam
from tests.cli.test_conversation import exit_code, pexpect, reply
from tests.room.bank import Bank


@pytest.fixture
def waiting():
    """Opens a room whose payment waits."""

    def opened():
        with ropeteam.start(plan="plan.json", tools=["tools.py"], hide=["findings"]) as room:
            return room

    return opened


def test_with_no_terminal_it_lists_what_waits_and_sends_nothing(cli, waiting, payments):
    empty = cli("inbox", "--json")
    assert (empty.code, empty.json) == (0, {"rooms": []})
    first, stopped, held = waiting(), waiting(), waiting()
    stopped.stop()
    held.pause()
    listed = cli("inbox", "--json")
    assert [(each["room"], each["status"]) for each in listed.json["rooms"]] == [
        (first.id, "waiting"),
        (held.id, "paused"),
    ]
    assert [each["arguments"] for each in listed.json["rooms"][0]["actions"]] == [
        {"card": "4411", "amount": 120}
    ]
    text = cli("inbox")
    assert f"ropeteam decide {first.id} w1 accept" in text.out and f"ropeteam resume {held.id}" in text.out
    assert (listed.code, text.code, payments()) == (3, 3, [])


@pytest.mark.parametrize("is_observer", [False, True])
def test_a_guest_gets_only_what_they_may_decide(cli, waiting, monkeypatch, is_observer):
    room, _ = waiting(), waiting()
    monkeypatch.setenv("ROPETEAM_TOKEN", room.invite("Ana", observer=is_observer))
    assert [each["room"] for each in cli("inbox", "--json").json["rooms"]] == [room.id] * (not is_observer)


def test_at_a_terminal_each_room_is_decided_or_skipped_until_the_person_quits(waiting, payments):
    rooms = [waiting() for _ in range(4)]
    with pexpect.spawn(sys.executable, ["-m", "ropeteam", "inbox"], encoding="utf-8", timeout=120) as child:
        for room, line in zip(rooms, ["skip", "accept", "quit"], strict=False):
            child.expect_exact(f"Room {room.id}: Pay")
            reply(child, line)
        child.expect_exact("still wait for you: 3")
        assert (exit_code(child), payments()) == (3, ["4411 120"])
    assert [ropeteam.show(each.id).status for each in rooms] == ["waiting", "done", "waiting", "waiting"]


def test_a_question_at_a_gates_card_does_not_become_the_request():
    with ropeteam.Gate([Bank().pay], hold=0) as gate:
        gate.tools[0]("mallory", 5)
        room = gate.room
    with pexpect.spawn(sys.executable, ["-m", "ropeteam", "inbox"], encoding="utf-8", timeout=120) as child:
        reply(child, "why does it pay mallory?")
        child.expect_exact("No teammate answers at a gate")
        reply(child, "accept")
        child.expect_exact("a1 is approved")
    assert ropeteam.show(room).view.request == ""
