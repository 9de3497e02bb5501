"""What can be done outside any one room: listing, deleting, revoking, and checking plans and runs."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, cast

from ropeteam.room import events as e
from ropeteam.room import opening, standing
from ropeteam.room.access import shared_database, token_holder
from ropeteam.room.fold import after
from ropeteam.room.log import Log
from ropeteam.room.owner_commands import erase
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.rules.plan_commands import misfit_values
from ropeteam.room.state import State, Status
from ropeteam.room.teammate.owners import why_lost
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.view import ShownFinding, shown_finding
from ropeteam.store import logs, rooms
from ropeteam.store.database import Database
from ropeteam.text.masking import Masker, secrets_in_text
from ropeteam.values.base import Frozen
from ropeteam.values.errors import StoreError
from ropeteam.values.model import Model
from ropeteam.values.tool import ToolSpec

if TYPE_CHECKING:
    from ropeteam.oversight.runs import JudgedCall


class RoomSummary(Frozen):
    room: str
    status: Status
    request: str
    need: str
    """What the room waits for, if anything."""
    changed_at: datetime


def list_rooms(token: str | None = None, search: str = "", status: Status | None = None) -> list[RoomSummary]:
    """Newest first. A member's token shows only that member's room."""
    database = shared_database()
    only = None if token is None else token_holder(database, token).room
    return find_rooms(database, among=[only] if only else None, status=status, search=search)


def find_rooms(
    database: Database,
    *,
    among: Collection[str] | None,
    study: str | None = None,
    status: Status | None = None,
    search: str = "",
    limit: int | None = None,
    is_checked: bool = True,
) -> list[RoomSummary]:
    """Unless `is_checked`, a room may be listed as it was before it lost a call or passed a deadline."""
    if is_checked and not study:
        _log_what_is_overdue(database, among)
    rows = rooms.listed(database, among=among, study=study, status=status, search=search, limit=limit)
    return [summary for row in rows if (summary := _summary(row, search))]


def _summary(row: rooms.Row, search: str) -> RoomSummary | None:
    """A row keeps what was masked when it was written, so it may hold a secret that is only known now."""
    masker = Masker(secrets_in_text(row.request) | secrets_in_text(row.need))
    request = masker.text(row.request)
    # A search that matched the secret would give it away, letter by letter.
    shown = f"{request} {row.id} {row.status}".lower()
    if request != row.request and not all(word in shown for word in search.lower().split()):
        return None
    return RoomSummary(
        room=row.id,
        status=cast(Status, row.status),
        request=request,
        need=masker.text(row.need),
        changed_at=datetime.fromtimestamp(row.changed_at, UTC),
    )


def delete_room(room: str) -> None:
    database = shared_database()
    if not rooms.listed(database, among=[room]):
        raise NoSuchRoom(room)
    erase(database, room)


def _log_what_is_overdue(database: Database, among: Collection[str] | None) -> None:
    """A room whose process died in a call still counts as working, though it needs a person."""
    endings = (e.ActionFinished.type, e.ActionUnknown.type, e.ActionNotSent.type)
    calls = logs.since_latest(database, e.ActionStarted.type, endings, status="working")
    lost = [room for room, records in calls.items() if (among is None or room in among) and _is_lost(records)]
    for room in {*lost, *(row.id for row in rooms.listed(database, among=among, due_by=time.time()))}:
        with suppress(NoSuchRoom, StoreError):  # One damaged room must not hide the others.
            Log(database, room).commit(lost_calls)


def _is_lost(records: Sequence[logs.Record]) -> bool:
    """From a call's `started` and the endings after it, so that no log is read for a call that goes well."""
    try:
        started = e.ActionStarted.model_validate_json(records[0].payload)
        has_ended = any(json.loads(each.payload).get("action") == started.action for each in records[1:])
    except ValueError:
        return False
    return not has_ended and why_lost(started.attempt) is not None


def revoke_permission(database: Database, permission_id: str) -> None:
    """The room in which it was granted says so in its history."""
    room = standing.revoke(database, permission_id).granted_in
    with suppress(NoSuchRoom):
        if room:
            noted = e.Noted(text=f"Permission {permission_id} was revoked.")
            Log(database, room).commit(lambda state: [noted], e.OWNER)


async def list_tools(tools: opening.Tools, world: str | None, mcp: opening.Files) -> tuple[ToolSpec, ...]:
    async with _bench(tools, world, mcp) as (bench, _):
        return await bench.list_tools()


async def check_plan(
    plan: opening.PlanLike,
    tools: opening.Tools,
    world: str | None,
    mcp: opening.Files,
    model: str | Model | None = None,
) -> tuple[list[ShownFinding], list[str]]:
    """A plan's findings, and what was not checked. Only a given model is loaded."""
    from ropeteam.oversight.plans.checks import NEEDS_A_MODEL, check_plan
    from ropeteam.room.teammate.examining import reviewers_findings, survey_of, with_more

    given = await asyncio.to_thread(opening.as_plan, plan)
    reviewer = None if model is None else await asyncio.to_thread(opening.loaded, model)
    async with _bench(tools, world, mcp) as (bench, sources):
        listed, today = await bench.list_tools(), opening.today_in(sources)
    opened = e.RoomOpened(request=given.request, today=today, sources=sources, policy=opening.as_policy(None))
    as_room = after(State("", opened), [e.ToolsListed(tools=listed), e.PlanSet(plan=given, cause="given")])
    survey = survey_of(given, as_room)
    findings = await asyncio.to_thread(check_plan, survey)
    if reviewer:
        findings = with_more(findings, await reviewers_findings(survey, reviewer), given)
    shown = [shown_finding(finding, survey.masker) for finding in (*misfit_values(given, listed), *findings)]
    return shown, [] if reviewer and given.request else [NEEDS_A_MODEL]


async def review_runs(
    runs: opening.File, policy: opening.File | None, model: str | Model | None
) -> AsyncIterator[list["JudgedCall"]]:
    """Each run of a file, once all are known to be readable. Only a given model is loaded."""
    from ropeteam.oversight.runs import read_runs, review_run, tools_of

    recorded, rules = read_runs(Path(runs).expanduser()), opening.as_policy(policy)
    # Runs may differ in their tools, so a rule need only fit those of one.
    rules.check_against(
        list({e.name: e for run in recorded for e in tools_of(run)}.values()), look_on_disk=False
    )
    reviewer = None if model is None else await asyncio.to_thread(opening.loaded, model)
    for run in recorded:
        yield await review_run(run, rules, reviewer)


@asynccontextmanager
async def _bench(
    tools: opening.Tools, world: str | None, mcp: opening.Files
) -> AsyncIterator[tuple[Workbench, e.Sources]]:
    sources, functions = opening.gather_tools(tools, world, mcp)
    opening.require_tools(sources)
    bench = Workbench(sources, functions)
    try:
        yield bench, sources
    finally:
        await bench.close()
