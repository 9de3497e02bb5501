"""Telling another service when a room starts waiting, whichever process made it wait."""

import asyncio
import logging
from contextlib import suppress

import httpx2

from ropeteam.room.views.view import RoomView
from ropeteam.store import rooms
from ropeteam.values.errors import RopeteamError
from ropeteam.web.site import Site

_TIMEOUT_SECONDS = 10
_DELAYS_SECONDS = (0, 2, 15)

_logger = logging.getLogger(__name__)


class Webhook:
    def __init__(self, site: Site, url: str) -> None:
        self._site, self._url = site, url
        self._told: dict[str, set[str]] = {}
        # Rooms that wait already were told of by an earlier run, or their people know.
        self._seqs = self._waiting_rooms()
        self._waited_before = set(self._seqs)

    async def keep_telling(self) -> None:
        async with asyncio.TaskGroup() as deliveries:
            for room in self._waited_before:
                with suppress(RopeteamError):
                    await self._with_new_waits(room)
            async for _ in self._site.pulse.beats():
                with suppress(RopeteamError):
                    for room, seq in (await asyncio.to_thread(self._waiting_rooms)).items():
                        if self._seqs.get(room) != seq:
                            self._seqs[room] = seq
                            if view := await self._with_new_waits(room):
                                deliveries.create_task(self._deliver(view))

    def _waiting_rooms(self) -> dict[str, int]:
        return {row.id: row.last_seq for row in rooms.listed(self._site.database, status="waiting")}

    async def _with_new_waits(self, room: str) -> RoomView | None:
        scene = await asyncio.to_thread((await self._site.host.room(room)).scene)
        # Each edit makes the plan wait anew, which is no news to someone who is editing it.
        waits = {wait.id for wait in scene.view.waiting if wait.kind != "plan" or not scene.is_plan_edited}
        told, self._told[room] = self._told.get(room, set()), waits
        return scene.view if waits - told else None

    async def _deliver(self, view: RoomView) -> None:
        link = f"{self._site.address.url}/rooms/{view.room}"
        body = {
            "event": "waiting",
            "room": view.room,
            "url": link,
            "request": view.request,
            "waiting": [
                wait.model_dump(mode="json", include={"id", "kind", "reasons"}) for wait in view.waiting
            ],
            "text": f"A Ropeteam room is waiting for a decision: {link}",
        }
        async with await asyncio.to_thread(httpx2.AsyncClient, timeout=_TIMEOUT_SECONDS) as client:
            for delay in _DELAYS_SECONDS:
                await asyncio.sleep(delay)
                with suppress(httpx2.HTTPError, httpx2.InvalidURL):
                    if (await client.post(self._url, json=body)).is_success:
                        return
        # The URL stays out of the message, since it often holds a key.
        _logger.warning("The webhook didn't take the news that room %s is waiting.", view.room)
