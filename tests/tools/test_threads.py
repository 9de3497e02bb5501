"""The threads that users' functions run in."""

import asyncio
import threading
from contextvars import ContextVar

from ropeteam.tools import threads
from ropeteam.tools.threads import run_function


async def test_a_hung_function_holds_up_no_other():
    everyone = threading.Barrier(40, timeout=10)
    for _ in range(2):
        places = await asyncio.gather(*(run_function(everyone.wait) for _ in range(40)))
        assert sorted(places) == list(range(40))


async def test_a_thread_serves_again_with_its_callers_context_and_ends_when_idle():
    name = ContextVar("name", default="nobody")
    await run_function(name.set, "Ana")
    first = await run_function(threading.current_thread)
    assert await run_function(lambda: (threading.current_thread(), name.get())) == (first, "nobody")
    first.join(10)
    assert not first.is_alive()


async def test_no_call_is_lost_to_a_thread_that_is_just_ending(monkeypatch):
    monkeypatch.setattr(threads, "_IDLE_SECONDS", 0.0001)
    async with asyncio.timeout(20):
        assert [await run_function(abs, -number) for number in range(500)] == list(range(500))
