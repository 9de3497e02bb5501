"""The rooms' own routes, for participants: only their room, only what their task allows, and no data back."""

import json
from collections.abc import Awaitable, Callable

from fastapi import Request, Response

from ropeteam.room.refusals import NoSuchRoom, NotAllowed
from ropeteam.web.study.site import Arrived, ThisStudy
from ropeteam.web.visitors import Visitor

PREFIX = "/study"


async def participant_as_visitor(request: Request, site: ThisStudy, participant: Arrived) -> Visitor:
    place = await site.conductor.place(participant.id)
    screen, room = place.screen, request.path_params.get("room", "")
    if not (screen and screen.trial and place.room and place.sitting and place.room.id == room):
        raise NoSuchRoom(room)
    allowed = screen.trial.kind.routes(place.sitting.settings, screen.phase)
    path = request.scope["route"].path
    is_allowed = any(f"{request.method} {prefix}{path}" in allowed for prefix in ("", "/api"))
    if not is_allowed or not (screen.is_in_room or request.method == "GET"):
        raise NotAllowed("That is no part of this task.")
    return Visitor((), {room: place.participant.name})


async def without_the_room(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
    """A command answers with the whole room, whose settings would tell the condition."""
    response = await answer(request)
    is_json = response.headers.get("content-type", "").startswith("application/json")
    if response.status_code >= 300 or not is_json:
        return response
    room = json.loads(b"".join([part async for part in response.body_iterator]))  # type: ignore[attr-defined]
    version = room.get("plan_version") if isinstance(room, dict) else None
    return Response(json.dumps({"plan_version": version}), media_type="application/json")
