"""The one page that a participant sees, its stream, and its commands."""

import asyncio
import time

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from pydantic import Field

from ropeteam.store.participants import Participant
from ropeteam.study import enrolment
from ropeteam.study.enrolment import lobby_topic
from ropeteam.study.study import Study
from ropeteam.study.trial_rooms import room_id
from ropeteam.values.errors import BadInput
from ropeteam.web.api.bodies import Fields
from ropeteam.web.streams import Latest, stream_of
from ropeteam.web.study.gate import PREFIX
from ropeteam.web.study.screen_page import mark_of, screen_page
from ropeteam.web.study.site import Arrived, ThisStudy
from ropeteam.web.templating import render, rendered

router = APIRouter()


class Onward(Fields):
    position: int
    answers: dict[str, str] = Field(default_factory=dict, max_length=1000)
    tried: int = 0


@router.get("/")
async def show_screen(request: Request, site: ThisStudy) -> Response:
    ids = {name.upper(): value for name, value in request.query_params.items()}
    participant = await site.participant_of(request)
    if participant is None and "BACK" in ids:
        return await _turned_away("Open the study's link to begin or to carry on. It needs cookies.")
    if participant is None or ids.get("PROLIFIC_PID"):
        try:
            _, token = await asyncio.to_thread(enrolment.arrive, site.study, ids, site.conductor.clock())
        except BadInput as error:
            return await _turned_away(str(error))
        response = RedirectResponse(f"{PREFIX}/?back", 303)
        site.remember(response, token)
        return response
    return HTMLResponse(await screen_page(site, await site.conductor.place(participant)))


@router.get("/live")
async def follow_screen(site: ThisStudy, participant: Arrived, position: int, shown: str = "") -> Response:
    """`shown` is the mark of the page that the browser has, which then needn't be sent again."""
    ends_at = None

    async def look() -> Latest:
        nonlocal shown, ends_at
        # A look may open or steer a room, which must then be woken even if the browser has just left.
        place = await asyncio.shield(site.conductor.place(participant.id))
        if place.screen is None or place.participant.position != position:
            return {"closed": None}
        if place.ends_at and place.ends_at != ends_at:
            ends_at = place.ends_at
            asyncio.get_running_loop().call_later(ends_at - time.time(), site.pulse.beat, participant.id)
        parts: dict[str, object] = {}
        if place.room:
            activity = site.host.activity(place.room.id)
            parts["activity"] = rendered("parts/activity.html", activity=activity, warm_up=site.warm_up)
        if (mark := mark_of(place)) != shown:
            shown, parts["page"] = mark, await screen_page(site, place, is_update=True)
        return parts

    if participant.status != "active":
        return stream_of(site, look, ())
    return stream_of(
        site, look, _topics(site.study, participant), enrolment.between_looks(site.study, participant)
    )


@router.post("/api/next")
async def go_on(body: Onward, site: ThisStudy, participant: Arrived) -> dict[str, str]:
    await site.conductor.submit(participant, body.position, body.answers, body.tried)
    return {}


@router.post("/api/refuse")
async def refuse_consent(site: ThisStudy, participant: Arrived) -> dict[str, str]:
    await site.conductor.refuse_consent(participant)
    return {}


@router.post("/api/withdraw")
async def withdraw(site: ThisStudy, participant: Arrived) -> dict[str, str]:
    await site.conductor.withdraw(participant)
    return {}


def _topics(study: Study, participant: Participant) -> list[str]:
    trial = study.screens_of(participant)[participant.position].trial
    place = room_id(participant, trial) if trial else lobby_topic(study)
    return [participant.id, place, *filter(None, [participant.group_id])]


async def _turned_away(reason: str) -> Response:
    return HTMLResponse(await render("study/turned_away.html", reason=reason), 400)
