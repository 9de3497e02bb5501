"""Server-sent events. A change wakes only the streams that it concerns, and one watch serves them all."""

import asyncio
import json
import random
import time
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import aclosing, suppress

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from ropeteam.room.refusals import NoSuchRoom, NotAllowed, Outdated
from ropeteam.store import notices
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

SILENCE_SECONDS = 5.0
_ANY_TOPIC = "*"
_GLANCE_SECONDS = 0.25
_REST_FOR_EACH_SECOND_OF_WORK = 4
_LONGEST_REST_SECONDS = 2.0

MOST_STREAMS = 5_000

Latest = Mapping[str, object]
"""The latest value of each kind of event. Only those that have changed are sent."""


class Pulse:
    def __init__(self, database: Database, unlogged: Callable[[], object]) -> None:
        """`unlogged` gives a value that differs when something outside the database changes for everyone."""
        self._database, self._unlogged = database, unlogged
        self._followers: defaultdict[str, set[asyncio.Event]] = defaultdict(set)
        self._everyone: set[asyncio.Event] = set()
        self._watches: list[asyncio.Task[None]] = []
        self._is_stopped = False

    @property
    def listeners(self) -> int:
        return len(self._everyone)

    def stream(
        self,
        look: Callable[[], Awaitable[Latest]],
        topics: Collection[str] | None = None,
        silence: float = SILENCE_SECONDS,
    ) -> StreamingResponse:
        """It looks at each beat for these topics."""
        if self.listeners >= MOST_STREAMS:
            raise HTTPException(429, "Too many streams are open. Close some pages, then try again.")
        events = _events(self.beats(topics, silence), look)
        return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})

    async def beats(
        self, topics: Collection[str] | None = None, silence: float = SILENCE_SECONDS
    ) -> AsyncGenerator[None, None]:
        """Yields at once, after a change to one of the topics, and within `silence` seconds in any case.

        With no topics given, any stored change counts. Tokens expire, and notices get lost, without a change.
        """
        woken = asyncio.Event()
        followed = {_ANY_TOPIC} if topics is None else set(topics)
        self._join(woken, followed)
        try:
            while not self._is_stopped:
                woken.clear()
                began = time.monotonic()
                yield
                if topics is None:  # On a busy server there is always a change, and it would never rest.
                    rest = (time.monotonic() - began) * _REST_FOR_EACH_SECOND_OF_WORK
                    await asyncio.sleep(min(rest, _LONGEST_REST_SECONDS))
                with suppress(TimeoutError):
                    # Streams that were woken together drift apart again.
                    async with asyncio.timeout(silence * random.uniform(0.8, 1)):
                        await woken.wait()
        finally:
            self._leave(woken, followed)

    def beat(self, topic: str | None = None) -> None:
        """Wake this process's followers of a topic, or else everyone. `notices.announce` reaches further."""
        for woken in self._everyone if topic is None else self._followers.get(topic, ()):
            woken.set()

    def stop(self) -> None:
        self._is_stopped = True
        self.beat()

    def _join(self, woken: asyncio.Event, topics: Collection[str]) -> None:
        if not self._everyone:
            self._watches = [asyncio.create_task(each) for each in (self._listen(), self._watch_unlogged())]
        self._everyone.add(woken)
        for topic in topics:
            self._followers[topic].add(woken)

    def _leave(self, woken: asyncio.Event, topics: Collection[str]) -> None:
        for topic in topics:
            self._followers[topic].remove(woken)
            if not self._followers[topic]:
                del self._followers[topic]
        self._everyone.remove(woken)
        if not self._everyone:
            for watch in self._watches:
                watch.cancel()

    async def _listen(self) -> None:
        async with aclosing(notices.heard(self._database)) as heard:
            async for notice in heard:
                if notice == notices.GAP:
                    self.beat()
                elif not notice.text:
                    self.beat(notice.topic)
                    self.beat(_ANY_TOPIC)

    async def _watch_unlogged(self) -> None:
        seen = self._unlogged()
        while True:
            await asyncio.sleep(_GLANCE_SECONDS)
            if (now := self._unlogged()) != seen:
                seen = now
                self.beat()


async def _events(
    beats: AsyncGenerator[None, None], look: Callable[[], Awaitable[Latest]]
) -> AsyncIterator[str]:
    # Each event holds a whole state, so a client that reconnects has missed nothing.
    sent: dict[str, object] = {}
    yield "retry: 1000\n\n"
    async with aclosing(beats):
        async for _ in beats:
            try:
                latest = await look()
            except (HTTPException, NoSuchRoom, NotAllowed, Outdated):
                yield _event("closed", None)
                return
            except StoreError:
                return  # The page then says that it has lost touch, and starts afresh when it can.
            news = {name: value for name, value in latest.items() if name not in sent or sent[name] != value}
            sent |= news
            yield "".join(_event(name, value) for name, value in news.items()) or ":\n\n"


def _event(name: str, value: object) -> str:
    return f"event: {name}\ndata: {json.dumps(value)}\n\n"
