"""The researcher's pages: how the study is going, previews, and a replay of each participant."""

import asyncio
import time
from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from ropeteam.study import enrolment, prolific
from ropeteam.study.amendments import amendments_in
from ropeteam.study.dashboard import overview_of, stuck_in, visits_of
from ropeteam.study.design import conditions_of
from ropeteam.study.records import OpenAnswer, Record, Records, cell_in, open_answers, override, records_of
from ropeteam.values.errors import BadInput
from ropeteam.web.api.commands import Body, download
from ropeteam.web.study.site import PREFIX, StudySite, ThisStudy
from ropeteam.web.templating import render, rendered
from ropeteam.web.visitors import OWNER_ONLY, Anyone, Visitor, cookie_tokens, identify

PEOPLE_LISTED = 100
_FAULTS_LISTED = 10
_REST_FOR_EACH_SECOND_OF_WORK = 20

Page = Annotated[int, Query(ge=0, le=100_000)]

router = APIRouter(include_in_schema=False)


class Override(Body):
    room: str
    measure: str
    value: int | float | str | None = None


class Rescoring(Body):
    question: str
    truth: str
    words: str
    value: str | None = None


@router.get("/")
async def lead_on(request: Request, site: ThisStudy) -> Response:
    with suppress(HTTPException):
        if (await identify(site, cookie_tokens(request))).is_owner:
            return RedirectResponse("/dashboard", 303)
    return RedirectResponse(f"{PREFIX}/?{request.url.query}", 303)


def _records(site: ThisStudy) -> list[Record]:
    return records_of(site.study, time.time())


def _record(site: ThisStudy, participant: str) -> Record:
    if found := records_of(site.study, time.time(), id=participant):
        return found[0]
    raise BadInput("This study has no such participant.")


ThisRecord = Annotated[Record, Depends(_record)]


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

    return visitor.follow(site, look, topics=())


@router.get("/dashboard/preview", dependencies=OWNER_ONLY)
def begin_preview(site: ThisStudy, condition: str) -> Response:
    _, token = enrolment.preview(site.study, condition, time.time())
    return site.send_in(token)


@router.get("/dashboard/preview/end", dependencies=OWNER_ONLY)
async def end_preview(site: ThisStudy) -> Response:
    response = RedirectResponse("/dashboard", 303)
    response.delete_cookie(site.cookie)
    return response


@router.get("/dashboard/find", dependencies=OWNER_ONLY)
def find_participant(site: ThisStudy, prolific_id: str) -> Response:
    """Someone who writes to withdraw knows only their Prolific id."""
    if found := enrolment.recruited_as(site.study, prolific_id):
        return RedirectResponse(f"/dashboard/participants/{found.id}", 303)
    raise BadInput("Nobody with that Prolific id has come to this study.")


@router.post("/api/bonuses", dependencies=OWNER_ONLY)
def list_bonuses(site: ThisStudy) -> dict[str, list[str]]:
    prolific.list_new_bonuses(site.study, _records(site))
    return {"files": [each.name for each in prolific.bonus_files(site.study)]}


@router.get("/dashboard/bonus.csv", dependencies=OWNER_ONLY)
def download_bonuses(site: ThisStudy, file: str = "") -> Response:
    """With no `file` it lists the new bonuses first, and gives the file if there is only one."""
    if not file:
        list_bonuses(site)
    files = prolific.bonus_files(site.study) or [prolific.BonusFile(prolific.PLAIN_NAME, {})]
    if len(found := [each for each in files if file in ("", each.name)]) != 1:
        raise BadInput(f"Name a bonus file with ?file=. There are: {', '.join(each.name for each in files)}.")
    return download(found[0].content, found[0].name, "text/csv")


@router.get("/dashboard/answers", dependencies=OWNER_ONLY)
def show_open_answers(site: ThisStudy) -> Response:
    return HTMLResponse(rendered("study/answers.html", answers=open_answers(_records(site))))


@router.post("/api/answers", dependencies=OWNER_ONLY)
def rescore_answer(body: Rescoring, site: ThisStudy) -> dict[str, int]:
    answers = open_answers(_records(site))
    if not (cells := answers.get(OpenAnswer(body.question, body.truth, body.words.casefold()))):
        raise BadInput("Nobody has given that answer to that question.")
    # Only those who got a piece of advice can have meant it.
    fitting = [each for each in cells if body.value in (None, *each.trial.settable[each.measure])] or cells
    override(site.study, fitting, body.value)
    return {"answers": len(fitting)}


@router.get("/dashboard/participants/{participant}", dependencies=OWNER_ONLY)
def show_replay(site: ThisStudy, record: ThisRecord) -> Response:
    return HTMLResponse(rendered("study/replay.html", record=record, visits=visits_of(site.study, record)))


@router.post("/api/participants/{participant}/overrides", dependencies=OWNER_ONLY)
def override_measure(body: Override, site: ThisStudy, record: ThisRecord) -> dict[str, str]:
    override(site.study, [cell_in(record, body.room, body.measure)], body.value)
    return {}


@router.delete("/api/participants/{participant}", dependencies=OWNER_ONLY)
async def erase_participant(site: ThisStudy, record: ThisRecord) -> dict[str, str]:
    await site.conductor.withdraw(record.participant)
    return {}


def _dashboard(site: StudySite, reader: Records, page: int) -> dict[str, Any]:
    study, now = site.study, site.conductor.clock()
    records, versions = reader.latest(now), study.versions()
    faults = [(fault, each.participant.id) for each in records for fault in each.bookkeeping.faults]
    faults += ((fault, "") for fault in list(site.faults))
    return {
        "url": site.address.url,
        "warm_up": site.warm_up,
        "warnings": study.warnings,
        "design": study.design,
        "previews": list(conditions_of(study.design)),
        "overview": overview_of(study.design, records),
        "registered": versions[0] if versions else None,
        "amendments": amendments_in(study, versions),
        "fault_count": len(faults),
        "faults": sorted(faults, key=lambda each: -each[0].at)[:_FAULTS_LISTED],
        "stuck": list(stuck_in(study, records, now)),
        "has_open_answers": bool(open_answers(records)),
        "bonus_files": prolific.bonus_files(study),
        "unlisted": prolific.unlisted(study, records),
        "is_changed": bool(versions) and versions[-1].digest != study.digest,
        "rows": [each.row for each in records[::-1][page * PEOPLE_LISTED :][:PEOPLE_LISTED]],
        "page": page,
        "has_more": len(records) > (page + 1) * PEOPLE_LISTED,
    }
