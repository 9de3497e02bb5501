"""Moves that share a transaction keep every promise that they kept alone."""

import asyncio
import threading

import pytest

import ropeteam
from ropeteam import AsyncRoom, BadInput, tool
from ropeteam.room.access import shared_database
from ropeteam.room.log import Log
from ropeteam.room.teammate import batch
from ropeteam.store import logs
from tests.room.bank import GYM, NOTE, RENT, statuses, step
from tests.room.wire import Wire
from tests.web.serving import until

AUTO = {"planning": "auto", "execution": "auto", "hide": ["findings"]}


def stored(room):
    return [each.action.status for each in Log(shared_database(), room).catch_up().actions.values()]


@pytest.fixture
def unhurried(monkeypatch):
    monkeypatch.setattr(batch, "_MOMENT_SECONDS", 600)


def test_an_approved_action_takes_two_transactions(start, monkeypatch, unhurried):
    room, written, append = start(RENT, GYM, execution="review"), [], logs.append

    def noting(database, room, records, *rest):
        written.append([(each.actor, each.type) for each in records])
        return append(database, room, records, *rest)

    monkeypatch.setattr(logs, "append", noting)
    room.decide("accept")
    assert written == [
        [("owner", "decided"), ("owner", "action_cleared"), ("teammate", "action_started")],
        [("teammate", each) for each in ("action_finished", "step_ended", "action_proposed", "asked")],
    ]


def test_each_call_finds_its_start_and_all_earlier_results_stored(unhurried):
    @tool(effect="write")
    def look() -> list[str]:
        """Read the log."""
        return stored(ropeteam.rooms()[0].room)

    room = ropeteam.start("Look", tools=[look], plan=[step("one", "look"), step("two", "look")], **AUTO)
    assert [action.result for action in room.actions] == [["started"], ["done", "started"]]


@pytest.fixture
async def previewing(bank):
    """A room whose first result is in hand, while the preview of its second call hangs."""
    began, may_end = threading.Event(), threading.Event()

    @tool(effect="write", preview=lambda: began.set() or may_end.wait())
    def slow() -> None:
        """Take its time."""

    given = {"tools": [*bank.tools, slow], "plan": [RENT, step("slow", "slow")], "execution": "review"}
    async with await AsyncRoom.create("Pay", **AUTO | given) as room:
        await room.advance()
        work = asyncio.create_task(room.decide("accept", advance=True))
        assert await asyncio.to_thread(began.wait, 60)
        yield room, work
        may_end.set()
        await asyncio.wait([work])


async def test_a_result_does_not_wait_for_a_slow_move(previewing):
    room, work = previewing
    await asyncio.to_thread(until, lambda: stored(room.id)[0] == "done")
    assert not work.done()


async def test_a_result_in_hand_outlives_a_cancellation(unhurried, previewing):
    room, work = previewing
    work.cancel()
    await asyncio.wait([work])
    assert stored(room.id)[0] == "done"


async def test_a_pause_from_elsewhere_keeps_the_result_and_holds_the_next_call(bank, monkeypatch, unhurried):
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
