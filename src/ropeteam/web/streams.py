"""Server-sent events. A stream checks its visitor again before everything that it sends."""

import json
from collections.abc import AsyncGenerator, AsyncIterator, Awaitable, Callable, Collection, Mapping
from contextlib import aclosing

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from ropeteam.room.refusals import NoSuchRoom, NotAllowed, Outdated
from ropeteam.values.errors import StoreError
from ropeteam.web.pulse import SILENCE_SECONDS
from ropeteam.web.site import Site
from ropeteam.web.visitors import Visitor, identify

MOST_STREAMS = 5_000

Latest = Mapping[str, object]
"""The latest value of each kind of event. Only those that have changed are sent."""


def stream(
    site: Site,
    visitor: Visitor,
    look: Callable[[Visitor], Awaitable[Latest]],
    topics: Collection[str] | None = None,
) -> StreamingResponse:
    async def checked_look() -> Latest:
        return await look(await identify(site, visitor.tokens))

    return stream_of(site, checked_look, topics)


def stream_of(
    site: Site,
    look: Callable[[], Awaitable[Latest]],
    topics: Collection[str] | None = None,
    silence: float = SILENCE_SECONDS,
) -> StreamingResponse:
    """It looks at each of the pulse's beats for these topics."""
    if site.pulse.listeners >= MOST_STREAMS:
        raise HTTPException(429, "Too many streams are open. Close some pages, then try again.")
    events = _events(site.pulse.beats(topics, silence), look)
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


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
