"""Calls whose fate becomes known only after the room has moved on."""

import pytest

from ropeteam import AsyncRoom, BadInput, ScriptedModel
from tests.room.bank import RENT, statuses
from tests.room.wire import Wire


@pytest.fixture
def wire(monkeypatch):
    return Wire(monkeypatch)


@pytest.fixture
async def room(bank, wire):
    """A room whose one payment is on its way."""
    options = {"model": ScriptedModel(), "planning": "auto", "execution": "auto", "hide": ["findings"]}
    async with await AsyncRoom.create("Pay the rent", tools=bank.tools, plan=[RENT], **options) as room:
        await wire.advance(room)
        yield room


async def test_a_late_result_does_not_let_an_undo_run_twice(room, wire):
    await wire.release("timed out")
    await room.decide("happened", arguments={"receipt": 1})
    await room.undo("a1")
    await wire.advance(room)
    await wire.release("answered")
    await wire.answer_late()
    with pytest.raises(BadInput, match="a1 is undone"):
        await room.undo("a1")
    assert '{"receipt": 1}' in room.view.notes[-1]


async def test_a_late_error_corrects_a_person_who_said_it_happened(room, wire):
    await wire.release("timed out")
    await room.decide("happened")
    await wire.answer_late(is_error=True)
    assert statuses(room.view) == ["failed"]
    assert "after a person said that it happened" in room.view.notes[-1]


async def test_a_late_result_keeps_an_unsent_retry_home(room, wire):
    await wire.release("timed out")
    await room.decide("retry")
    await wire.answer_late()
    await wire.advance(room)
    assert (room.view.status, statuses(room.view)) == ("done", ["done", "rejected"])


async def test_a_retry_that_bounced_is_not_sent_after_a_late_result(room, wire):
    await wire.release("timed out")
    await room.decide("retry")
    await wire.advance(room)
    await wire.answer_late()
    await wire.release("not sent")
    await wire.advance(room)
    assert (room.view.status, statuses(room.view)) == ("done", ["done", "rejected"])


async def test_a_call_that_bounced_keeps_its_approval(room, wire):
    await wire.release("not sent")
    assert (room.view.status, statuses(room.view)) == ("paused", ["proposed"])
    await wire.advance(room)
    await wire.release("answered")
    assert (room.view.status, statuses(room.view)) == ("done", ["done"])


async def test_a_call_that_bounces_after_a_stop_leaves_the_room_stopped(room, wire):
    await room.stop()
    await wire.release("not sent")
    assert (room.view.status, statuses(room.view)) == ("stopped", ["rejected"])
