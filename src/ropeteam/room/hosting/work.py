"""Getting the teammate's work done: what both engines share, and SQLite's way."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import replace
from typing import Any

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.activity import Activities, Activity
from ropeteam.room.hosting.room_cache import Hosted, RoomCache
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError

GRACE_SECONDS = 20.0
"""How long a process that is stopping waits for its tool calls."""

_logger = Logger(__name__)

CLOCK_SECONDS = 1.0


class Work(ABC):
    def __init__(self, database: Database, cache: RoomCache, on_activity: Callable[[str], None]) -> None:
        self._database, self._cache = database, cache
        self._activities = Activities(on_activity)
        self._stopping = asyncio.Event()
        self._background: set[asyncio.Task[None]] = set()
        self._pending: set[asyncio.Future[None]] = set()

    @abstractmethod
    async def start(self) -> None: ...

    @abstractmethod
    def can_work_on(self, hosted: Hosted) -> bool: ...

    @abstractmethod
    def wake(self, hosted: Hosted) -> None: ...

    @abstractmethod
    def activity(self, hosted: Hosted) -> Activity | None: ...

    @abstractmethod
    async def settle(self, hosted: Hosted, seconds: float) -> None: ...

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
            with self._cache.in_use(hosted), self._activities.watching(hosted.id) as watcher:
                watcher = replace(watcher, on_place=on_place)
                await hosted.take_turn(watcher, lambda: not self._stopping.is_set() and may_go_on())
        finally:
            self._cache.note_servers(hosted)


def _tell_if_broken(task: asyncio.Task[None]) -> None:
    if not task.cancelled() and (error := task.exception()):
        _logger.error("Background work broke off", error)


class LocalWork(Work):
    """On SQLite: this process does the work itself, in one task for each room that has some."""

    def __init__(self, database: Database, cache: RoomCache, on_activity: Callable[[str], None]) -> None:
        super().__init__(database, cache, on_activity)
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._woken: set[str] = set()

    async def start(self) -> None:
        await self._take_up(await asyncio.to_thread(rooms.listed, self._database, status="working"))
        self._keep_doing(self._keep_time())

    def can_work_on(self, hosted: Hosted) -> bool:
        return hosted.has_tools_here

    def wake(self, hosted: Hosted) -> None:
        if self._stopping.is_set():
            return
        self._woken.add(hosted.id)
        if hosted.id not in self._tasks:
            self._tasks[hosted.id] = task = asyncio.create_task(self._work(hosted))
            self._see_through(task)

    def activity(self, hosted: Hosted) -> Activity | None:
        return self._activities.of_room.get(hosted.id, Activity()) if hosted.id in self._tasks else None

    async def settle(self, hosted: Hosted, seconds: float) -> None:
        if task := self._tasks.get(hosted.id):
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
                if self.can_work_on(hosted):
                    self.wake(hosted)

    async def _keep_time(self) -> None:
        """One task serves all rooms. It asks the database, since any process may have set a wake-up."""
        tried: set[rooms.Row] = set()
        while True:
            try:
                due = set(await asyncio.to_thread(rooms.listed, self._database, due_by=time.time()))
                # A room that is still due, and unchanged, is one that this process can't carry on.
                await self._take_up(due - tried)
                tried = due
            except Exception as error:
                _logger.error("Wake-ups can't be read", error)
            await asyncio.sleep(CLOCK_SECONDS)
