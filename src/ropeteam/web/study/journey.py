"""The one page that a participant sees, its stream, and its commands."""

import asyncio
import hashlib
import secrets
import time
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse
from markupsafe import Markup
from pydantic import Field

from ropeteam.store.participants import Participant
from ropeteam.study import enrolment
from ropeteam.study.conductor import Place
from ropeteam.study.design import Lobby
from ropeteam.study.questionnaire import Item
from ropeteam.study.tasks.kind import Backstage
from ropeteam.study.trial_rooms import room_id
from ropeteam.values.errors import BadInput
from ropeteam.web.api.commands import Fields
from ropeteam.web.streams import Latest
from ropeteam.web.study.site import PREFIX, Arrived, StudySite, ThisStudy
from ropeteam.web.templating import render, rendered

_REDIRECT_WITHIN_SECONDS = 60
"""Someone who opens the link again later may want to withdraw, so they are not sent on."""
_KEY = secrets.token_bytes(16)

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
        return site.send_in(token)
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
        return site.pulse.stream(look, ())
    trial = site.study.screens_of(participant)[participant.position].trial
    room = room_id(participant, trial) if trial else enrolment.lobby_topic(site.study)
    topics = [participant.id, room, *filter(None, [participant.group_id])]
    return site.pulse.stream(look, topics, enrolment.between_looks(site.study, participant))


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


async def _turned_away(reason: str) -> Response:
    return HTMLResponse(await render("study/turned_away.html", reason=reason), 400)


def mark_of(place: Place) -> str:
    """It differs once the page would. It is keyed, as a count of sealed events might tell the condition."""
    participant, seq = place.participant, place.room and place.room.seq
    # The room may have moved on since the rest of the place was worked out, so `seq` doesn't vouch for that.
    now = (participant.id, participant.position, seq, place.in_lobby, place.may_go_on, place.ends_at)
    return hashlib.blake2b(repr((now, place.is_slow)).encode(), key=_KEY, digest_size=8).hexdigest()


async def screen_page(site: StudySite, place: Place, *, is_update: bool = False) -> str:
    participant, screen, room, sitting = place.participant, place.screen, place.room, place.sitting
    design = site.study.design_of(participant)
    values: dict[str, Any] = {"title_of_study": design.title, "participant": participant, "screen": screen}
    if screen is None:
        return await render("study/end.html", **values, **await _ending(site, participant))
    passed, trial = place.screens[: participant.position], screen.trial
    stages_passed = next(number for number, stage in enumerate(design.stages) if stage is screen.stage)
    values |= {
        "is_update": is_update,
        "progress": (stages_passed + (trial.place / trial.of if trial else 0)) / len(design.stages),
        "instructions": [each.stage for each in passed if each.stage.kind == "instructions"],
        "may_go_on": place.may_go_on,
        "is_slow": place.is_slow,
        "sent": {"position": participant.position} | ({"tried": place.tried} if place.tried else {}),
        "in_lobby": place.in_lobby,
        "is_live": room is not None or isinstance(screen.stage, Lobby),
        # A lobby's count can return to an earlier one, so a stream that reconnects mustn't go by its mark.
        "mark": mark_of(place) if room else "",
        "items": _fields_of(screen.items),
    }
    if not (trial and room and sitting):
        return rendered("study/screen.html", **values)  # It takes less than handing it to a thread would.
    is_researcher = participant.is_preview and not await asyncio.to_thread(
        enrolment.is_from_prolific, site.study, participant
    )
    values |= {
        "is_researcher": is_researcher,
        "ends_at": place.ends_at,
        "pages": f"{PREFIX}/rooms/{room.id}",
        "api": f"{PREFIX}/api/rooms/{room.id}",
        "may_decide": screen.is_in_room,
        "is_owner": False,
        "activity": site.host.activity(room.id),
        "warm_up": site.warm_up,
    }

    def with_the_room() -> str:
        scene = room.for_member(participant.name).scene()
        shown = trial.kind.shown(Backstage(room).state, sitting, screen.phase)
        return rendered("study/screen.html", **values, **shown, scene=scene, view=scene.view)

    return await asyncio.to_thread(with_the_room)


@lru_cache(maxsize=1_000)
def _fields_of(items: tuple[Item, ...]) -> Markup:
    return Markup(rendered("study/questions.html", items=items))


async def _ending(site: StudySite, participant: Participant) -> dict[str, Any]:
    prolific = site.study.design.prolific  # A corrected code is also for those who began before it.
    code = None if participant.is_preview else prolific.codes.get(participant.status)  # type: ignore[call-overload]
    is_recruited = await asyncio.to_thread(enrolment.is_from_prolific, site.study, participant)
    return {
        "code": code,
        "link": f"{prolific.url}?{urlencode({'cc': code})}" if code and is_recruited else None,
        "redirects": site.conductor.clock() - participant.moved_at < _REDIRECT_WITHIN_SECONDS,
    }
