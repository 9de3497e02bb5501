"""On PostgreSQL: finding the rooms that are due and have no job, whichever process left them so."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.hosted import Hosted
from ropeteam.room.hosting.shelf import Shelf
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.wakeups import UNATTENDED_SECONDS, wake_at
from ropeteam.store import wakeups
from ropeteam.store.database import Database
from ropeteam.store.jobs.counts import due_without_a_job
from ropeteam.store.jobs.tables import install
from ropeteam.values.errors import StoreError, StoreUnreachable

SWEEP_SECONDS = 1.0
PASSED_OVER_SECONDS = 60.0
"""How long until an unchanged room that this process can't carry on is looked at again."""

_logger = Logger(__name__)


class Sweep:
    def __init__(self, database: Database, shelf: Shelf, queue: Callable[[Hosted], Awaitable[bool]]) -> None:
        """`queue` gives a room a job, or says False if that is for another process to do."""
        self._database, self._shelf, self._queue = database, shelf, queue
        self._not_before: dict[tuple[str, int], float] = {}

    async def keep_sweeping(self) -> None:
        has_begun, is_down = False, False
        while True:
            try:
                await asyncio.to_thread(self._database.check_format)
                if is_down or not has_begun:
                    await asyncio.to_thread(self._begin)
                    has_begun = True
                await self._sweep()
            except StoreError as error:
                if not is_down:
                    _logger.warning("Database unreachable", error)
                is_down = True
            else:
                if is_down:
                    _logger.warning("Database reached again")
                is_down = False
            await asyncio.sleep(SWEEP_SECONDS)

    def _begin(self) -> None:
        """Again after each outage, since the database may have been made anew from a backup."""
        install(self._database)
        wakeups.set_for_working_rooms(self._database, time.time())

    async def _sweep(self) -> None:
        due = (await asyncio.to_thread(due_without_a_job, self._database, time.time())).items()
        self._not_before = {key: at for key, at in self._not_before.items() if at > time.time()}
        unseen, end = list(due - self._not_before.keys()), time.monotonic() + SWEEP_SECONDS
        random.shuffle(unseen)  # After an outage many are due, and every worker finds the same ones.
        for room, seq in unseen:
            self._not_before[room, seq] = await self._look_at(room)
            if time.monotonic() > end:
                break  # By now others have seen to some of the rest.

    async def _look_at(self, room: str) -> float:
        """Gives the time before which there is no need to look again, unless the room changes."""
        much_later = time.time() + PASSED_OVER_SECONDS
        try:
            hosted = await self._shelf.take(room)
            if not hosted.has_move:
                await hosted.set_next_wake_up()
                return 0
            if _has_its_files_here(hosted) and await self._queue(hosted):
                return time.time() + UNATTENDED_SECONDS
            return min(much_later, wake_at(hosted.state) or much_later)
        except StoreUnreachable:
            raise
        except Exception as error:
            if not isinstance(error, NoSuchRoom):
                _logger.warning("Room can't be taken up", error, room=room)
            return much_later


def _has_its_files_here(hosted: Hosted) -> bool:
    sources = hosted.state.opened.sources
    return all(Path(file).exists() for file in (*sources.python_files, *sources.mcp_files))
