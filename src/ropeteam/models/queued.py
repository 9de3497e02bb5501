"""A model that rooms take turns at, and the way a call says whose it is."""

import asyncio
import os
import time
from collections.abc import Callable
from contextvars import ContextVar
from typing import NamedTuple

from ropeteam.models.fair_queue import FairQueue
from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Logger
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model, Prompt, Reply, WrappedModel

DEFAULT_CALLS_AT_ONCE = 16

_logger = Logger(__name__)
_queues: dict[tuple[str, int], FairQueue] = {}
metrics.MODEL_QUEUE.read_with(lambda: sum(queue.waiting for queue in list(_queues.values())))


class _Caller(NamedTuple):
    room: str
    on_place: Callable[[int], None]


_NO_ROOM = _Caller("", lambda rooms_ahead: None)
_caller = ContextVar("caller", default=_NO_ROOM)


class RoomsModel(WrappedModel):
    """Makes its calls in a room's name, whatever other wrappers lie between it and the queue."""

    def __init__(self, model: Model, room: str, on_place: Callable[[int], None]) -> None:
        super().__init__(model)
        self._caller = _Caller(room, on_place)

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        before = _caller.set(self._caller)
        try:
            return await self.model.generate(prompt, on_text)
        finally:
            _caller.reset(before)


class QueuedModel(WrappedModel):
    """Models of one spec share a queue. All the calls from outside a room count as one room."""

    def __init__(self, model: Model, spec: str, at_once: int) -> None:
        super().__init__(model)
        self._queue = _queues.setdefault((spec, at_once), FairQueue(at_once))

    async def generate(self, prompt: Prompt, on_text: Callable[[str], None] | None = None) -> Reply:
        caller, came = _caller.get(), time.monotonic()
        async with self._queue.turn(caller.room, caller.on_place):
            started, outcome = time.monotonic(), "done"
            metrics.MODEL_WAIT_SECONDS.observe(started - came)
            try:
                reply = await self.model.generate(prompt, on_text)
            except asyncio.CancelledError:
                outcome = "cancelled"
                raise
            except Exception as error:
                outcome = "failed"
                _logger.warning("Model call failed", error, room=caller.room, purpose=prompt.purpose)
                raise
            finally:
                metrics.MODEL_SECONDS.observe(time.monotonic() - started, outcome)
        for direction, count in reply.usage:
            metrics.MODEL_TOKENS.add(count, direction)
        return reply


def calls_at_once() -> int:
    """How many calls this process sends to a hosted model, or to one at a URL, at a time."""
    given = os.environ.get("ROPETEAM_MODEL_CALLS", "").strip() or str(DEFAULT_CALLS_AT_ONCE)
    if not (given.isdecimal() and len(given) <= 4 and int(given)):
        raise BadInput("ROPETEAM_MODEL_CALLS must be a whole number from 1 to 9999.")
    return int(given)
