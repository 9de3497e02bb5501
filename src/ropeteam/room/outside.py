"""What can be done outside any one room: listing rooms and tools, deleting a room, and checking a plan."""

import asyncio
import json
import time
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import cast

from ropeteam.room import events as e
from ropeteam.room import opening
from ropeteam.room.access import shared_database, token_holder
from ropeteam.room.fold import after
from ropeteam.room.log import Log
from ropeteam.room.owner_commands import erase
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.rules.plan_commands import misfit_values
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State, Status
from ropeteam.room.teammate.owners import why_lost
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.view import ShownFinding, shown_finding
from ropeteam.store import logs, rooms
from ropeteam.store.database import Database
from ropeteam.values.base import Frozen
from ropeteam.values.errors import StoreError
from ropeteam.values.tool import ToolSpec


class RoomSummary(Frozen):
    room: str
    status: Status
    request: str
    need: str
    """What the room waits for, if anything."""
    changed_at: datetime


def list_rooms(token: str | None = None, search: str = "") -> list[RoomSummary]:
    """Newest first. A member's token shows only that member's room."""
    database = shared_database()
    only = None if token is None else token_holder(database, token).room
    return find_rooms(database, among=[only] if only else None, search=search)


def find_rooms(
    database: Database,
    *,
    among: Collection[str] | None,
    status: Status | None = None,
    search: str = "",
    limit: int | None = None,
    is_checked: bool = True,
) -> list[RoomSummary]:
    """Unless `is_checked`, a room may be listed as it was before it lost a call or passed a deadline."""
    if is_checked:
        _log_what_is_overdue(database, among)
    return [
        RoomSummary(
            room=row.id,
            status=cast(Status, row.status),
            request=row.request,
            need=row.need,
            changed_at=datetime.fromtimestamp(row.changed_at, UTC),
        )
        for row in rooms.listed(database, among=among, status=status, search=search, limit=limit)
    ]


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


async def list_tools(tools: opening.Tools, world: str | None, mcp: opening.Files) -> tuple[ToolSpec, ...]:
    async with _bench(tools, world, mcp) as (bench, _):
        return await bench.list_tools()


async def check_plan(
    plan: opening.PlanLike, tools: opening.Tools, world: str | None, mcp: opening.Files
) -> tuple[list[ShownFinding], list[str]]:
    """A plan's findings, and a note if some checks could not run."""
    from ropeteam.room.teammate.plan_work import find_flaws

    given = await asyncio.to_thread(opening.as_plan, plan)
    async with _bench(tools, world, mcp) as (bench, sources):
        listed, today = await bench.list_tools(), opening.today_in(sources)
        findings, notes = await find_flaws(given, listed, bench.embedder, today)
    opened = e.RoomOpened(request=given.request, today=today, sources=sources, policy=opening.as_policy(None))
    as_room = after(State("", opened), [e.ToolsListed(tools=listed), e.PlanSet(plan=given, cause="given")])
    masker = masker_for(as_room)
    return [shown_finding(finding, masker) for finding in (*misfit_values(given, listed), *findings)], notes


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
