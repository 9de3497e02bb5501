"""The home page: a new request, what waits for the visitor, and their newest rooms."""

import asyncio
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from ropeteam.room.listing import RoomSummary, find_rooms
from ropeteam.store import rooms
from ropeteam.values.errors import RopeteamError
from ropeteam.values.lesson import Lesson
from ropeteam.web.api.lessons import lessons_of
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.streams import stream
from ropeteam.web.templating import render
from ropeteam.web.visitors import Anyone, Visitor

ROOMS_LISTED = 50

Search = Annotated[str, Query(max_length=200)]

router = APIRouter()


class _Listing(NamedTuple):
    found: list[RoomSummary]
    waiting: list[RoomSummary]
    unlisted: int
    """How many more wait. Only the newest are opened, so that a backlog doesn't slow the page."""
    lessons: Sequence[Lesson]


@router.get("/")
async def show_home(site: ThisSite, visitor: Anyone, q: Search = "") -> Response:
    if visitor.is_owner:
        site.warm_up.start()
    listing = await asyncio.to_thread(_listing, site, visitor, q)
    return HTMLResponse(await _page(site, visitor, q, listing))


@router.get("/live")
async def follow_home(site: ThisSite, visitor: Anyone, q: Search = "") -> Response:
    shown = None

    async def look(visitor: Visitor) -> dict[str, str]:
        nonlocal shown
        listing = await asyncio.to_thread(_listing, site, visitor, q)
        now = (listing, visitor, site.warm_up.progress, site.warm_up.problem)
        if now == shown:
            return {}
        shown = now
        return {"page": await _page(site, visitor, q, listing, is_update=True)}

    return stream(site, visitor, look, visitor.rooms)


def _listing(site: Site, visitor: Visitor, search: str) -> _Listing:
    database, among = site.database, visitor.rooms
    found = find_rooms(database, among=among, search=search, limit=ROOMS_LISTED + 1)
    waiting = find_rooms(database, among=among, status="waiting", limit=ROOMS_LISTED, is_checked=False)
    unlisted = max(rooms.count(database, among=among, status="waiting") - ROOMS_LISTED, 0)
    return _Listing(found, waiting, unlisted, lessons_of(database, visitor))


async def _page(
    site: Site, visitor: Visitor, search: str, listing: _Listing, *, is_update: bool = False
) -> str:
    return await render(
        "home.html",
        is_update=is_update,
        is_owner=visitor.is_owner,
        offer=site.offer,
        warm_up=site.warm_up,
        search=search,
        lessons=listing.lessons,
        waiting=[each for each in listing.waiting if await _can_help(site, visitor, each.room)],
        unlisted=listing.unlisted,
        rooms=listing.found[:ROOMS_LISTED],
        has_more=len(listing.found) > ROOMS_LISTED,
    )


async def _can_help(site: Site, visitor: Visitor, room: str) -> bool:
    try:
        handle = await visitor.enter(site, room)
    except RopeteamError:
        return False
    return await asyncio.to_thread(lambda: handle.waits_for_me)
