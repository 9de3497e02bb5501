"""The researcher's pages: how the study is going, previews, and a replay of each participant."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ropeteam.room.events import TEAMMATE
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.secrets import masker_for
from ropeteam.room.views.story import Moment, story_of
from ropeteam.study import roll
from ropeteam.study.amendments import amendments_in
from ropeteam.study.conditions import conditions_of
from ropeteam.study.overview import overview_of
from ropeteam.study.payment import bonus_file
from ropeteam.study.records import Record, Records, override, records_of
from ropeteam.study.study import Study
from ropeteam.study.trial_rooms import room_id
from ropeteam.values.errors import BadInput
from ropeteam.web.api.bodies import Body, download
from ropeteam.web.streams import stream
from ropeteam.web.study.gate import PREFIX
from ropeteam.web.study.site import StudySite, ThisStudy
from ropeteam.web.templating import render
from ropeteam.web.visitors import OWNER_ONLY, Anyone, Visitor, cookie_tokens, identify

PEOPLE_LISTED = 100
_REST_FOR_EACH_SECOND_OF_WORK = 20

Page = Annotated[int, Query(ge=0, le=100_000)]

router = APIRouter(include_in_schema=False)


class Override(Body):
    room: str
    measure: str
    value: int | None = None


@router.get("/")
async def lead_on(request: Request, site: ThisStudy) -> Response:
    with suppress(HTTPException):
        if (await identify(site, cookie_tokens(request))).is_owner:
            return RedirectResponse("/dashboard", 303)
    return RedirectResponse(f"{PREFIX}/?{request.url.query}", 303)


@router.get("/dashboard", dependencies=OWNER_ONLY)
async def show_dashboard(site: ThisStudy, page: Page = 0) -> Response:
    site.warm_up.start()
    values = await asyncio.to_thread(_dashboard, site, Records(site.study), page)
    return HTMLResponse(await render("study/dashboard.html", **values))


@router.get("/dashboard/live", dependencies=OWNER_ONLY)
async def follow_dashboard(site: ThisStudy, visitor: Anyone, page: Page = 0) -> Response:
    due, records = 0.0, Records(site.study)

    async def look(_: Visitor) -> dict[str, str]:
        nonlocal due
        if (began := time.monotonic()) < due:
            return {}
        values = await asyncio.to_thread(_dashboard, site, records, page)
        due = began + _REST_FOR_EACH_SECOND_OF_WORK * (time.monotonic() - began)  # Participants come first.
        return {"page": await render("study/dashboard.html", is_update=True, **values)}

    return stream(site, visitor, look, topics=())


@router.get("/dashboard/preview", dependencies=OWNER_ONLY)
async def begin_preview(site: ThisStudy, condition: str) -> Response:
    _, token = await asyncio.to_thread(roll.preview, site.study, condition, time.time())
    response = RedirectResponse(f"{PREFIX}/?back", 303)
    site.remember(response, token)
    return response


@router.get("/dashboard/preview/end", dependencies=OWNER_ONLY)
async def end_preview(site: ThisStudy) -> Response:
    response = RedirectResponse("/dashboard", 303)
    site.forget(response)
    return response


@router.get("/dashboard/find", dependencies=OWNER_ONLY)
async def find_participant(site: ThisStudy, prolific_id: str) -> Response:
    """Someone who writes to withdraw knows only their Prolific id."""
    if found := await asyncio.to_thread(roll.recruited_as, site.study, prolific_id):
        return RedirectResponse(f"/dashboard/participants/{found.id}", 303)
    raise BadInput("Nobody with that Prolific id has come to this study.")


@router.get("/dashboard/bonus.csv", dependencies=OWNER_ONLY)
async def download_bonuses(site: ThisStudy) -> Response:
    lines = await asyncio.to_thread(lambda: bonus_file(site.study, records_of(site.study, time.time())))
    return download(lines, "bonus.csv", "text/csv")


@router.get("/dashboard/participants/{participant}", dependencies=OWNER_ONLY)
async def show_replay(site: ThisStudy, participant: str) -> Response:
    record = await _record(site.study, participant)
    rooms = {
        position: room_id(record.participant, screen.trial)
        for position, screen in enumerate(record.screens[: record.participant.position + 1])
        if screen.trial and screen.is_in_room and screen.phase == screen.trial.kind.phases[0]
    }
    stories = await asyncio.to_thread(lambda: {at: _story(site.study, room) for at, room in rooms.items()})
    return HTMLResponse(await render("study/replay.html", record=record, rooms=rooms, stories=stories))


@router.post("/api/participants/{participant}/overrides", dependencies=OWNER_ONLY)
async def override_measure(body: Override, site: ThisStudy, participant: str) -> dict[str, str]:
    record = await _record(site.study, participant)
    await asyncio.to_thread(override, site.study, record, body.room, body.measure, body.value)
    return {}


@router.delete("/api/participants/{participant}", dependencies=OWNER_ONLY)
async def erase_participant(site: ThisStudy, participant: str) -> dict[str, str]:
    await site.conductor.withdraw((await _record(site.study, participant)).participant)
    return {}


def _dashboard(site: StudySite, reader: Records, page: int) -> dict[str, Any]:
    study = site.study
    records, versions = reader.latest(time.time()), study.versions()
    return {
        "url": site.address.url,
        "warm_up": site.warm_up,
        "warnings": study.warnings,
        "design": study.design,
        "previews": list(conditions_of(study.design)),
        "overview": overview_of(study.design, records),
        "registered": versions[0] if versions else None,
        "amendments": amendments_in(versions),
        "is_changed": bool(versions) and versions[-1].digest != study.digest,
        "rows": [each.row for each in records[::-1][page * PEOPLE_LISTED :][:PEOPLE_LISTED]],
        "page": page,
        "has_more": len(records) > (page + 1) * PEOPLE_LISTED,
    }


async def _record(study: Study, participant: str) -> Record:
    if found := await asyncio.to_thread(records_of, study, time.time(), id=participant):
        return found[0]
    raise BadInput("This study has no such participant.")


def _story(study: Study, room: str) -> list[Moment]:
    log = Log(study.database, room)
    try:
        state = log.catch_up()
    except NoSuchRoom:
        return []
    return story_of(log.entries(TEAMMATE), state, masker_for(state))
