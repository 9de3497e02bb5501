"""Keeping many rooms going in one long-lived process. An idle room has no task, no thread and no job."""

from collections.abc import Callable, Coroutine
from typing import Any

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.events import OWNER
from ropeteam.room.hosting.activity import Activity
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.room_cache import Hosted, RoomCache
from ropeteam.room.hosting.work import LocalWork, Work
from ropeteam.store.database import Database

CONCURRENCY = 32


class Host:
    """Its methods belong to one event loop."""

    def __init__(
        self,
        database: Database,
        offer: Offer,
        *,
        on_activity: Callable[[str], None] | None = None,
        concurrency: int = CONCURRENCY,
    ) -> None:
        """`on_activity` gets the id of a room whose activity has changed. A host with no pages needs none.

        On PostgreSQL it works on at most `concurrency` rooms at once, and with 0 leaves all to workers.
        """
        self.database, self.offer = database, offer
        self._cache = RoomCache(database, offer)
        self._work: Work
        if database.is_postgresql:
            from ropeteam.room.hosting.shared_work import SharedWork

            self._work = SharedWork(database, self._cache, on_activity, offer, concurrency)
        else:
            self._work = LocalWork(database, self._cache, on_activity or (lambda room: None))

    async def go_on(self) -> None:
        """Take up the rooms that were working when their process ended, and start waking rooms on time."""
        await self._work.start()

    async def room(self, room: str, member: str = OWNER) -> AsyncRoom:
        """A member's handle on a room, up to date."""
        return (await self._cache.take(room)).room.for_member(member)

    async def open(self, opening: Coroutine[Any, Any, AsyncRoom]) -> AsyncRoom:
        room = self._cache.put(Hosted(await hand_over(opening))).room
        self.wake(room.id)
        return room

    def wake(self, room: str) -> None:
        """After a command: let the teammate work on the room until it needs a person."""
        if hosted := self._cache.find(room):
            self._cache.note_servers(hosted)
            if self._work.can_work_on(hosted) and (hosted.has_move or hosted.is_paused_by_fault):
                self._work.wake(hosted)

    def activity(self, room: str) -> Activity | None:
        """None while the teammate rests. On SQLite only this process's work is known."""
        hosted = self._cache.find(room)
        return self._work.activity(hosted) if hosted else None

    def can_work_on(self, room: str) -> bool:
        hosted = self._cache.find(room)
        return hosted is None or self._work.can_work_on(hosted)

    async def settle(self, room: str, seconds: float) -> None:
        """Wait until the teammate rests, for at most that long."""
        if seconds and (hosted := self._cache.find(room)):
            await self._work.settle(hosted, seconds)

    async def delete(self, room: AsyncRoom) -> None:
        try:
            await room.delete()
        finally:
            await self._cache.drop(room.id)

    def stop(self) -> None:
        """Take no new work, and cut the model's work short."""
        self._work.stop()

    async def close(self) -> None:
        """Stop, and give tool calls time to finish. The next process goes on with the rooms."""
        await self._work.close()
