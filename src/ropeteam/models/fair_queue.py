"""Whose turn it is at a model. It serves any thread and any event loop.

A room joins the line as far back as it has lately used the model: with 20 s of use, as if it had come 20 s
later. Use fades, which bounds that handicap, so nobody waits for ever.
"""

import asyncio
import os
import threading
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Logger
from ropeteam.values.errors import BadInput
from ropeteam.values.model import Model, Prompt, Reply, WrappedModel

HALF_LIFE_SECONDS = 60.0
TURN_SECONDS = 10.0
"""So long a room keeps its place at a model that serves one call: a switch may cost it its read prompt."""
PAUSE_SECONDS = 0.25
"""So long such a model waits for the room's next question, which comes only after the last answer."""

_FORGOTTEN_AFTER_HALF_LIVES = 10

DEFAULT_CALLS_AT_ONCE = 16

_logger = Logger(__name__)


@dataclass(eq=False)
class _Call:
    loop: asyncio.AbstractEventLoop
    news: asyncio.Event = field(default_factory=asyncio.Event)
    started: float | None = None


@dataclass(eq=False)
class _Room:
    waiting: deque[_Call] = field(default_factory=deque)
    running: int = 0
    rooms_ahead: int = 0
    rank: float = 0.0
    """The lowest goes first."""
    turn_left: float = 0.0
    used: float = 0.0
    """Seconds of the whole model, as of `last_served`."""
    last_served: float = 0.0


class FairQueue:
    def __init__(self, at_once: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.at_once, self._clock = at_once, clock
        # Reentrant, since the garbage collector may close an abandoned call at any moment.
        self._lock = threading.RLock()
        self._rooms: dict[str, _Room] = {}
        self._present: list[_Room] = []
        self._expected: _Room | None = None
        """The room that was just served, while its next question may still come."""
        self._timer: threading.Timer | None = None

    @property
    def waiting(self) -> int:
        with self._lock:
            return sum(len(room.waiting) for room in self._present)

    @asynccontextmanager
    async def turn(self, name: str, on_place: Callable[[int], None]) -> AsyncIterator[None]:
        """Wait for the room's turn. `on_place` is given the number of rooms ahead, and 0 after the wait."""
        call, told = _Call(asyncio.get_running_loop()), 0
        room = self._join(name, call)
        try:
            while call.started is None:
                if room.rooms_ahead != told:
                    on_place(told := room.rooms_ahead)
                await call.news.wait()
                call.news.clear()
            if told:
                on_place(told := 0)
            yield
        finally:
            self._leave(room, call)
            if told and not room.waiting:
                on_place(0)

    def _join(self, name: str, call: _Call) -> _Room:
        with self._lock:
            self._drop_absent()
            if name not in self._rooms:
                self._forget()
            room = self._rooms.setdefault(name, _Room(last_served=self._clock()))
            if room not in self._present:
                self._present.append(room)
                self._send_back(room)
            room.waiting.append(call)
            self._serve()
            return room

    def _leave(self, room: _Room, call: _Call) -> None:
        with self._lock:
            if call in room.waiting:
                room.waiting.remove(call)
            elif call.started is not None:
                seconds = self._clock() - call.started
                room.used, room.last_served = self._use_of(room) + seconds / self.at_once, self._clock()
                room.running -= 1
                room.turn_left -= seconds
                if room.turn_left <= 0:
                    self._send_back(room)
                self._expected = room if self.at_once == 1 else None
            self._serve()

    def _send_back(self, room: _Room) -> None:
        room.rank = self._clock() + self._use_of(room)
        room.turn_left = TURN_SECONDS if self.at_once == 1 else 0

    def _use_of(self, room: _Room) -> float:
        return float(room.used * 0.5 ** ((self._clock() - room.last_served) / HALF_LIFE_SECONDS))

    def _serve(self) -> None:
        """Start the calls whose turn it is, and tell the others their place."""
        with self._lock:
            while (line := self._line()) and sum(room.running for room in self._present) < self.at_once:
                if not line[0].waiting:
                    self._look_again(is_anyone_waiting=len(line) > 1)
                    break
                call, self._expected = line[0].waiting.popleft(), None
                call.started = self._clock()
                if _wake(call):
                    line[0].running += 1
                else:
                    call.started = None
            ahead = sum(room.running > 0 for room in self._present)
            for room in line:
                place = 0 if room.running else ahead
                if place != room.rooms_ahead:
                    room.rooms_ahead = place
                    for call in room.waiting:
                        _wake(call)
                ahead += not room.running

    def _line(self) -> list[_Room]:
        self._drop_absent()
        line = (room for room in self._present if room.waiting or room is self._expected)
        return sorted(line, key=lambda room: (room.running, room.rank))

    def _drop_absent(self) -> None:
        if self._expected and self._clock() >= self._expected.last_served + PAUSE_SECONDS:
            self._expected = None
        self._present = [
            room for room in self._present if room.running or room.waiting or room is self._expected
        ]

    def _look_again(self, is_anyone_waiting: bool) -> None:
        if self._timer:
            self._timer.cancel()
        if is_anyone_waiting and self._expected:
            self._timer = threading.Timer(
                self._expected.last_served + PAUSE_SECONDS - self._clock(), self._serve
            )
            self._timer.daemon = True
            self._timer.start()

    def _forget(self) -> None:
        long_ago = self._clock() - _FORGOTTEN_AFTER_HALF_LIVES * HALF_LIFE_SECONDS
        self._rooms = {
            name: room
            for name, room in self._rooms.items()
            if room.last_served > long_ago or room in self._present
        }


def _wake(call: _Call) -> bool:
    """False where its event loop has closed under it."""
    try:
        call.loop.call_soon_threadsafe(call.news.set)
    except RuntimeError:
        return False
    return True


_queues: dict[tuple[str, int], FairQueue] = {}
metrics.MODEL_QUEUE.read_with(lambda: sum(queue.waiting for queue in list(_queues.values())))


_caller = ContextVar[tuple[str, Callable[[int], None]]]("caller", default=("", lambda rooms_ahead: None))
"""The room in whose name a call is made, and who is told its place in the line."""


class RoomsModel(WrappedModel):
    """Makes its calls in a room's name, whatever other wrappers lie between it and the queue."""

    def __init__(self, model: Model, room: str, on_place: Callable[[int], None]) -> None:
        super().__init__(model)
        self._caller = room, on_place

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
        room, on_place = _caller.get()
        came = time.monotonic()
        async with self._queue.turn(room, on_place):
            started, outcome = time.monotonic(), "done"
            metrics.MODEL_WAIT_SECONDS.observe(started - came)
            try:
                reply = await self.model.generate(prompt, on_text)
            except asyncio.CancelledError:
                outcome = "cancelled"
                raise
            except Exception as error:
                outcome = "failed"
                _logger.warning("Model call failed", error, room=room, purpose=prompt.purpose)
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
