"""Keeping many rooms going in one long-lived process. An idle room has no task and no thread."""

import asyncio
import logging
import time
from collections.abc import Coroutine, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.events import OWNER, Sources
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.teammate.workbench import Function, Watcher, Workbench
from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError

IDLE_ROOMS_WITH_TOOLS = 8
IDLE_ROOMS_IN_MEMORY = 200
CLOCK_SECONDS = 1.0

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Activity:
    """What the teammate is doing that is not yet in the log."""

    doing: str = "Working"
    steps: tuple[str, ...] = ()
    text: str = ""


@dataclass
class _Hosted:
    room: AsyncRoom
    has_tools_here: bool = True
    """False where its tools are functions of another program, which must carry it on."""
    task: asyncio.Task[None] | None = None
    is_due: bool = False
    activity: Activity = Activity()


class Host:
    """Its methods belong to one event loop. The teammate works on another, so it never holds that one up."""

    def __init__(self, database: Database, offer: Offer) -> None:
        self.database, self.offer = database, offer
        self.ticks = 0
        """Rises whenever an activity changes."""
        self._hosted: dict[str, _Hosted] = {}
        self._with_tools: dict[str, _Hosted] = {}
        self._clock: asyncio.Task[None] | None = None

    async def go_on(self) -> None:
        """Take up the rooms that were working when their process ended, and start waking rooms on time."""
        await self._take_up(await asyncio.to_thread(rooms.listed, self.database, status="working"))
        self._clock = self._clock or asyncio.create_task(self._keep_time())

    async def room(self, room: str, member: str = OWNER) -> AsyncRoom:
        """A member's handle on a room, up to date."""
        hosted = self._hosted.get(room)
        if hosted is None:
            log = Log(self.database, room)
            sources = (await asyncio.to_thread(log.catch_up)).opened.sources
            functions = self._functions_for(sources)
            model = self.offer.model_object(room)
            handle = AsyncRoom(log, Workbench(sources, functions, model), OWNER)
            hosted = self._keep(_Hosted(handle, has_tools_here=bool(functions or not sources.functions)))
        self._hosted[room] = self._hosted.pop(room)  # The most recently used come last.
        await hosted.room.refresh()
        return hosted.room.for_member(member)

    async def open(self, opening: Coroutine[Any, Any, AsyncRoom]) -> AsyncRoom:
        room = self._keep(_Hosted(await hand_over(opening))).room
        self.wake(room.id)
        return room

    def wake(self, room: str) -> None:
        """Let the teammate work on the room until it needs a person."""
        hosted = self._hosted.get(room)
        if hosted and hosted.has_tools_here:
            hosted.is_due = True
            hosted.task = hosted.task or asyncio.create_task(self._work(hosted))

    def activity(self, room: str) -> Activity | None:
        """None unless the teammate is at work on the room in this process."""
        hosted = self._hosted.get(room)
        return hosted.activity if hosted and hosted.task else None

    def can_work_on(self, room: str) -> bool:
        return room not in self._hosted or self._hosted[room].has_tools_here

    async def settle(self, room: str, seconds: float) -> None:
        """Wait until the teammate rests, for at most that long."""
        if (hosted := self._hosted.get(room)) and hosted.task:
            await asyncio.wait([hosted.task], timeout=seconds)

    async def delete(self, room: AsyncRoom) -> None:
        try:
            await room.delete()
        finally:
            self._with_tools.pop(room.id, None)
            if hosted := self._hosted.pop(room.id, None):
                await self._drop(hosted)

    async def close(self) -> None:
        """Rooms stay as they are in the log, so the next start goes on with them."""
        if clock := self._clock:
            self._clock = None
            clock.cancel()
            await asyncio.wait([clock])
        await asyncio.gather(*(self._drop(hosted) for hosted in list(self._hosted.values())))

    async def _take_up(self, rows: Iterable[rooms.Row]) -> None:
        for row in rows:
            try:
                await self.room(row.id)
            except RopeteamError as error:
                _logger.warning("%s", error)
            else:
                self.wake(row.id)

    async def _keep_time(self) -> None:
        """One task serves all rooms. It asks the database, since any process may have set a wake-up."""
        tried: set[rooms.Row] = set()
        while True:
            try:
                due = set(await asyncio.to_thread(rooms.listed, self.database, due_by=time.time()))
                # A room that is still due, and unchanged, is one that this process can't carry on.
                await self._take_up(due - tried)
                tried = due
            except Exception:
                _logger.exception("The rooms' wake-ups could not be read.")
            await asyncio.sleep(CLOCK_SECONDS)

    def _keep(self, hosted: _Hosted) -> _Hosted:
        idle = [room for room, each in self._hosted.items() if not each.task and room not in self._with_tools]
        for room in idle[:-IDLE_ROOMS_IN_MEMORY]:
            del self._hosted[room]
        return self._hosted.setdefault(hosted.room.id, hosted)

    async def _work(self, hosted: _Hosted) -> None:
        def show(activity: Activity) -> None:
            hosted.activity = activity
            self.ticks += 1

        hosted.room.watch(
            Watcher(
                on_activity=lambda doing: show(Activity(doing)),
                on_text=lambda text: show(replace(hosted.activity, text=hosted.activity.text + text)),
                on_steps=lambda steps: show(replace(hosted.activity, steps=tuple(steps))),
                on_change=lambda: show(Activity()),
            )
        )
        self._with_tools.pop(hosted.room.id, None)
        self._with_tools[hosted.room.id] = hosted
        try:
            while hosted.is_due:
                hosted.is_due = False
                await hand_over(_advance(hosted.room))
        finally:
            hosted.task = None
            show(Activity())
        idle = [each for each in self._with_tools.values() if not each.task]
        for oldest in idle[:-IDLE_ROOMS_WITH_TOOLS]:
            if not oldest.task and oldest.room.id in self._with_tools:
                del self._with_tools[oldest.room.id]
                await hand_over(oldest.room.close_when_idle())

    async def _drop(self, hosted: _Hosted) -> None:
        if task := hosted.task:
            task.cancel()
            await asyncio.wait([task])
        await hand_over(hosted.room.close())

    def _functions_for(self, sources: Sources) -> list[Function]:
        offered = [
            each for toolset in self.offer.toolsets.values() for each in toolset.tools if callable(each)
        ]
        return offered if sources.functions == tuple(each.__name__ for each in offered) else []


async def _advance(room: AsyncRoom) -> None:
    try:
        await room.advance()
    except NoSuchRoom:
        return
    except Exception as error:
        # Nobody awaits this work, so a fault must show in the room and not leave it working for ever.
        _logger.exception("Room %s broke off.", room.id)
        cause = str(error) if isinstance(error, RopeteamError) else "The server's output has the cause."
        with suppress(RopeteamError):
            await room.pause(f"The teammate broke off. {cause}", hold=False)
