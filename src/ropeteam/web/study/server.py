"""Serving a study: the whole web app for its researcher, and a narrow one for its participants.

Participants use the rooms' own routes: only their room, only what their task allows, and with no data back.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.responses import JSONResponse
from starlette.routing import Mount

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.events import Role
from ropeteam.room.refusals import NoSuchRoom, NotAllowed
from ropeteam.study.dashboard import note_fault
from ropeteam.study.study import Fault, Study
from ropeteam.study.tasks.kind import Backstage
from ropeteam.values.errors import StoreError
from ropeteam.values.model import Model
from ropeteam.web import pages
from ropeteam.web.app import API_ROUTERS, bare_app, create_app
from ropeteam.web.problems import status_of
from ropeteam.web.server import Listener
from ropeteam.web.site import Site
from ropeteam.web.study import dashboard, journey
from ropeteam.web.study.site import PREFIX, Arrived, StudySite, ThisStudy
from ropeteam.web.visitors import Visitor


class StudyServer(Listener):
    def __init__(self, study: Study, model: str | Model, **listening: Any) -> None:
        super().__init__(lambda address: _app_for(StudySite(study, model, address)), **listening)


def _app_for(site: StudySite) -> FastAPI:
    narrow = bare_app(
        site, openapi_url=None, default_response_class=_WithoutTheRoom, dependencies=[Depends(_noting_faults)]
    )
    narrow.include_router(journey.router)
    for router in API_ROUTERS:
        narrow.include_router(router, prefix="/api", dependencies=[Depends(_admit)])
    narrow.include_router(pages.router, dependencies=[Depends(_admit)])
    app = create_app(site, first=dashboard.router)
    # Routes are tried in turn, and nearly every request is a participant's.
    app.router.routes.insert(0, Mount(PREFIX, narrow))
    return app


@dataclass(frozen=True)
class _Admitted(Visitor):
    handle: AsyncRoom
    """On their room, which the gate has only just read."""

    async def enter(self, site: Site, room: str, role: Role = "observer") -> AsyncRoom:
        if room != self.handle.id:
            raise NoSuchRoom(room)
        self.handle.require(role)
        return self.handle


async def _admit(request: Request, site: ThisStudy, participant: Arrived) -> None:
    """Make them the request's visitor, whatever other tokens their browser holds."""
    place = await site.conductor.place(participant)
    screen, room = place.screen, request.path_params.get("room", "")
    if not (screen and screen.trial and place.room and place.sitting and place.room.id == room):
        raise NoSuchRoom(room)
    kind, path = screen.trial.kind, request.scope["route"].path_format
    spellings = (f"{request.method} {prefix}{path}" for prefix in ("", "/api"))
    allowed = kind.routes(place.sitting.settings, screen.phase)
    route = next((each for each in spellings if each in allowed), None)
    if route is None or not (screen.is_in_room or request.method == "GET"):
        raise NotAllowed("That is no part of this task.")
    kind.check_route(Backstage(place.room).state, place.sitting, route)
    name = place.participant.name
    request.state.visitor = _Admitted((), {room: name}, place.room.for_member(name))


class _WithoutTheRoom(JSONResponse):
    """A command answers with the whole room, whose settings would tell the condition."""

    def render(self, content: Any) -> bytes:
        version = content.get("plan_version") if isinstance(content, dict) else None
        return super().render({"plan_version": version})


async def _noting_faults(request: Request, site: ThisStudy) -> AsyncIterator[None]:
    """Each request that the server fails is noted for the dashboard, without its error's words."""
    try:
        yield
    except Exception as error:
        if (status := status_of(error)) >= 500:
            await _note(request, site, type(error).__name__ if status == 500 else f"Status {status}")
        raise


async def _note(request: Request, site: StudySite, cause: str) -> None:
    route = f"{request.method} {PREFIX}{request.scope['route'].path}"
    fault = Fault(at=site.conductor.clock(), cause=cause, route=route)
    participant = getattr(request.state, "participant", None)
    with suppress(StoreError):
        if participant and await asyncio.to_thread(note_fault, site.study, participant.id, fault):
            return
    site.faults.append(fault)
