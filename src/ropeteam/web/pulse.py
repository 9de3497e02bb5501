"""One watch on the database for all streams, so that events from any process reach them."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

_GLANCE_SECONDS = 0.1
_LONGEST_SILENCE_SECONDS = 5.0


class Pulse:
    def __init__(self, database: Database, unlogged: Callable[[], object]) -> None:
        """`unlogged` gives a value that differs when something changes outside the database."""
        self._database, self._unlogged = database, unlogged
        self._next_beat = asyncio.Event()
        self._watch: asyncio.Task[None] | None = None
        self._is_stopped = False
        self.listeners = 0

    async def beats(self) -> AsyncGenerator[None, None]:
        """Yields at once, after each change, and every few seconds, since tokens expire without a change."""
        self.listeners += 1
        self._watch = self._watch or asyncio.create_task(self._keep_watch())
        try:
            while not self._is_stopped:
                beat = self._next_beat
                yield
                with suppress(TimeoutError):
                    await asyncio.wait_for(beat.wait(), _LONGEST_SILENCE_SECONDS)
        finally:
            self.listeners -= 1

    def beat(self) -> None:
        self._next_beat.set()
        self._next_beat = asyncio.Event()

    def stop(self) -> None:
        self._is_stopped = True
        self.beat()

    async def _keep_watch(self) -> None:
        seen = None
        while self.listeners and not self._is_stopped:
            with suppress(StoreError):
                now = (await asyncio.to_thread(rooms.change_mark, self._database), self._unlogged())
                if now != seen:
                    seen = now
                    self.beat()
            await asyncio.sleep(_GLANCE_SECONDS)
        self._watch = None
