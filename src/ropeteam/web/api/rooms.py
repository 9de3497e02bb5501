"""Opening rooms, deciding in them, and steering them."""

import asyncio
from dataclasses import asdict
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.events import DecisionKind, Purpose
from ropeteam.room.listing import RoomSummary, find_rooms
from ropeteam.room.rules.step_changes import typed_arguments
from ropeteam.room.state import Status
from ropeteam.room.views.view import RoomView
from ropeteam.values.base import Arguments
from ropeteam.values.errors import BadInput
from ropeteam.values.settings import Mode
from ropeteam.values.tool import find_tool
from ropeteam.web.api.bodies import Body, Dollars, PlanFile, Tokens, plan_in
from ropeteam.web.api.commands import Replying, room_router
from ropeteam.web.site import ThisSite
from ropeteam.web.streams import stream
from ropeteam.web.visitors import OWNER_ONLY, Anyone, AsMember, AsObserver, AsOwner, Visitor

_MOST_ROOMS = 10_000_000

router = APIRouter(tags=["Rooms"])
commands = room_router("Rooms", AsyncRoom)


class NewRoom(Body):
    request: str = ""
    """What you want done. A plan may bring its own."""
    plan: PlanFile | None = None
    """A plan to follow: a plan file's data, or its text in JSON or YAML."""
    toolset: str | None = None
    """One of the toolsets on offer. The first by default."""
    model: str | None = None
    """One of the models on offer, or a hosted one such as ollama:qwen3."""
    planning: Mode | None = None
    execution: Mode | None = None
    purpose: Purpose = "work"
    """With advice, chat or group, the request is a question, a subject or a goal, and is not planned."""
    budget: Dollars | None = None
    """In US dollars: the room pauses once its model has cost this much. 0 is no limit."""
    token_budget: Tokens | None = None
    """The same in tokens."""


class Decision(Body):
    id: str = Field(min_length=1)
    """What waits (w1), one call of it, or a finished action (a1) to retry."""
    decision: DecisionKind
    text: str = ""
    """Feedback, a reason, an answer, or a call's result."""
    tool: str | None = None
    """The tool of an override."""
    arguments: Arguments | None = None
    """All the arguments of an override, or the fields of an answer to a server."""
    fields: dict[str, str] | None = None
    """In place of arguments: their values as typed in a form. An override needs the tool."""
    plan: PlanFile | None = None
    """The plan to put in a waiting one's place."""
    leave_out: list[str] | None = None
    """With accept: the calls of the card that are not to be sent."""


class Undo(Body):
    action: str


@router.get("/offer", dependencies=OWNER_ONLY)
async def list_offer(site: ThisSite) -> dict[str, list[str]]:
    """The names of the toolsets and models that a new room can have. Owner only."""
    return {"toolsets": list(site.offer.toolsets), "models": list(site.offer.models)}


@router.get("/rooms")
async def list_rooms(
    site: ThisSite,
    visitor: Anyone,
    search: Annotated[str, Query(max_length=200)] = "",
    status: Status | None = None,
    limit: Annotated[int | None, Query(ge=1, le=_MOST_ROOMS, description="All by default.")] = None,
    offset: Annotated[int, Query(ge=0, le=_MOST_ROOMS, description="How many to pass over.")] = 0,
) -> dict[str, list[RoomSummary]]:
    """Your rooms, newest first."""
    found = await asyncio.to_thread(
        find_rooms,
        site.database,
        among=visitor.rooms,
        study=site.offer.only_study,
        search=search,
        status=status,
        limit=limit and offset + limit,
    )
    return {"rooms": found[offset:]}


@router.post("/rooms", status_code=201, dependencies=OWNER_ONLY)
async def open_room(body: NewRoom, site: ThisSite, reply: Replying) -> RoomView:
    """Open a room and start on its request. Owner only."""
    if not body.request.strip() and body.plan is None:
        raise BadInput("Say what you want done, or give a plan file.")
    plan = None if body.plan is None else await plan_in(body.plan)
    modes = body.model_dump(include={"planning", "execution"}, exclude_none=True)

    async def opening() -> AsyncRoom:
        room = await site.offer.open_room(body.request, plan, body.toolset, body.model, modes, body.purpose)
        if body.budget or body.token_budget:
            await room.set_budget(body.budget or None, tokens=body.token_budget or None)
        return room

    return await reply.as_it_stands(await site.host.open(opening()))


@router.get("/rooms/{room}")
async def get_room(handle: AsObserver, reply: Replying) -> RoomView:
    """The room, as `ropeteam show --json` prints it."""
    return await reply.as_it_stands(handle)


@router.get("/rooms/{room}/stream", response_class=Response)
async def stream_room(site: ThisSite, visitor: Anyone, handle: AsObserver) -> Response:
    """Server-sent events: `room` after each change, `activity` while the teammate works, then `closed`."""
    seq = 0

    async def look(visitor: Visitor) -> dict[str, object]:
        nonlocal seq
        current = await visitor.enter(site, handle.id)
        activity = site.host.activity(current.id)
        news: dict[str, object] = {"activity": activity and asdict(activity)}
        if current.seq != seq:
            seq = current.seq
            news["room"] = await asyncio.to_thread(lambda: current.view.model_dump(mode="json"))
        return news

    return stream(site, visitor, look, [handle.id])


@router.post("/rooms/{room}/decisions")
async def decide(body: Decision, handle: AsMember, reply: Replying) -> RoomView:
    """Decide on something that waits. Sending the same decision twice does nothing more."""
    arguments = body.arguments
    if body.fields is not None and body.decision == "answer" and arguments is None:
        arguments = {name: text for name, text in body.fields.items() if text}
    elif body.fields is not None:
        if body.tool is None or arguments is not None:
            raise BadInput("Fields need a tool, and take the place of arguments.")
        view = handle.view
        named = {body.id, *(wait.action for wait in view.waiting if wait.id == body.id)}
        shown = next((action.arguments for action in view.actions if action.id in named), {})
        arguments = typed_arguments(body.fields, find_tool(body.tool, handle.tools), shown)
    plan = None if body.plan is None else await plan_in(body.plan)
    await handle.decide(
        body.decision,
        body.id,
        text=body.text,
        tool=body.tool,
        arguments=arguments,
        plan=plan,
        leave_out=body.leave_out,
    )
    return await reply.going_on(handle)


@router.post("/rooms/{room}/undo")
async def undo_action(body: Undo, site: ThisSite, handle: AsMember, reply: Replying) -> RoomView:
    """Run the inverse of a finished action."""
    try:
        await hand_over(handle.undo(body.action))
    finally:
        # Even a refused undo may have started servers, which the host must know of.
        site.host.wake(handle.id)
    return await reply.as_it_stands(handle)


@router.post("/rooms/{room}/pause")
async def pause_room(handle: AsMember, reply: Replying) -> RoomView:
    """Halt the teammate until someone resumes. A call that was already sent still gets its result."""
    await handle.pause()
    return await reply.as_it_stands(handle)


@router.delete("/rooms/{room}")
async def delete_room(site: ThisSite, handle: AsOwner) -> dict[str, str]:
    """Erase the room for good. Owner only."""
    await site.host.delete(handle)
    return {"deleted": handle.id}
