"""The home page and a room's pages, and the streams that keep them current."""

import asyncio
import mimetypes
from typing import Any, Literal, get_args

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from ropeteam.room import people, permissions
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import OWNER, Purpose
from ropeteam.room.listing import find_rooms
from ropeteam.store import rooms, tokens
from ropeteam.store.people import of_room
from ropeteam.values.errors import RopeteamError
from ropeteam.values.tool import find_tool
from ropeteam.web.api.commands import download
from ropeteam.web.api.lessons import lessons_of
from ropeteam.web.api.rooms import Search
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.templating import page, render
from ropeteam.web.visitors import Anyone, AsMember, AsObserver, Visitor

Tab = Literal["room", "advice", "discussion", "team", "ballots", "history", "settings"]
FIRST_TABS: dict[Purpose, Tab] = {
    "work": "room",
    "advice": "advice",
    "chat": "discussion",
    "group": "discussion",
}

LATEST_EVENTS = 500
"""A page tells of this many, unless the whole room is asked for: each change sends it again."""

ROOMS_LISTED, PEOPLE_OFFERED = 50, 200

home, router = APIRouter(include_in_schema=False), APIRouter(include_in_schema=False)


@home.get("/")
async def show_home(site: ThisSite, visitor: Anyone, q: Search = "") -> Response:
    if visitor.is_owner:
        site.warm_up.start()
    listing = await asyncio.to_thread(_listing, site, visitor, q)
    return HTMLResponse(await _home_page(site, visitor, listing))


@home.get("/live")
async def follow_home(site: ThisSite, visitor: Anyone, q: Search = "") -> Response:
    shown = None

    async def look(visitor: Visitor) -> dict[str, str]:
        nonlocal shown
        listing = await asyncio.to_thread(_listing, site, visitor, q)
        now = (listing, visitor, site.warm_up.progress, site.warm_up.problem)
        if now == shown:
            return {}
        shown = now
        return {"page": await _home_page(site, visitor, listing | {"is_update": True})}

    return visitor.follow(site, look, visitor.rooms)


def _listing(site: Site, visitor: Visitor, search: str) -> dict[str, Any]:
    """Of the rooms that wait, only the newest are opened, so that a backlog doesn't slow the page."""
    database, among = site.database, visitor.rooms
    found = find_rooms(database, among=among, search=search, limit=ROOMS_LISTED + 1)
    return {
        "search": search,
        "rooms": found[:ROOMS_LISTED],
        "has_more": len(found) > ROOMS_LISTED,
        "waiting": find_rooms(database, among=among, status="waiting", limit=ROOMS_LISTED, is_checked=False),
        "unlisted": max(rooms.count(database, among=among, status="waiting") - ROOMS_LISTED, 0),
        "lessons": lessons_of(database, visitor),
    }


async def _home_page(site: Site, visitor: Visitor, listing: dict[str, Any]) -> str:
    waiting = [each for each in listing["waiting"] if await _can_help(site, visitor, each.room)]
    values = listing | {"waiting": waiting, "is_owner": visitor.is_owner}
    return await render("home.html", offer=site.offer, warm_up=site.warm_up, **values)


async def _can_help(site: Site, visitor: Visitor, room: str) -> bool:
    try:
        handle = await visitor.enter(site, room)
    except RopeteamError:
        return False
    return await asyncio.to_thread(lambda: handle.waits_for_me)


@router.get("/rooms/{room}")
async def show_room(site: ThisSite, handle: AsObserver, whole: bool = False) -> Response:
    return HTMLResponse(await _room_page(site, handle, FIRST_TABS[handle.purpose], whole))


def _add_tab(tab: Tab) -> None:
    @router.get(f"/rooms/{{room}}/{'plan' if tab == 'room' else tab}")
    async def show_tab(site: ThisSite, handle: AsObserver, whole: bool = False) -> Response:
        return HTMLResponse(await _room_page(site, handle, tab, whole))


for _tab in get_args(Tab):
    _add_tab(_tab)


@router.get("/rooms/{room}/live")
async def follow_room(
    site: ThisSite, visitor: Anyone, handle: AsObserver, tab: Tab = "room", whole: bool = False
) -> Response:
    shown = None

    async def look(visitor: Visitor) -> dict[str, str]:
        nonlocal shown
        current = await visitor.enter(site, handle.id)
        activity = site.host.activity(current.id)
        now = (current.seq, current.owner_name, activity is None)
        parts = {}
        # Settings also show permissions and invitations, which change outside the log.
        if now != shown or (tab == "settings" and activity is None):
            shown, parts["page"] = now, await _room_page(site, current, tab, whole, is_update=True)
        if tab not in ("history", "settings"):
            parts["activity"] = await render("parts/activity.html", activity=activity, warm_up=site.warm_up)
        return parts

    return visitor.follow(site, look, [handle.id])


@router.get("/rooms/{room}/fields")
async def show_fields(handle: AsMember, action: str, tool: str) -> Response:
    """The fields of an override, for the tool that a person has just chosen."""
    proposed = next((each for each in handle.view.actions if each.id == action), None)
    return await page("fields.html", tool=find_tool(tool, handle.tools), action=proposed)


@router.get("/rooms/{room}/actions/{action}/files/{number}")
async def show_file(handle: AsObserver, action: str, number: int) -> Response:
    """A file that came with a result. Only a picture is shown in place: anything else could hold a script."""
    files = next((each.attachments for each in handle.view.actions if each.id == action), [])
    if not 0 <= number < len(files) or (content := files[number].content) is None:
        raise HTTPException(404, "That action has no such file.")
    if files[number].is_picture:
        return Response(content, media_type=files[number].media_type)
    name = f"{action}-{number}{mimetypes.guess_extension(files[number].media_type) or ''}"
    return download(content, name, "application/octet-stream")


async def _room_page(site: Site, handle: AsyncRoom, tab: Tab, whole: bool, *, is_update: bool = False) -> str:
    scene = await asyncio.to_thread(handle.scene, None if whole else LATEST_EVENTS)
    is_inviting = tab in ("settings", "team") and scene.role == "owner"
    extras = await asyncio.to_thread(_for_the_owner, site, handle.id, tab) if is_inviting else {}
    return await render(
        f"{tab}.html",
        is_update=is_update,
        tab=tab,
        whole=whole,
        first_tab=FIRST_TABS[handle.purpose],
        scene=scene,
        owner_name=scene.view.owner_name,
        view=scene.view,
        pages=f"/rooms/{handle.id}",
        api=f"/api/rooms/{handle.id}",
        may_decide=scene.role != "observer",
        is_owner=scene.role == "owner",
        offer=site.offer,
        activity=site.host.activity(handle.id),
        can_work_here=site.host.can_work_on(handle.id),
        warm_up=site.warm_up,
        **extras,
    )


def _for_the_owner(site: Site, room: str, tab: Tab) -> dict[str, Any]:
    """Whom they can invite, and in the settings what they have granted."""
    persons = of_room(site.database, room)
    may_invite = OWNER in persons  # Nobody is behind that name in a study's room.
    known = people.listed(site.database, PEOPLE_OFFERED) if may_invite else []
    values: dict[str, Any] = {
        "may_invite": may_invite,
        "persons": persons,
        "known": [each for each in known if each.id != OWNER],
        "own_name": next((each.name for each in known if each.id == OWNER), ""),
    }
    if tab == "settings":
        values["expiries"] = {each.member: each.expires_at for each in tokens.of_room(site.database, room)}
        values["permissions"] = permissions.listed(site.database, room)
    return values
