"""A host that stops, on each engine."""

import asyncio

from tests.room.hosting.hosts import events_of, settled, status_of, until
from tests.web.serving import StallingModel


async def test_a_call_finishes_the_model_is_cut_short_and_the_rest_is_left(host, counter):
    model = StallingModel(plan={"steps": []})
    first = await host(model)
    counter.may_answer.clear()
    paying, planning = (
        await first.open(counter.room("gym", "rent")),
        await first.open(counter.room(model=model)),
    )
    await until(lambda: counter.paid and model.stalled.is_set())
    waiting, closing = asyncio.create_task(settled(first, paying.id)), asyncio.create_task(first.close())
    await until(lambda: model.cut_short.is_set() and waiting.done())
    assert not closing.done()
    counter.may_answer.set()
    await closing
    assert (counter.paid, events_of(paying.id).count("action_finished")) == (["gym"], 1)
    assert status_of(paying.id) == status_of(planning.id) == "working"
    assert ((await settled(await host(), paying.id)).status, counter.paid) == ("done", ["gym", "rent"])


async def test_a_call_that_outlasts_the_grace_is_put_to_a_person(host, counter, monkeypatch):
    monkeypatch.setattr("ropeteam.room.hosting.host.GRACE_SECONDS", 0.05)
    first = await host()
    counter.may_answer.clear()
    room = await first.open(counter.room("gym"))
    await until(lambda: counter.paid)
    await first.close()
    assert events_of(room.id)[-2:] == ["action_unknown", "asked"]
