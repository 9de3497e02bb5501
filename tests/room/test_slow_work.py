"""What a room does while the model, or a writer, takes its time."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from ropeteam import AsyncRoom, BadInput
from ropeteam.room.access import shared_database
from ropeteam.room.background import wait_for
from tests.room.bank import RENT
from tests.web.serving import StallingModel


@pytest.fixture
async def planning(bank):
    model = StallingModel(plan={"steps": []})
    async with await AsyncRoom.create("Pay the rent", tools=bank.tools, model=model) as room:
        work = asyncio.create_task(room.advance())
        assert await asyncio.to_thread(model.stalled.wait, 60)
        yield await AsyncRoom.open(room.id), model, work
        work.cancel()


async def test_a_pause_from_elsewhere_cuts_the_model_short(planning):
    elsewhere, model, work = planning
    await elsewhere.pause()
    await asyncio.wait_for(work, 30)
    assert model.cut_short.is_set()


async def test_deleting_the_room_cuts_the_model_short_and_says_why(planning):
    elsewhere, model, work = planning
    await elsewhere.delete()
    with pytest.raises(BadInput, match=elsewhere.id):
        await asyncio.wait_for(work, 30)
    assert model.cut_short.is_set()


@pytest.mark.sqlite_only
async def test_a_refresh_waits_for_no_writer_and_then_sees_what_is_new(bank):
    async with await AsyncRoom.create("Pay", tools=bank.tools, plan=[RENT]) as room:
        with closing(sqlite3.connect(shared_database().path)) as other:
            other.execute("BEGIN EXCLUSIVE")
            await room.refresh()
        await (await AsyncRoom.open(room.id)).stop()
        await room.refresh()
        assert room.status == "stopped"


def test_work_that_exits_reaches_its_caller_and_later_work_still_runs():
    async def leave():
        raise SystemExit(7)

    with pytest.raises(SystemExit, match="7"):
        wait_for(leave())
    assert wait_for(asyncio.sleep(0, "still here")) == "still here"
