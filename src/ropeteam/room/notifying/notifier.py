"""Finding each room that starts waiting, whichever process made it wait, and telling the receivers."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing

from ropeteam.monitoring.logger import Logger
from ropeteam.room.events import Asked
from ropeteam.room.handle import Handle
from ropeteam.room.notifying.news import News, Receiver
from ropeteam.store import notices, rooms, told
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError, StoreError, StoreUnreachable

_DELAYS_SECONDS = (0, 2, 15)
_GATHER_SECONDS = 0.1
_MOST_NAMED = 500

_logger = Logger(__name__)


class Notifier:
    """Every process that has one hears of a wait, and the one that claims it in the database tells."""

    def __init__(
        self,
        database: Database,
        open_room: Callable[[str], Awaitable[Handle]],
        site_url: str,
        receivers: Sequence[Receiver],
    ) -> None:
        self._database, self._open_room = database, open_room
        self._site_url, self._receivers = site_url, receivers
        self._since = time.time()  # Earlier waits were told of by an earlier run, or their people know.
        self._changed: set[str] = set()
        self._has_changes = asyncio.Event()

    async def keep_telling(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._listen())
            while True:
                await self._has_changes.wait()
                self._has_changes.clear()
                changed, self._changed = self._changed, set()
                try:
                    async for news in self._news_among(changed):
                        for receiver in self._receivers:
                            tasks.create_task(_deliver(news, receiver))
                except StoreError:
                    self._note(*changed)
                await asyncio.sleep(_GATHER_SECONDS)

    async def _listen(self) -> None:
        async with aclosing(notices.heard(self._database)) as heard:
            async for notice in heard:
                if not notice.text:
                    self._note(notice.topic)

    def _note(self, *topics: str) -> None:
        self._changed.update(topics)
        self._has_changes.set()

    async def _news_among(self, changed: set[str]) -> AsyncIterator[News]:
        database = self._database
        among = None if notices.GAP.topic in changed or len(changed) > _MOST_NAMED else changed
        of_room: defaultdict[str, list[told.Untold]] = defaultdict(list)
        for each in await asyncio.to_thread(told.untold, database, among, Asked.type, self._since):
            of_room[each.room].append(each)
        for room, untold in of_room.items():
            try:
                scene = await asyncio.to_thread((await self._open_room(room)).scene)
            except StoreUnreachable:
                raise
            except RopeteamError:
                continue
            asked = {Asked.model_validate_json(each.payload).wait.id for each in untold}
            # Each edit makes the plan wait anew, which is no news to someone who is editing it.
            waits = tuple(
                wait
                for wait in scene.view.waiting
                if wait.id in asked and (wait.kind != "plan" or not scene.is_plan_edited)
            )
            study = await asyncio.to_thread(rooms.study_of, database, room)
            if await asyncio.to_thread(told.claim, database, untold[-1]) and waits:
                yield News(scene.view, waits, f"{self._site_url}/rooms/{room}", study is not None)


async def _deliver(news: News, receiver: Receiver) -> None:
    fault = None
    try:
        for delay in _DELAYS_SECONDS:
            await asyncio.sleep(delay)
            if await receiver.send(news):
                return
    except Exception as error:  # It would end the telling of every later wait.
        fault = error
    _logger.warning("News of a wait not delivered", fault, receiver=receiver.name, room=news.view.room)
