"""Keeping many rooms going in one long-lived process. An idle room has no task, no thread and no job."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from ropeteam.monitoring.logger import Logger
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.events import OWNER
from ropeteam.room.hosting.activity import Activities, Activity
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.room_cache import Hosted, RoomCache
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError

CONCURRENCY = 32
GRACE_SECONDS = 20.0
"""How long a process that is stopping waits for its tool calls."""
CLOCK_SECONDS = 1.0

OnActivity = Callable[[str], None]

_logger = Logger(__name__)


def host_for(
    database: Database, offer: Offer, *, on_activity: OnActivity | None = None, concurrency: int = CONCURRENCY
) -> "Host":
    """`on_activity` gets the id of a room whose activity has changed. A host with no pages needs none.

    On PostgreSQL it works on at most `concurrency` rooms at once, and with 0 leaves all to workers.
    """
    if database.is_postgresql:
        from ropeteam.room.hosting.shared_host import SharedHost

        return SharedHost(database, offer, on_activity, concurrency)
    return LocalHost(database, offer, on_activity or (lambda room: None))


class Host(ABC):
    """What both engines share. Its methods belong to one event loop."""

    def __init__(self, database: Database, offer: Offer, on_activity: OnActivity) -> None:
        self.database, self.offer = database, offer
        self._cache = RoomCache(database, offer)
        self._activities = Activities(on_activity)
        self._stopping = asyncio.Event()
        self._background: set[asyncio.Task[None]] = set()
        self._pending: set[asyncio.Future[None]] = set()

    @abstractmethod
    async def go_on(self) -> None:
        """Take up the rooms that were working when their process ended, and start waking rooms on time."""

    @abstractmethod
    def activity(self, room: str) -> Activity | None:
        """None while the teammate rests. On SQLite only this process's work is known."""

    @abstractmethod
    async def settle(self, room: str, seconds: float) -> None:
        """Wait until the teammate rests, for at most that long."""

    @abstractmethod
    def _wake(self, hosted: Hosted) -> None: ...

    async def room(self, room: str, member: str = OWNER) -> AsyncRoom:
        """A member's handle on a room, up to date."""
        return await (await self._cache.take(room)).handle_for(member)

    async def open(self, opening: Coroutine[Any, Any, AsyncRoom]) -> AsyncRoom:
        room = self._cache.put(Hosted(await hand_over(opening))).room
        self.wake(room.id)
        return room

    def wake(self, room: str) -> None:
        """After a command: let the teammate work on the room until it needs a person."""
        if hosted := self._cache.find(room):
            self._cache.note_servers(hosted)
            if hosted.can_go_on_here and (hosted.has_move or hosted.is_paused_by_fault):
                self._wake(hosted)

    def can_work_on(self, room: str) -> bool:
        hosted = self._cache.find(room)
        return hosted is None or hosted.can_go_on_here

    async def delete(self, room: AsyncRoom) -> None:
        try:
            await room.delete()
        finally:
            await self._cache.drop(room.id)

    def stop(self) -> None:
        """Take no new work, and cut short all but tool calls. Rooms stay as they are for the next process."""
        if not self._stopping.is_set():
            self._stopping.set()
            for task in self._background:
                task.cancel()
            for hosted in self._cache:
                if hosted.users:
                    self._see_through(hosted.cut_short(even_a_call=False))

    async def close(self) -> None:
        """Stop, and give tool calls time to finish. The next process goes on with the rooms."""
        self.stop()
        if unfinished := self._background | self._pending:
            await asyncio.wait(unfinished, timeout=GRACE_SECONDS)
        await self._cache.close()
        await asyncio.gather(*self._background, *self._pending, return_exceptions=True)

    def _keep_doing(self, *endless: Coroutine[Any, Any, None]) -> None:
        """Until `stop`."""
        for task in map(asyncio.create_task, endless):
            self._background.add(task)
            task.add_done_callback(_tell_if_broken)

    def _see_through(self, work: asyncio.Future[None]) -> None:
        """`close` waits for it."""
        self._pending.add(work)
        work.add_done_callback(self._pending.discard)

    async def _take_turn(
        self,
        hosted: Hosted,
        may_go_on: Callable[[], bool] = lambda: True,
        on_place: Callable[[int], None] = lambda rooms_ahead: None,
    ) -> None:
        try:
            with self._cache.in_use(hosted), self._activities.watching(hosted.id, on_place) as watcher:
                await hosted.take_turn(watcher, lambda: not self._stopping.is_set() and may_go_on())
        finally:
            self._cache.note_servers(hosted)


def _tell_if_broken(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        _logger.error("Background work broke off", error)


class LocalHost(Host):
    """On SQLite: this process does the work itself, in one task for each room that has some."""

    def __init__(self, database: Database, offer: Offer, on_activity: OnActivity) -> None:
        super().__init__(database, offer, on_activity)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()

    async def go_on(self) -> None:
        await self._take_up(await asyncio.to_thread(rooms.listed, self.database, status="working"))
        self._keep_doing(self._keep_time())

    def _wake(self, hosted: Hosted) -> None:
        if self._stopping.is_set():
            return
        self._woken.add(hosted.id)
        if hosted.id not in self._tasks:
            self._tasks[hosted.id] = task = asyncio.create_task(self._work(hosted))
            self._see_through(task)

    def activity(self, room: str) -> Activity | None:
        return self._activities.of_room.get(room, Activity()) if room in self._tasks else None

    async def settle(self, room: str, seconds: float) -> None:
        if seconds and (task := self._tasks.get(room)):
            stopping = asyncio.create_task(self._stopping.wait())
            try:
                await asyncio.wait([task, stopping], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
            finally:
                stopping.cancel()

    async def _work(self, hosted: Hosted) -> None:
        try:
            while hosted.id in self._woken and not self._stopping.is_set():
                self._woken.remove(hosted.id)
                await hosted.resume_after_fault()
                await self._take_turn(hosted)
        finally:
            del self._tasks[hosted.id]

    async def _take_up(self, rows: Iterable[rooms.Row]) -> None:
        for row in rows:
            try:
                hosted = await self._cache.take(row.id)
            except NoSuchRoom:
                continue  # It has just been deleted, or it is not for this host.
            except RopeteamError as error:
                _logger.warning("Room can't be taken up", error, room=row.id)
            else:
                if hosted.can_go_on_here:
                    self._wake(hosted)

    async def _keep_time(self) -> None:
        """One task serves all rooms. It asks the database, since any process may have set a wake-up."""
        tried: set[rooms.Row] = set()
        while True:
            try:
                due = set(await asyncio.to_thread(rooms.listed, self.database, due_by=time.time()))
                # A room that is still due, and unchanged, is one that this process can't carry on.
                await self._take_up(due - tried)
                tried = due
            except Exception as error:
                _logger.error("Wake-ups can't be read", error)
            await asyncio.sleep(CLOCK_SECONDS)
