"""A command is declared once, and its blocking twin and its route follow."""

import inspect

import pytest

import ropeteam
from ropeteam.room.refusals import NotAllowed
from tests.room.bank import Bank

PARTS = ["advice", "ballots", "discussion", "facilitation", "team"]


@pytest.mark.parametrize("part", [None, *PARTS])
def test_each_command_with_a_route_has_a_twin_with_the_same_parameters(part):
    room = ropeteam.start("Choose a city", purpose="group")
    twins, handle = (getattr(each, part) if part else each for each in (room, room._room))
    routed = [
        name
        for name, method in inspect.getmembers(type(handle))
        if hasattr(method, "declared") and method.declared.route
    ]
    assert routed
    for name in routed:
        twin, method = getattr(twins, name), getattr(handle, name)
        assert inspect.signature(twin).parameters == inspect.signature(method).parameters
        assert (twin.__doc__, inspect.iscoroutinefunction(twin)) == (method.__doc__, False)


async def test_an_async_room_takes_what_a_blocking_one_does():
    async with await ropeteam.AsyncRoom.create("Furnish the hall", purpose="chat") as room:
        await room.change_settings(previews=False)
        await room.discussion.lay_out("furniture")
        ballot = await room.ballots.open("statement", text="We meet on Monday.")
        await room.ballots.close(ballot)
        assert not room.view.settings.previews
        assert room.discussion.view.board
        assert room.ballots.get(ballot).status == "closed"


def test_a_blocking_room_revises_its_plan_from_words():
    gym = {"id": "gym", "text": "Pay the gym", "tool": "pay", "arguments": {"to": "gym", "amount": 40}}
    rent = {"id": "rent", "text": "Pay the rent", "tool": "pay"}
    model = ropeteam.ScriptedModel(revision={"steps": [gym, rent]})
    room = ropeteam.start("Pay the gym 40", plan=[gym], tools=Bank().tools, model=model, planning="review")
    assert [step.text for step in room.revise("Pay the rent too").plan.steps][-1] == "Pay the rent"


def test_an_owners_command_is_refused_before_it_does_anything():
    room = ropeteam.start("Choose a city", purpose="group")
    ana = ropeteam.show(room.id, token=room.invite("Ana"))
    with pytest.raises(NotAllowed, match="Only the room's owner"):
        ana.invite("Ben")
    assert [each.name for each in ropeteam.people()] == ["Ana"]


def test_a_twin_finds_its_ballot_by_keyword_too():
    room = ropeteam.start("Choose a city", purpose="group")
    first, _ = (room.ballots.open("statement", text=text) for text in ("Monday.", "Tuesday."))
    assert room.ballots.vote(stance="approve", ballot=first.id).subject.text == "Monday."
