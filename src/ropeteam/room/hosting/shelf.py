"""The rooms that a process keeps in memory, and the few of them that keep their tool servers."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.events import OWNER
from ropeteam.room.hosting.hosted import Hosted
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.store import rooms
from ropeteam.store.database import Database

ROOMS_IN_MEMORY = 1_000
IDLE_ROOMS_WITH_SERVERS = 8
LATE_RESULT_SECONDS = 600
"""An idle room keeps its servers for this long at least, if a call that timed out may still be answered."""


class Shelf:
    def __init__(self, database: Database, offer: Offer) -> None:
        self._database, self._offer = database, offer
        self._rooms: OrderedDict[str, Hosted] = OrderedDict()
        self._with_servers: dict[Hosted, float] = {}
        self._closing: set[asyncio.Future[None]] = set()

    def __iter__(self) -> Iterator[Hosted]:
        return iter(list(self._rooms.values()))

    def find(self, room: str) -> Hosted | None:
        return self._rooms.get(room)

    async def take(self, room: str) -> Hosted:
        """Up to date, with overdue deadlines and lost calls logged."""
        if hosted := self._rooms.get(room):
            try:
                await self.put(hosted).refresh()
            except NoSuchRoom:
                await self.drop(room)  # It may have been deleted and then restored.
            else:
                return hosted
        hosted = self.put(await asyncio.to_thread(self._load, room))
        await hosted.refresh()
        return hosted

    def put(self, hosted: Hosted) -> Hosted:
        hosted = self._rooms.setdefault(hosted.id, hosted)
        self._rooms.move_to_end(hosted.id)
        spare = (
            each
            for each in self._rooms.values()
            if not each.users and each not in self._with_servers and each is not hosted
        )
        for oldest in list(islice(spare, max(len(self._rooms) - ROOMS_IN_MEMORY, 0))):
            del self._rooms[oldest.id]
        return hosted

    @contextmanager
    def in_use(self, hosted: Hosted) -> Iterator[None]:
        hosted.users += 1
        try:
            yield
        finally:
            hosted.users -= 1

    def note_servers(self, hosted: Hosted) -> None:
        """This room may have started its servers, so those of the longest idle rooms are stopped."""
        if hosted.state.opened.sources.mcp_files and self._rooms.get(hosted.id) is hosted:
            self._with_servers.pop(hosted, None)
            self._with_servers[hosted] = now = time.monotonic()
            idle = [each for each in self._with_servers if not each.users]
            for oldest in idle[:-IDLE_ROOMS_WITH_SERVERS]:
                if not oldest.awaits_late_result or self._with_servers[oldest] < now - LATE_RESULT_SECONDS:
                    del self._with_servers[oldest]
                    self._closing.add(closing := hand_over(oldest.close_when_idle()))
                    closing.add_done_callback(self._closing.discard)

    async def drop(self, room: str) -> None:
        if hosted := self._rooms.pop(room, None):
            self._with_servers.pop(hosted, None)
            await hosted.drop()

    async def close(self) -> None:
        await asyncio.gather(*map(self.drop, list(self._rooms)), *self._closing)

    def _load(self, room: str) -> Hosted:
        if (study := self._offer.only_study) and rooms.study_of(self._database, room) != study:
            raise NoSuchRoom(room)
        log = Log(self._database, room)
        state = log.catch_up()
        sources = state.opened.sources
        offered = self._offer.functions
        functions = offered if sources.functions == tuple(each.__name__ for each in offered) else []
        model = self._offer.model_object(room)
        return Hosted(
            AsyncRoom(log, Workbench(sources, functions, model), OWNER),
            has_tools_here=bool(
                functions or not sources.functions or state.gate
            ),  # A gate sends its own calls.
            has_model_here=model is not None,
        )
