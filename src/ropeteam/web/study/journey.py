"""The one page that a participant sees, and its commands."""

import asyncio
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import Field

from ropeteam.study import roll
from ropeteam.study.conductor import Place
from ropeteam.study.design import Lobby
from ropeteam.study.trial_rooms import Backstage
from ropeteam.values.errors import BadInput
from ropeteam.web.api.bodies import Body
from ropeteam.web.streams import stream_of
from ropeteam.web.study.gate import PREFIX
from ropeteam.web.study.site import Arrived, StudySite, ThisStudy
from ropeteam.web.templating import render

_REDIRECT_WITHIN_SECONDS = 60
"""Someone who opens the link again later may want to withdraw, so they are not sent on."""

router = APIRouter()


class Onward(Body):
    position: int
    answers: dict[str, str] = Field(default_factory=dict, max_length=1000)


@router.get("/")
async def show_screen(request: Request, site: ThisStudy) -> Response:
    ids = {name.upper(): value for name, value in request.query_params.items()}
    participant = await site.participant_of(request)
    if participant is None and "BACK" in ids:
        return await _turned_away("Open the study's link to begin or to carry on. It needs cookies.")
    if participant is None or ids.get("PROLIFIC_PID"):
        try:
            _, token = await asyncio.to_thread(roll.arrive, site.study, ids, site.conductor.clock())
        except BadInput as error:
            return await _turned_away(str(error))
        response = RedirectResponse(f"{PREFIX}/?back", 303)
        site.remember(response, token)
        return response
    return HTMLResponse(await _page(site, await site.conductor.place(participant.id)))


@router.get("/live")
async def follow_screen(site: ThisStudy, participant: Arrived, position: int) -> Response:
    shown = None

    async def look() -> dict[str, object]:
        nonlocal shown
        place = await site.conductor.place(participant.id)
        if place.screen is None or place.participant.position != position:
            return {"closed": None}
        activity = place.room and site.host.activity(place.room.id)
        now = (place.room and place.room.seq, place.may_go_on, place.in_lobby, activity is None)
        parts: dict[str, object] = {}
        if now != shown:
            shown, parts["page"] = now, await _page(site, place, is_update=True)
        if place.room:
            parts["activity"] = await render("parts/activity.html", activity=activity, warm_up=site.warm_up)
        return parts

    return stream_of(site, look)


@router.post("/api/next")
async def go_on(body: Onward, site: ThisStudy, participant: Arrived) -> dict[str, str]:
    await site.conductor.submit(participant.id, body.position, body.answers)
    return {}


@router.post("/api/refuse")
async def refuse_consent(site: ThisStudy, participant: Arrived) -> dict[str, str]:
    await site.conductor.refuse_consent(participant.id)
    return {}


@router.post("/api/withdraw")
async def withdraw(site: ThisStudy, participant: Arrived) -> dict[str, str]:
    await site.conductor.withdraw(participant.id)
    site.pulse.beat()
    return {}


async def _turned_away(reason: str) -> Response:
    return HTMLResponse(await render("study/turned_away.html", reason=reason), 400)


async def _page(site: StudySite, place: Place, *, is_update: bool = False) -> str:
    participant, screen = place.participant, place.screen
    design = site.study.design_of(participant)
    values: dict[str, Any] = {"title_of_study": design.title, "participant": participant, "screen": screen}
    if screen is None:
        prolific = site.study.design.prolific  # A corrected code is also for those who began before it.
        code = None if participant.is_preview else prolific.codes.get(participant.status)  # type: ignore[call-overload]
        is_recruited = await asyncio.to_thread(roll.is_from_prolific, site.study, participant)
        is_fresh = site.conductor.clock() - participant.moved_at < _REDIRECT_WITHIN_SECONDS
        link = f"{prolific.url}?{urlencode({'cc': code})}" if code and is_recruited else None
        return await render("study/end.html", code=code, link=link, redirects=is_fresh, **values)
    passed = place.screens[: participant.position]
    within = (screen.trial.place / screen.trial.of) if screen.trial else 0
    values |= {
        "progress": (design.stages.index(screen.stage) + within) / len(design.stages),
        "instructions": [each.stage for each in passed if each.stage.kind == "instructions"],
        "may_go_on": place.may_go_on,
        "in_lobby": place.in_lobby,
        "is_live": place.room is not None or isinstance(screen.stage, Lobby),
    }
    if screen.trial and place.room and place.sitting:
        scene = await asyncio.to_thread(place.room.for_member(participant.name).scene)
        values |= screen.trial.kind.shown(Backstage(place.room).state, place.sitting, screen.phase)
        values |= {
            "scene": scene,
            "view": scene.view,
            "sitting": place.sitting,
            "ends_at": screen.trial.kind.ends_at(place.room, place.sitting),
            "pages": f"{PREFIX}/rooms/{place.room.id}",
            "api": f"{PREFIX}/api/rooms/{place.room.id}",
            "may_decide": screen.is_in_room,
            "is_owner": False,
            "activity": site.host.activity(place.room.id),
            "can_work_here": True,
            "warm_up": site.warm_up,
        }
    return await render("study/screen.html", is_update=is_update, **values)
