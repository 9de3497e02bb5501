"""A room's pages, and the streams that keep them current."""

import asyncio
import mimetypes
from typing import Any, Literal, get_args

from fastapi import APIRouter, HTTPException, Response
from fastapi.responses import HTMLResponse

from ropeteam.room import people, permissions
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import OWNER, Purpose
from ropeteam.store import tokens
from ropeteam.store.people import of_room
from ropeteam.values.tool import find_tool
from ropeteam.web.site import Site, ThisSite
from ropeteam.web.streams import stream
from ropeteam.web.templating import render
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

PEOPLE_OFFERED = 200

router = APIRouter()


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

    return stream(site, visitor, look, [handle.id])


@router.get("/rooms/{room}/fields")
async def show_fields(handle: AsMember, action: str, tool: str) -> Response:
    """The fields of an override, for the tool that a person has just chosen."""
    proposed = next((each for each in handle.view.actions if each.id == action), None)
    return HTMLResponse(await render("fields.html", tool=find_tool(tool, handle.tools), action=proposed))


@router.get("/rooms/{room}/actions/{action}/files/{number}")
async def show_file(handle: AsObserver, action: str, number: int) -> Response:
    """A file that came with a result. Only a picture is shown in place: anything else could hold a script."""
    files = next((each.attachments for each in handle.view.actions if each.id == action), [])
    if not 0 <= number < len(files) or (content := files[number].content) is None:
        raise HTTPException(404, "That action has no such file.")
    if files[number].is_picture:
        return Response(content, media_type=files[number].media_type)
    name = f"{action}-{number}{mimetypes.guess_extension(files[number].media_type) or ''}"
    saved = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type="application/octet-stream", headers=saved)


async def _room_page(site: Site, handle: AsyncRoom, tab: Tab, whole: bool, *, is_update: bool = False) -> str:
    scene = await asyncio.to_thread(handle.scene, None if whole else LATEST_EVENTS)
    extras: dict[str, Any] = {}
    if tab in ("settings", "team") and scene.role == "owner":
        extras |= await asyncio.to_thread(_whom_to_invite, site, handle.id)
    if tab == "settings" and scene.role == "owner":
        holders = await asyncio.to_thread(tokens.of_room, site.database, handle.id)
        extras["expiries"] = {holder.member: holder.expires_at for holder in holders}
        extras["permissions"] = await asyncio.to_thread(permissions.listed, site.database, handle.id)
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


def _whom_to_invite(site: Site, room: str) -> dict[str, Any]:
    persons = of_room(site.database, room)
    may_invite = OWNER in persons  # Nobody is behind that name in a study's room.
    known = people.listed(site.database, PEOPLE_OFFERED) if may_invite else []
    return {
        "may_invite": may_invite,
        "persons": persons,
        "known": [each for each in known if each.id != OWNER],
        "own_name": next((each.name for each in known if each.id == OWNER), ""),
    }
