"""Streams: whom a change wakes, and how they catch up."""

import asyncio
from contextlib import aclosing

from ropeteam.room.access import shared_database
from ropeteam.store import notices
from ropeteam.web import pages
from ropeteam.web.streams import Pulse
from tests.room.bank import RENT
from tests.web.serving import PATIENCE_SECONDS, events_in

NEVER = 10 * PATIENCE_SECONDS


async def test_a_change_wakes_only_those_who_follow_it():
    database = shared_database()
    pulse = Pulse(database, lambda: None)
    async with aclosing(pulse.beats(["mine"], NEVER)) as mine, aclosing(pulse.beats(None, NEVER)) as any_:
        await anext(any_)
        await anext(any_)  # The watch has begun.
        async with aclosing(pulse.beats(["other"], NEVER)) as other:
            await anext(mine), await anext(other)
            unconcerned = asyncio.ensure_future(anext(other))
            notices.announce(database, "mine")
            await asyncio.wait_for(asyncio.gather(anext(mine), anext(any_)), PATIENCE_SECONDS)
            assert not unconcerned.done()
            pulse.beat()
            await asyncio.wait_for(unconcerned, PATIENCE_SECONDS)
    assert pulse.listeners == 0


async def test_the_pulse_beats_for_what_happened_while_it_was_cut_off(postgres, postgres_url):
    pulse = Pulse(shared_database(), lambda: None)
    async with aclosing(pulse.beats(["room"], NEVER)) as beats:
        await anext(beats), await anext(beats)
        postgres.execute("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE query LIKE 'LISTEN %'")
        await asyncio.wait_for(anext(beats), PATIENCE_SECONDS)
        notices.announce(shared_database(), "room")
        await asyncio.wait_for(anext(beats), PATIENCE_SECONDS)


def test_a_stream_on_postgresql_shows_what_another_server_did(postgres_url, serve, monkeypatch):
    beats = Pulse.beats
    monkeypatch.setattr(Pulse, "beats", lambda pulse, topics, _=None: beats(pulse, topics, NEVER))
    one, other = serve(), serve()
    room = one.open(RENT)
    with other.api.stream("GET", f"/api/rooms/{room}/stream") as response:
        statuses = (data["status"] for name, data in events_in(response) if name == "room")
        assert next(statuses) == "waiting"
        one.decide(room, "accept")
        assert "done" in statuses


def test_the_home_page_counts_a_backlog_that_it_does_not_list(serve, monkeypatch):
    monkeypatch.setattr(pages, "ROOMS_LISTED", 2)
    served = serve()
    oldest, *_, newest = [served.open(RENT) for _ in range(4)]
    page = served.api.get("/").text
    assert f"waiting-{newest}" in page and oldest not in page
    assert "(4) Home" in page and "2 older rooms also wait" in page
