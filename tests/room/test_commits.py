"""Each move is on disk before the next, and a command counts only if it fits the latest state."""

from functools import cached_property

import pytest

import ropeteam
from ropeteam import AsyncRoom, BadInput, ScriptedModel, tool
from ropeteam.room.access import shared_database
from ropeteam.room.log import Log
from ropeteam.room.teammate import runner
from ropeteam.room.teammate.moves import next_move
from tests.room.bank import GYM, NOTE, RENT, statuses, step
from tests.room.wire import Wire

AUTO = {"planning": "auto", "execution": "auto", "hide": ["findings"]}


def stored(room):
    return [each.action.status for each in Log(shared_database(), room).catch_up().actions.values()]


def test_each_call_finds_its_start_and_all_earlier_results_stored():
    @tool(effect="write")
    def look() -> list[str]:
        """Read the log."""
        return stored(ropeteam.rooms()[0].room)

    room = ropeteam.start("Look", tools=[look], plan=[step("one", "look"), step("two", "look")], **AUTO)
    assert [action.result for action in room.actions] == [["started"], ["done", "started"]]


def test_a_result_is_stored_before_the_next_move_is_chosen(start, bank, monkeypatch):
    room, seen = start(RENT, GYM, execution="review"), []

    def choosing(state):
        seen.append((len(bank.paid), stored(room.id)[0]))
        return next_move(state)

    monkeypatch.setattr(runner, "next_move", choosing)
    room.decide("accept")
    assert set(seen) == {(0, "proposed"), (1, "done")}


async def test_a_result_does_not_wait_for_the_model_to_load(bank):
    order = []

    class SlowToLoad(ScriptedModel):
        @cached_property
        def context_tokens(self):
            order.append("loaded")
            return 100

    @tool(effect="write")
    def save() -> str:
        """Save it."""
        order.append("sent")
        return "long " * 100

    given = {"tools": [save, *bank.tools], "plan": [step("save", "save"), step("note", "save_note")]}
    async with await AsyncRoom.create("Save", model=SlowToLoad(), **given, **AUTO) as room:
        await room.advance(one_call=True)
        assert order == ["loaded", "sent"]
        assert "reads only a part" in room.view.actions[0].note


async def test_a_pause_from_elsewhere_keeps_the_result_and_holds_the_next_call(bank, monkeypatch):
    wire = Wire(monkeypatch)
    async with await AsyncRoom.create("Pay", tools=bank.tools, plan=[RENT, GYM], **AUTO) as room:
        await wire.advance(room)
        await (await AsyncRoom.open(room.id)).pause()
        await wire.release("answered")
        assert (wire.held, room.status, stored(room.id)) == (None, "paused", ["done"])


def test_an_accept_from_an_old_view_loses_to_the_rejection_before_it(start, bank):
    room = start(RENT, NOTE, execution="review")
    ropeteam.show(room.id, tools=bank.tools).decide("reject")
    with pytest.raises(BadInput, match="w1 is already decided: reject"):
        room.decide("accept", "w1")
    assert (bank.paid, bank.notes, statuses(room)) == ([], [], ["rejected", "proposed"])


def test_an_accept_from_an_old_view_lands_if_it_still_fits(start, bank):
    room = start(RENT, execution="review")
    ropeteam.show(room.id).invite("Ana")
    assert (room.decide("accept").status, bank.paid) == ("done", [("landlord", 600)])


def test_a_member_who_was_removed_cannot_accept_from_an_old_view(start, bank):
    room = start(RENT, execution="review")
    ana = ropeteam.show(room.id, token=room.invite("Ana"), tools=bank.tools)
    room.uninvite("Ana")
    with pytest.raises(BadInput, match="no longer in this room"):
        ana.decide("accept")
    assert (bank.paid, stored(room.id)) == ([], ["proposed"])
