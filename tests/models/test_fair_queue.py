import asyncio
import threading

import pytest

from ropeteam.models import fair_queue
from ropeteam.models.fair_queue import FairQueue


class Desk:
    """A queue on a clock that moves only as calls take their time."""

    def __init__(self, at_once=1):
        self.now, self.served, self.places = 0.0, [], {}
        self.queue = FairQueue(at_once, lambda: self.now)

    async def call(self, room, seconds=1, until=None):
        async with self.queue.turn(room, self.places.setdefault(room, []).append):
            self.served.append(room)
            await (until.wait() if until else asyncio.sleep(0))
            self.now += seconds

    async def ask(self, room, times, seconds=1):
        for _ in range(times):
            await self.call(room, seconds)
            await asyncio.sleep(0)
        self.now += fair_queue.PAUSE_SECONDS

    async def start(self, work):
        task = asyncio.create_task(work)
        for _ in range(3):
            await asyncio.sleep(0)
        return task


@pytest.fixture
def no_pause(monkeypatch):
    monkeypatch.setattr(fair_queue, "PAUSE_SECONDS", 0)


@pytest.fixture
def short_pause(monkeypatch):
    monkeypatch.setattr(fair_queue, "PAUSE_SECONDS", 1 / 128)


async def test_a_room_that_has_used_little_goes_before_one_that_came_first(no_pause):
    desk, go = Desk(), asyncio.Event()
    await desk.call("heavy", 30)
    calls = [await desk.start(desk.call(room, until=go)) for room in ("busy", "heavy", "light")]
    go.set()
    await asyncio.gather(*calls)
    assert desk.served[1:] == ["busy", "light", "heavy"]
    assert (desk.places["busy"], desk.places["light"], desk.places["heavy"][:2]) == ([], [1, 0], [1, 2])


async def test_a_room_with_many_calls_counts_once(no_pause):
    desk, go = Desk(), asyncio.Event()
    calls = [await desk.start(desk.call(room, 20, go)) for room in [*["many"] * 5, "one"]]
    assert (desk.places["one"], desk.queue.waiting) == ([1], 5)
    go.set()
    await asyncio.gather(*calls)
    assert desk.served.index("one") == 1


async def test_several_are_served_at_once_and_a_free_place_goes_to_a_room_with_none():
    desk, first, rest = Desk(at_once=2), asyncio.Event(), asyncio.Event()
    await desk.call("other", 50)
    calls = [await desk.start(desk.call("many", until=until)) for until in (first, rest, rest)]
    calls.append(await desk.start(desk.call("other", until=rest)))
    assert desk.served[1:] == ["many", "many"]
    first.set()
    await calls[0]
    rest.set()
    await asyncio.gather(*calls)
    assert desk.served[3:] == ["other", "many"]


async def test_an_endless_stream_of_new_rooms_does_not_keep_a_heavy_one_out(no_pause):
    desk = Desk()
    for _ in range(100):
        await desk.call("heavy", 10)
    came = desk.now

    async def newcomers(line):
        for number in range(100):
            await desk.call(f"{line}{number}", 5)

    streams = asyncio.gather(*map(newcomers, "abc"))
    await asyncio.sleep(0)
    await desk.call("heavy", 0)
    assert 30 < desk.now - came < 2 * fair_queue.HALF_LIFE_SECONDS
    await streams


async def test_rooms_that_ask_one_question_after_another_take_turns_of_several(short_pause):
    desk = Desk()
    await asyncio.gather(desk.ask("a", 8, 3), desk.ask("b", 8, 3))
    assert "".join(desk.served) == "aaaabbbbaaaabbbb"


async def test_a_short_room_s_questions_do_not_each_wait_for_a_long_call(short_pause):
    desk = Desk()
    await asyncio.gather(desk.ask("L", 3, 30), desk.ask("s", 12))
    assert "".join(desk.served) == "L" + "s" * 12 + "LL"


async def test_a_room_that_does_not_ask_again_holds_the_model_only_for_a_moment():
    queue, served = FairQueue(1), []

    async def call(room):
        async with queue.turn(room, lambda ahead: None):
            await asyncio.sleep(0)
            served.append(room)

    await asyncio.wait_for(asyncio.gather(call("a"), call("b")), 30)
    assert served == ["a", "b"]


@pytest.mark.parametrize("is_its_turn", [False, True])
async def test_a_cancelled_call_leaves_the_queue(no_pause, is_its_turn):
    desk = Desk()
    async with desk.queue.turn("busy", print):
        gone, last = await desk.start(desk.call("gone")), await desk.start(desk.call("last"))
        if not is_its_turn:
            gone.cancel()
            await asyncio.wait([gone])
            assert desk.queue.waiting == 1
    gone.cancel()
    await last
    assert (desk.served, desk.places["gone"], desk.places["last"][-1]) == (["last"], [1, 0], 0)


def test_threads_with_their_own_loops_never_overlap(no_pause):
    queue, inside, most = FairQueue(1), [], []

    async def work(room):
        for _ in range(50):
            async with queue.turn(room, lambda ahead: None):
                inside.append(room)
                await asyncio.sleep(0)
                most.append(len(inside))
                inside.remove(room)

    threads = [threading.Thread(target=asyncio.run, args=(work(room),), daemon=True) for room in "abca"]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(60)
    assert most == [1] * 200


def test_a_call_whose_loop_closed_under_it_is_passed_over(no_pause):
    desk, loop = Desk(), asyncio.new_event_loop()
    loop.set_exception_handler(lambda loop, context: None)

    def abandon():
        loop.run_until_complete(desk.start(desk.call("abandoned")))
        loop.close()

    async def go_on():
        async with desk.queue.turn("busy", print):
            await asyncio.to_thread(abandon)
        await asyncio.wait_for(desk.call("next"), 30)

    asyncio.run(go_on())
    assert desk.served == ["next"]
