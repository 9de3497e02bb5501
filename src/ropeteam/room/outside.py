"""What can be done outside any one room: listing rooms and tools, and checking a plan."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from ropeteam.room import events as e
from ropeteam.room import opening
from ropeteam.room.access import shared_database, token_holder
from ropeteam.room.log import Log
from ropeteam.room.plan_work import find_flaws
from ropeteam.room.secrets import masker_for
from ropeteam.room.sending import lost_calls
from ropeteam.room.state import State, Status
from ropeteam.room.view import ShownFinding, shown_finding
from ropeteam.room.workbench import Workbench
from ropeteam.store import logs
from ropeteam.values.base import Frozen
from ropeteam.values.tool import ToolSpec


class RoomSummary(Frozen):
    room: str
    status: Status


def list_rooms(token: str | None = None) -> list[RoomSummary]:
    """Newest first. A member's token shows only that member's room."""
    database = shared_database()
    only = None if token is None else token_holder(database, token)[0]
    for room in (room for room, status in logs.statuses(database).items() if status == "working"):
        Log(database, room).commit(lost_calls)
    listed = logs.statuses(database).items()
    return [
        RoomSummary.model_validate({"room": r, "status": status}) for r, status in listed if only in (None, r)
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
    masker = masker_for(State("", opened, tools={tool.name: tool for tool in listed}, plan=given))
    return [shown_finding(finding, masker) for finding in findings], notes


@asynccontextmanager
async def _bench(
    tools: opening.Tools, world: str | None, mcp: opening.Files
) -> AsyncIterator[tuple[Workbench, e.Sources]]:
    sources, functions = opening.gather_tools(tools, world, mcp)
    bench = Workbench(sources, functions)
    try:
        yield bench, sources
    finally:
        await bench.close()
