"""On PostgreSQL: a room with work gets a job, and any process that can carry it on may take it."""

import asyncio
import random
import time
from contextlib import aclosing, suppress
from pathlib import Path

from ropeteam.monitoring.logger import Logger
from ropeteam.room.hosting.activity import Activity, Relay
from ropeteam.room.hosting.host import Host, OnActivity
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.hosting.room_cache import Hosted
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.wakeups import UNATTENDED_SECONDS, wake_at
from ropeteam.store import notices, wakeups
from ropeteam.store.counts import due_without_a_job
from ropeteam.store.database import Database
from ropeteam.store.jobs import Jobs, install
from ropeteam.values.errors import RopeteamError, StoreError, StoreUnreachable

COMMON_QUEUE = "rooms"
REAL_TOOLS_QUEUE = "rooms with real tools"
SLICE_SECONDS = 1.0
"""While a worker has no free place, a room that has had this long goes to the back of the queue."""

_GLANCE_SECONDS = 2.0
_QUEUED = Activity("Waiting for the teammate")

SWEEP_SECONDS = 1.0
PASSED_OVER_SECONDS = 60.0
"""How long until an unchanged room that this process can't carry on is looked at again."""

_logger = Logger(__name__)


class SharedHost(Host):
    def __init__(
        self, database: Database, offer: Offer, on_activity: OnActivity | None, concurrency: int
    ) -> None:
        super().__init__(database, offer, self._show)
        install(database)
        self._has_pages, self._on_activity = on_activity is not None, on_activity or (lambda room: None)
        self._concurrency = concurrency
        self._jobs = Jobs(database, self._advance, concurrency)
        self._relay = Relay(database, self._activities.of_room, self._on_activity)
        self._resuming: dict[str, asyncio.Task[None]] = {}
        self._settling: dict[str, set[asyncio.Event]] = {}
        self._not_before: dict[tuple[str, int], float] = {}

    async def go_on(self) -> None:
        await self._jobs.open()
        self._keep_doing(self._relay.keep_sending(), self._relay.keep_fresh())
        if self._has_pages:
            self._keep_doing(self._keep_listening())
        if self._concurrency:
            shared = [] if self.offer.only_study else [COMMON_QUEUE, REAL_TOOLS_QUEUE]
            self._keep_doing(
                self._jobs.work([self.offer.own_queue, *shared]),
                self._jobs.keep_freeing_stalled(),
                self._keep_sweeping(),
            )

    def _wake(self, hosted: Hosted) -> None:
        async def resume_and_queue() -> None:
            await hosted.resume_after_fault()
            await self._queue(hosted)

        self._see_through(task := asyncio.create_task(resume_and_queue()))
        if hosted.is_paused_by_fault:
            self._resuming[hosted.id] = task
            task.add_done_callback(lambda _: self._resuming.pop(hosted.id, None))

    def activity(self, room: str) -> Activity | None:
        if (hosted := self._cache.find(room)) is None:
            return None
        if own := self._activities.of_room.get(room):
            return own
        heard = self._relay.heard_of(room)
        if hosted.state.status == "working":
            return heard or (_QUEUED if hosted.can_go_on_here else None)
        return heard if heard and not hosted.is_at_rest else None

    async def settle(self, room: str, seconds: float) -> None:
        """The log says when a room rests, so it doesn't matter which process works on it."""
        if not (seconds and (hosted := self._cache.find(room))):
            return
        changed = asyncio.Event()
        self._settling.setdefault(hosted.id, set()).add(changed)
        try:
            with self._cache.in_use(hosted), suppress(TimeoutError, NoSuchRoom):
                async with asyncio.timeout(seconds):
                    if resuming := self._resuming.get(hosted.id):
                        await asyncio.wait([resuming])
                    while not self._stopping.is_set() and self._is_worth_waiting_for(hosted):
                        with suppress(StoreUnreachable):
                            await hosted.refresh()
                        if self._is_worth_waiting_for(hosted):
                            with suppress(TimeoutError):  # A call's deadline passes without a notice.
                                async with asyncio.timeout(_GLANCE_SECONDS):
                                    await changed.wait()
                            changed.clear()
        finally:
            self._settling[hosted.id].remove(changed)
            if not self._settling[hosted.id]:
                del self._settling[hosted.id]

    def stop(self) -> None:
        super().stop()
        self._stir(*self._settling)

    async def close(self) -> None:
        await super().close()
        await self._jobs.close()

    def _is_worth_waiting_for(self, hosted: Hosted) -> bool:
        return hosted.can_go_on_here and not hosted.is_at_rest

    async def _queue(self, hosted: Hosted) -> bool:
        """Give the room a job. False if that is for another process to do."""
        if not hosted.can_go_on_here:
            return False
        sources = hosted.state.opened.sources
        if hosted.state.model is None or sources.functions or self.offer.only_study:
            queue = self.offer.own_queue
        else:
            queue = REAL_TOOLS_QUEUE if sources.python_files or sources.mcp_files else COMMON_QUEUE
        await self._jobs.add(hosted.id, queue)
        return True

    async def _advance(self, room: str) -> None:
        """The job. Whatever keeps it from the room, the sweep comes back to it."""
        slice_end, has_yielded = time.monotonic() + SLICE_SECONDS, False

        def may_go_on() -> bool:
            nonlocal has_yielded
            has_yielded = self._jobs.is_full and time.monotonic() > slice_end
            return not has_yielded

        with suppress(RopeteamError):
            hosted = await self._cache.take(room)
            if hosted.can_go_on_here:
                with self._jobs.standing_aside() as stand_aside:
                    await self._take_turn(hosted, may_go_on, lambda ahead: stand_aside(ahead > 0))
                if (has_yielded or self._stopping.is_set()) and hosted.has_move:
                    await self._queue(hosted)

    def _show(self, room: str) -> None:
        self._on_activity(room)
        self._relay.send(room)

    async def _keep_listening(self) -> None:
        async with aclosing(notices.heard(self.database)) as heard:
            async for notice in heard:
                if notice.text:
                    self._relay.take(*notice)
                else:
                    self._stir(*(self._settling if notice == notices.GAP else [notice.topic]))

    def _stir(self, *rooms: str) -> None:
        for room in rooms:
            for changed in self._settling.get(room, ()):
                changed.set()

    async def _keep_sweeping(self) -> None:
        """Find the rooms that are due and have no job, whichever process left them so."""
        has_begun, is_down = False, False
        while True:
            try:
                await asyncio.to_thread(self.database.check_format)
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
        install(self.database)
        wakeups.set_for_working_rooms(self.database, time.time())

    async def _sweep(self) -> None:
        due = (await asyncio.to_thread(due_without_a_job, self.database, time.time())).items()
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
            hosted = await self._cache.take(room)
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
