"""How a command answers: with the room, once the teammate has had the time that the request allows."""

import asyncio
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.hosting.host import Host
from ropeteam.room.views.view import RoomView, with_latest
from ropeteam.web.site import ThisSite

_Seconds = Annotated[
    float, Query(ge=0, le=600, description="Seconds to wait for the teammate to finish or need a person.")
]
_Latest = Annotated[
    int | None,
    Query(ge=0, description="Give only the latest so many actions, notes, messages, questions and ballots."),
]


@dataclass(frozen=True)
class Replier:
    host: Host
    wait: float
    latest: int | None

    async def as_it_stands(self, handle: AsyncRoom) -> RoomView:
        await self.host.settle(handle.id, self.wait)
        view = await asyncio.to_thread(lambda: handle.view)
        return view if self.latest is None else with_latest(view, self.latest)

    async def going_on(self, handle: AsyncRoom) -> RoomView:
        self.host.wake(handle.id)
        return await self.as_it_stands(handle)


async def _replier(site: ThisSite, wait: _Seconds = 0, latest: _Latest = None) -> Replier:
    return Replier(site.host, wait, latest)


Replying = Annotated[Replier, Depends(_replier)]
