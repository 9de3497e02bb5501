"""A short room beside a long one, at a simulated model that serves one call at a time.

python -m benchmarks.model_queue

The model only sleeps, and all times, the queue's own too, run 20 times faster than those reported.
"""

import asyncio
import statistics
import time
from unittest import mock

from ropeteam import Prompt, Reply
from ropeteam.models import fair_queue
from ropeteam.models.fair_queue import QueuedModel, RoomsModel

SPEED = 20
LONG_CALLS, LONG_SECONDS = 20, 10
SHORT_CALLS, SHORT_SECONDS = 6, 1
SHORT_ROOM_COMES_AT = (15, 62, 109)


class SlowModel:
    """By itself it serves whoever came first."""

    name, small, context_tokens = "simulated", True, 3072

    def __init__(self) -> None:
        self._busy = asyncio.Lock()

    async def generate(self, prompt: Prompt, on_text: object = None) -> Reply:
        async with self._busy:
            await asyncio.sleep(prompt.max_tokens / SPEED)
        return Reply(text="")


async def room(model, name: str, calls: int, seconds: int, *, at_once: int = 1, comes_at: float = 0) -> float:
    """The seconds from its first question to its last answer."""
    own, prompt = (
        RoomsModel(model, name, lambda ahead: None),
        Prompt(purpose="", messages=(), max_tokens=seconds),
    )

    async def one_after_another() -> None:
        for _ in range(calls // at_once):
            await own.generate(prompt)

    await asyncio.sleep(comes_at / SPEED)
    start = time.perf_counter()
    await asyncio.gather(*(one_after_another() for _ in range(at_once)))
    return (time.perf_counter() - start) * SPEED


async def measure(is_fair: bool, at_once: int) -> str:
    model = QueuedModel(SlowModel(), f"simulated {at_once}", 1) if is_fair else SlowModel()
    long, *short = await asyncio.gather(
        room(model, "long", LONG_CALLS, LONG_SECONDS, at_once=at_once),
        *(room(model, f"short {at}", SHORT_CALLS, SHORT_SECONDS, comes_at=at) for at in SHORT_ROOM_COMES_AT),
    )
    waits = [seconds - SHORT_CALLS * SHORT_SECONDS for seconds in short]
    order = "Fair" if is_fair else "First come"
    return f"| {at_once} | {order} | {statistics.mean(waits):.0f}, {max(waits):.0f} | {long:.0f} |"


def main() -> None:
    times = ("HALF_LIFE_SECONDS", "TURN_SECONDS", "PAUSE_SECONDS")
    print("| Calls at once | Order | A short room waits: mean, worst (s) | The long room takes (s) |")
    print("|---|---|---|---|")
    with mock.patch.multiple(fair_queue, **{name: getattr(fair_queue, name) / SPEED for name in times}):
        for at_once in (1, 5):
            for is_fair in (False, True):
                print(asyncio.run(measure(is_fair, at_once)), flush=True)


if __name__ == "__main__":
    main()
