"""Server-sent events. A stream checks its visitor again before everything that it sends."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import aclosing

from fastapi import HTTPException
from fastapi.responses import StreamingResponse

from ropeteam.room.refusals import NoSuchRoom, NotAllowed, Outdated
from ropeteam.web.site import Site
from ropeteam.web.visitors import Visitor, identify

MOST_STREAMS = 500

Look = Callable[[Visitor], Awaitable[Mapping[str, object]]]
"""Gives the latest value of each kind of event. Only those that have changed are sent."""


def stream(site: Site, visitor: Visitor, look: Look) -> StreamingResponse:
    async def checked_look() -> Mapping[str, object]:
        return await look(await identify(site, visitor.tokens))

    return stream_of(site, checked_look)


def stream_of(site: Site, look: Callable[[], Awaitable[Mapping[str, object]]]) -> StreamingResponse:
    if site.pulse.listeners >= MOST_STREAMS:
        raise HTTPException(429, "Too many streams are open. Close some pages, then try again.")
    events = _events(site, look)
    return StreamingResponse(events, media_type="text/event-stream", headers={"X-Accel-Buffering": "no"})


async def _events(site: Site, look: Callable[[], Awaitable[Mapping[str, object]]]) -> AsyncIterator[str]:
    # Each event holds a whole state, so a client that reconnects has missed nothing.
    sent: dict[str, object] = {}
    yield "retry: 1000\n\n"
    async with aclosing(site.pulse.beats()) as beats:
        async for _ in beats:
            try:
                latest = await look()
            except (HTTPException, NoSuchRoom, NotAllowed, Outdated):
                yield _event("closed", None)
                return
            news = {name: value for name, value in latest.items() if name not in sent or sent[name] != value}
            sent |= news
            yield "".join(_event(name, value) for name, value in news.items()) or ":\n\n"


def _event(name: str, value: object) -> str:
    return f"event: {name}\ndata: {json.dumps(value)}\n\n"
