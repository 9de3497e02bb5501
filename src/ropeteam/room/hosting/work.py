"""What the two ways of getting the teammate's work done have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from dataclasses import replace
from typing import Any

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.activity import Activities, Activity
from ropeteam.room.hosting.hosted import Hosted
from ropeteam.room.hosting.shelf import Shelf
from ropeteam.store.database import Database

GRACE_SECONDS = 20.0
"""How long a process that is stopping waits for its tool calls."""

_logger = Logger(__name__)


class Work(ABC):
    def __init__(self, database: Database, shelf: Shelf, on_activity: Callable[[str], None]) -> None:
        self._database, self._shelf = database, shelf
        self._activities = Activities(on_activity)
        self._stopping = asyncio.Event()
        self._chores: set[asyncio.Task[None]] = set()
        self._errands: set[asyncio.Future[None]] = set()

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
            for chore in self._chores:
                chore.cancel()
            for hosted in self._shelf:
                if hosted.users:
                    self._see_through(hosted.cut_short(even_a_call=False))

    async def close(self) -> None:
        self.stop()
        if unfinished := self._chores | self._errands:
            await asyncio.wait(unfinished, timeout=GRACE_SECONDS)
        await self._shelf.close()
        await asyncio.gather(*self._chores, *self._errands, return_exceptions=True)

    def _keep_doing(self, *chores: Coroutine[Any, Any, None]) -> None:
        """Until `stop`."""
        for task in map(asyncio.create_task, chores):
            self._chores.add(task)
            task.add_done_callback(_tell_if_broken)

    def _see_through(self, errand: asyncio.Future[None]) -> None:
        """`close` waits for it."""
        self._errands.add(errand)
        errand.add_done_callback(self._errands.discard)

    async def _take_turn(
        self,
        hosted: Hosted,
        may_go_on: Callable[[], bool] = lambda: True,
        on_place: Callable[[int], None] = lambda rooms_ahead: None,
    ) -> None:
        try:
            with self._shelf.in_use(hosted), self._activities.watching(hosted.id) as watcher:
                watcher = replace(watcher, on_place=on_place)
                await hosted.take_turn(watcher, lambda: not self._stopping.is_set() and may_go_on())
        finally:
            self._shelf.note_servers(hosted)


def _tell_if_broken(chore: asyncio.Task[None]) -> None:
    if not chore.cancelled() and (error := chore.exception()):
        _logger.error("Background work broke off", error)
