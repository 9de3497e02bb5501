"""The pages, and the streams that keep them current."""

import asyncio
from typing import Annotated, Any, Literal, get_args

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from ropeteam.room import standing
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import OWNER, Purpose
from ropeteam.room.outside import find_rooms
from ropeteam.store import rooms, tokens
from ropeteam.values.errors import RopeteamError
from ropeteam.values.tool import find_tool
from ropeteam.web.api.lessons import lessons_of
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.streams import stream
from ropeteam.web.templating import render
from ropeteam.web.visitors import Anyone, AsMember, AsObserver, Visitor

ROOMS_LISTED = 50

Tab = Literal["room", "advice", "discussion", "team", "ballots", "history", "settings"]
FIRST_TABS: dict[Purpose, Tab] = {
    "work": "room",
    "advice": "advice",
    "chat": "discussion",
    "group": "discussion",
}
Search = Annotated[str, Query(max_length=200)]

router = APIRouter()


@router.get("/")
async def show_home(site: ThisSite, visitor: Anyone, q: Search = "") -> Response:
    if visitor.is_owner:
        site.warm_up.start()
    return HTMLResponse(await render("home.html", **await _home(site, visitor, q)))


@router.get("/live")
async def follow_home(site: ThisSite, visitor: Anyone, q: Search = "") -> Response:
    shown = None

    async def look(visitor: Visitor) -> dict[str, str]:
        nonlocal shown
        mark = await asyncio.to_thread(rooms.change_mark, site.database)
        taught = await asyncio.to_thread(lessons_of, site.database, visitor)
        now = (mark, taught, visitor, site.warm_up.progress, site.warm_up.problem)
        if now == shown:
            return {}
        shown = now
        return {"page": await render("home.html", is_update=True, **await _home(site, visitor, q))}

    return stream(site, visitor, look)


@router.get("/rooms/{room}")
async def show_room(site: ThisSite, handle: AsObserver) -> Response:
    return HTMLResponse(await _room_page(site, handle, FIRST_TABS[handle.purpose]))


def _add_tab(tab: Tab) -> None:
    @router.get(f"/rooms/{{room}}/{'plan' if tab == 'room' else tab}")
    async def show_tab(site: ThisSite, handle: AsObserver) -> Response:
        return HTMLResponse(await _room_page(site, handle, tab))


for _tab in get_args(Tab):
    _add_tab(_tab)


@router.get("/rooms/{room}/live")
async def follow_room(site: ThisSite, visitor: Anyone, handle: AsObserver, tab: Tab = "room") -> Response:
    shown = None

    async def look(visitor: Visitor) -> dict[str, str]:
        nonlocal shown
        current = await visitor.enter(site, handle.id)
        activity = site.host.activity(current.id)
        now = (current.seq, activity is None)
        parts = {}
        # Settings also show permissions and invitations, which change outside the log.
        if now != shown or (tab == "settings" and activity is None):
            shown, parts["page"] = now, await _room_page(site, current, tab, is_update=True)
        if tab not in ("history", "settings"):
            parts["activity"] = await render("parts/activity.html", activity=activity, warm_up=site.warm_up)
        return parts

    return stream(site, visitor, look)


@router.get("/rooms/{room}/fields")
async def show_fields(handle: AsMember, action: str, tool: str) -> Response:
    """The fields of an override, for the tool that a person has just chosen."""
    proposed = next((each for each in handle.view.actions if each.id == action), None)
    return HTMLResponse(await render("fields.html", tool=find_tool(tool, handle.tools), action=proposed))


async def _home(site: Site, visitor: Visitor, search: str) -> dict[str, Any]:
    found = await asyncio.to_thread(
        find_rooms, site.database, among=visitor.rooms, search=search, limit=ROOMS_LISTED + 1
    )
    waiting = await asyncio.to_thread(find_rooms, site.database, among=visitor.rooms, status="waiting")
    # Only the newest are opened, so that a backlog doesn't slow the page.
    newest = [each for each in waiting[:ROOMS_LISTED] if await _can_help(site, visitor, each.room)]
    return {
        "is_owner": visitor.is_owner,
        "offer": site.offer,
        "warm_up": site.warm_up,
        "search": search,
        "lessons": await asyncio.to_thread(lessons_of, site.database, visitor),
        "waiting": newest + waiting[ROOMS_LISTED:],
        "rooms": found[:ROOMS_LISTED],
        "has_more": len(found) > ROOMS_LISTED,
    }


async def _can_help(site: Site, visitor: Visitor, room: str) -> bool:
    """Not where they only observe, or have done their part of what now waits for someone else."""
    try:
        handle = await visitor.enter(site, room, "member")
    except RopeteamError:
        return False
    member = OWNER if visitor.is_owner else visitor.members[room]
    view = await asyncio.to_thread(lambda: handle.view)
    ballots = [each for each in view.ballots.ballots if each.status == "open"] if view.ballots else []
    if any(member in ballot.awaited for ballot in ballots) or len(view.needs) > bool(ballots):
        return True
    on_ballot = view.ballots and view.ballots.holding_plan
    waits = (wait for wait in view.waiting if not (wait.kind == "plan" and on_ballot))
    return any(member not in wait.accepted_by and member in (wait.members or [member]) for wait in waits)


async def _room_page(site: Site, handle: AsyncRoom, tab: Tab, *, is_update: bool = False) -> str:
    scene = await asyncio.to_thread(handle.scene)
    extras: dict[str, Any] = {}
    if tab == "settings" and scene.role == "owner":
        holders = await asyncio.to_thread(tokens.of_room, site.database, handle.id)
        extras["expiries"] = {holder.member: holder.expires_at for holder in holders}
        extras["permissions"] = await asyncio.to_thread(standing.listed, site.database, handle.id)
    return await render(
        f"{tab}.html",
        is_update=is_update,
        tab=tab,
        first_tab=FIRST_TABS[handle.purpose],
        scene=scene,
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
