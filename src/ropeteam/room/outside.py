"""What can be done outside any one room: listing rooms and tools, and checking a plan."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from datetime import UTC, datetime
from typing import cast

from ropeteam.room import events as e
from ropeteam.room import opening
from ropeteam.room.access import shared_database, token_holder
from ropeteam.room.fold import after
from ropeteam.room.log import Log
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.rules.plan_commands import misfit_values
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State, Status
from ropeteam.room.teammate.plan_work import find_flaws
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.room.views.view import ShownFinding, shown_finding
from ropeteam.store import rooms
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
) -> list[RoomSummary]:
    # A room whose process died in a call still counts as working, though it needs a person.
    working = rooms.listed(database, among=among, status="working")
    for row in {*working, *rooms.listed(database, among=among, due_by=time.time())}:
        with suppress(NoSuchRoom, StoreError):  # One damaged room must not hide the others.
            Log(database, row.id).commit(lost_calls)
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


async def list_tools(tools: opening.Tools, world: str | None, mcp: opening.Files) -> tuple[ToolSpec, ...]:
    async with _bench(tools, world, mcp) as (bench, _):
        return await bench.list_tools()


async def check_plan(
    plan: opening.PlanLike, tools: opening.Tools, world: str | None, mcp: opening.Files
) -> tuple[list[ShownFinding], list[str]]:
    """A plan's findings, and a note if some checks could not run."""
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
