"""Finding each room that starts waiting, whichever process made it wait, and telling the receivers."""

import asyncio
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Protocol

from ropeteam.monitoring.logger import Logger
from ropeteam.room.events import Asked
from ropeteam.room.handle import Handle
from ropeteam.room.views.scene import Scene
from ropeteam.room.views.view import RoomView, Waiting
from ropeteam.store import notices, notifications, rooms
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError, StoreError, StoreUnreachable

_DELAYS_SECONDS = (0, 2, 15)
_GATHER_SECONDS = 0.1
_MOST_NAMED = 500

_logger = Logger(__name__)


@dataclass(frozen=True)
class News:
    view: RoomView
    waits: tuple[Waiting, ...]
    """Those of the view's that are new."""
    room_url: str
    """It holds no token: more people may read a channel than may decide, and services open links."""
    is_of_a_study: bool = False
    id: str = field(default_factory=lambda: f"msg_{token_hex(12)}")
    """The same at each try, so that a receiver can tell a repeat."""

    @property
    def card_url(self) -> str:
        first = self.waits[0]
        return f"{self.room_url}/plan#{'plan' if first.kind == 'plan' else f'wait-{first.id}'}"


class Receiver(Protocol):
    name: str
    """For the log, so never its URL, which often holds a key."""

    async def send(self, news: News) -> bool:
        """One try. False if another is needed."""


class Notifier:
    """Every server hears of a wait, and the one that claims it in the database tells."""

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
        of_room: defaultdict[str, list[notifications.Unsent]] = defaultdict(list)
        for each in await asyncio.to_thread(notifications.unsent, database, among, Asked.type, self._since):
            of_room[each.room].append(each)
        for room, untold in of_room.items():
            try:
                scene = await asyncio.to_thread((await self._open_room(room)).scene)
            except StoreUnreachable:
                raise
            except RopeteamError:
                continue
            asked = {Asked.model_validate_json(each.payload).wait.id for each in untold}
            waits = _waits_to_tell(scene, asked)
            study = await asyncio.to_thread(rooms.study_of, database, room)
            if await asyncio.to_thread(notifications.claim, database, untold[-1]) and waits:
                yield News(scene.view, waits, f"{self._site_url}/rooms/{room}", study is not None)


async def tell(room: Handle, new_waits: set[str], site_url: str, receivers: Sequence[Receiver]) -> None:
    """For a gate, which knows its own rooms' waits."""
    scene = await asyncio.to_thread(room.scene)
    if waits := _waits_to_tell(scene, new_waits):
        news = News(scene.view, waits, f"{site_url}/rooms/{room.id}")
        await asyncio.gather(*(_deliver(news, each) for each in receivers))


def _waits_to_tell(scene: Scene, new: set[str]) -> tuple[Waiting, ...]:
    """Each edit makes the plan wait anew, which is no news to someone who is editing it."""
    waits = (wait for wait in scene.view.waiting if wait.id in new)
    return tuple(wait for wait in waits if wait.kind != "plan" or not scene.is_plan_edited)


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
