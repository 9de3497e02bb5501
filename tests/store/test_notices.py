import asyncio
from contextlib import aclosing, closing

import pytest

from ropeteam.store import logs, notices, rooms
from ropeteam.store.database import Database
from ropeteam.store.notices import GAP, Notice


@pytest.fixture
async def heard(database):
    async with aclosing(notices.heard(database)) as news:
        assert await anext(news) == GAP
        yield news


def log_one(database, room, seq=1):
    record = logs.Record(seq, "noted", 1, "teammate", "everyone", 0.0, "{}")
    assert logs.append(database, room, [record], logs.Summary("done", "", "", None))


async def next_of(news):
    return await asyncio.wait_for(anext(news), 60)


async def test_each_room_with_a_new_event_is_heard_of(database, heard):
    with closing(Database(database.location)) as another:
        for room, seq in (("a", 1), ("b", 1), ("a", 2)):
            log_one(another, room, seq)
            assert await next_of(heard) == Notice(room)


async def test_an_announcement_keeps_its_text(database, heard):
    text = "it's « 5% » \\ " + "x" * (notices.MOST_TEXT_BYTES - 20)
    notices.announce(database, "lobby", text)
    assert await next_of(heard) == Notice("lobby", text)


async def test_events_that_take_the_place_of_deleted_ones_are_not_missed(database, heard):
    log_one(database, "old")
    await next_of(heard)
    rooms.delete(database, "old")
    log_one(database, "new")
    while (notice := await next_of(heard)) == Notice("old"):
        pass
    assert notice in (GAP, Notice("new"))
