"""Moves that follow at once on one another share a transaction, since the disk is most of their cost."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import ExitStack, asynccontextmanager

from ropeteam.room import events as e
from ropeteam.room.copying import replace
from ropeteam.room.fold import after
from ropeteam.room.log import Deed, Log
from ropeteam.room.teammate.meanwhile import Meanwhile
from ropeteam.values.base import Json
from ropeteam.values.errors import StoreUnreachable

_MOMENT_SECONDS = 0.01


class Batch:
    """Events that are folded, and not yet written. If the room moves on first, they are all dropped."""

    def __init__(self, log: Log, on_change: Callable[[], None]) -> None:
        self.log, self._on_change = log, on_change
        self.state = log.state()
        """With the unwritten events. Its `seq` is that of the last written one."""
        self.held = ExitStack()
        """Is closed once the unwritten events are written, or made up for."""
        self._unwritten: list[Deed] = []
        self._otherwise: Callable[[], Awaitable[None]] | None = None
        self._is_lost = False

    @property
    def is_empty(self) -> bool:
        return not self._unwritten

    @property
    def world_state(self) -> Json:
        changes = [event.state for _, event in self._unwritten if isinstance(event, e.WorldChanged)]
        return changes[-1] if changes else self.log.world_state

    @property
    def is_outdated(self) -> bool:
        """An invitation or a note has no bearing on the work, and minutes of it shouldn't be lost to one."""
        news = self.log.entries(e.TEAMMATE, since=self.state.seq)
        return self._is_lost or any(entry.event.interrupts for entry in news)

    def follow_log(self) -> None:
        """Go on from all that this process has read, unless events wait to be written."""
        if self.is_empty:
            self.state, self._is_lost = self.log.state(), False

    def add_unless_outdated(self, events: Sequence[e.Event]) -> bool:
        """For events that took some time to work out."""
        latest = self.log.state()
        if self.is_outdated:
            return False
        self.state = latest if self.is_empty else self.state
        self.add(events)
        return True

    def add(
        self,
        events: Sequence[e.Event],
        actor: str = e.TEAMMATE,
        *,
        otherwise: Callable[[], Awaitable[None]] | None = None,
    ) -> None:
        """`otherwise` makes up for events that must not be dropped. It can't count on their being absent."""
        self.state = after(self.state, events, actor)
        self._unwritten += [(actor, event) for event in events]
        self._otherwise = otherwise or self._otherwise

    async def write(self) -> bool:
        """False if the events were dropped, or may have been."""
        if self.is_empty:
            return not self._is_lost
        deeds, otherwise = self._unwritten, self._otherwise
        self._unwritten, self._otherwise, self._is_lost = [], None, True  # Until it is known to be written.
        with self.held:
            try:
                if await asyncio.to_thread(self._write_or_catch_up, deeds):
                    self.state, self._is_lost = replace(self.state, seq=self.state.seq + len(deeds)), False
            except StoreUnreachable:
                if otherwise is None:
                    raise
            finally:
                if otherwise and self._is_lost:
                    await otherwise()
        self._on_change()
        return not self._is_lost

    @asynccontextmanager
    async def not_held_up(self) -> AsyncIterator[None]:
        """If the block takes more than a moment, the events are written meanwhile."""
        writing = Meanwhile(_MOMENT_SECONDS, self.write)
        try:
            yield
        finally:
            await writing.finish()

    def _write_or_catch_up(self, deeds: Sequence[Deed]) -> bool:
        if not (is_written := self.log.write(deeds, self.state)):
            self.log.catch_up()
        return is_written
