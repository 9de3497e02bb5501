"""The rooms that a process keeps in memory, their tool servers, and the teammate's turns at them."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice

from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Logger
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.events import OWNER
from ropeteam.room.handle import PartHandle
from ropeteam.room.hosting.offer import Offer
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.rules.commands import resume_after_fault
from ropeteam.room.state import State
from ropeteam.room.teammate import runner
from ropeteam.room.teammate.attempts import is_calling
from ropeteam.room.teammate.workbench import Watcher, Workbench
from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError, StoreUnreachable

_logger = Logger(__name__)

ROOMS_IN_MEMORY = 1_000
IDLE_ROOMS_WITH_SERVERS = 8
LATE_RESULT_SECONDS = 600
"""An idle room keeps its servers for this long at least, if a call that timed out may still be answered."""


class Hosted(PartHandle):
    """Its methods belong to the host's loop. The teammate works on another, so it never holds that one up."""

    def __init__(self, room: AsyncRoom, *, has_tools_here: bool = True, has_model_here: bool = True) -> None:
        super().__init__(room)
        self.room = room
        self.has_tools_here = has_tools_here
        """False where its tools are functions of another program, which must carry it on."""
        self.has_model_here = has_model_here
        """The same for a model object, if the room remembers no model."""
        self.users = 0
        """While it has any, it stays in memory with its tools."""
        self._moves: set[asyncio.Task[None]] = set()

    @property
    def state(self) -> State:
        return self._log.state()

    @property
    def can_go_on_here(self) -> bool:
        """On PostgreSQL a room that was given a model object is left to a process that has one."""
        has_model = self.has_model_here or self.state.model is not None
        return self.has_tools_here and (has_model or not self._log.database.is_postgresql)

    @property
    def has_move(self) -> bool:
        try:
            return runner.has_move(self.state)
        except Exception:
            return True  # Its turn meets the same fault, and pauses the room.

    @property
    def is_at_rest(self) -> bool:
        return not self.has_move and all(
            each.is_held_by_question for each in self.state.with_status("started")
        )

    @property
    def is_paused_by_fault(self) -> bool:
        return self.state.paused is not None and not self.state.is_held

    @property
    def awaits_late_result(self) -> bool:
        return self._bench.awaits_late_result

    async def handle_for(self, member: str) -> AsyncRoom:
        await self._log.load_state(member)
        return self.room.for_member(member)

    async def resume_after_fault(self) -> None:
        if self.is_paused_by_fault:
            with suppress(RopeteamError):  # It then stays paused, in plain sight.
                await asyncio.to_thread(self._log.commit, resume_after_fault)

    async def set_next_wake_up(self) -> None:
        await asyncio.to_thread(runner.set_next_wake_up, self._log, self.state)

    async def take_turn(self, watcher: Watcher, may_go_on: Callable[[], bool]) -> None:
        """Make moves until the room rests. A fault pauses the room, unless it is `StoreUnreachable`."""
        self.watch(watcher)
        began = time.monotonic()
        await hand_over(self._until_over(may_go_on))
        metrics.ADVANCE_SECONDS.observe(seconds := time.monotonic() - began)
        _logger.info("Room advanced", room=self.id, status=self.state.status, seconds=round(seconds, 3))

    def cut_short(self, *, even_a_call: bool) -> asyncio.Future[None]:
        async def cancel() -> None:
            if self._moves and (even_a_call or not is_calling(self.id)):
                for task in self._moves:
                    task.cancel()
                await asyncio.wait(self._moves)

        return hand_over(cancel())

    async def drop(self) -> None:
        was_calling = is_calling(self.id)
        await self.cut_short(even_a_call=True)
        await hand_over(self.close())
        if was_calling:
            with suppress(RopeteamError):  # Other machines would have to wait for the call's deadline.
                await self.refresh()

    async def _until_over(self, may_go_on: Callable[[], bool]) -> None:
        task = asyncio.create_task(self._make_moves(may_go_on))
        self._moves.add(task)
        task.add_done_callback(self._moves.discard)
        await asyncio.wait([task])
        if not task.cancelled():
            task.result()

    async def _make_moves(self, may_go_on: Callable[[], bool]) -> None:
        on_wait = partial(self._bench.watcher.on_activity, "Working in another process")
        try:
            async with runner.locked_alone(self._log, on_wait), self._bench.in_use:
                await runner.carry_on(self._log, self._bench, may_go_on)
        except NoSuchRoom:
            return
        except StoreUnreachable:
            raise
        except Exception as error:
            # Nobody awaits this work, so a fault must show in the room and not leave it working for ever.
            _logger.error("Room broke off", error, room=self.id)
            cause = str(error) if isinstance(error, RopeteamError) else "The server's output has the cause."
            with suppress(Exception):
                await self.room.pause(f"The teammate broke off. {cause}", hold=False)


class RoomCache:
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
        if log.is_of_a_study:
            log.entries(OWNER)  # The conductor goes through them on the event loop.
        sources = state.opened.sources
        offered = self._offer.functions
        functions = offered if sources.functions == tuple(each.__name__ for each in offered) else []
        model = self._offer.model_object(room)
        handle = AsyncRoom(log, Workbench(sources, functions, model), OWNER)
        has_tools = bool(functions or not sources.functions or state.gate)  # A gate sends its own calls.
        return Hosted(handle, has_tools_here=has_tools, has_model_here=model is not None)
