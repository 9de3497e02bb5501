"""Checks that need no room: of tools, of a plan, and of recorded runs."""

import asyncio
from collections.abc import AsyncIterator
from pathlib import Path
from typing import TYPE_CHECKING

from ropeteam.room import events as e
from ropeteam.room import opening
from ropeteam.room.fold import after
from ropeteam.room.rules.plan_commands import misfit_values
from ropeteam.room.state import State
from ropeteam.room.teammate.workbench import Function, Workbench
from ropeteam.room.views.view import ShownFinding, shown_finding
from ropeteam.values.model import Model
from ropeteam.values.tool import ToolSpec

if TYPE_CHECKING:
    from ropeteam.oversight.runs import JudgedCall


async def list_tools(tools: opening.Tools, world: str | None, mcp: opening.Files) -> tuple[ToolSpec, ...]:
    return await _listed(*opening.gather_tools(tools, world, mcp))


async def check_plan(
    plan: opening.PlanLike,
    tools: opening.Tools,
    world: str | None,
    mcp: opening.Files,
    model: str | Model | None = None,
) -> tuple[list[ShownFinding], list[str]]:
    """A plan's findings, and what was not checked. Only a given model is loaded."""
    from ropeteam.oversight.plans.checks import NEEDS_A_MODEL, check_plan
    from ropeteam.room.teammate.examining import index_of, reviewers_findings, with_more

    given = await asyncio.to_thread(opening.as_plan, plan)
    reviewer = None if model is None else await asyncio.to_thread(opening.loaded, model)
    sources, functions = opening.gather_tools(tools, world, mcp)
    listed, today = await _listed(sources, functions), opening.today_in(sources)
    opened = e.RoomOpened(request=given.request, today=today, sources=sources, policy=opening.as_policy(None))
    as_room = after(State("", opened), [e.ToolsListed(tools=listed), e.PlanSet(plan=given, cause="given")])
    indexed = index_of(given, as_room)
    findings = await asyncio.to_thread(check_plan, indexed)
    if reviewer:
        findings = with_more(findings, await reviewers_findings(indexed, reviewer), given)
    shown = [shown_finding(finding, indexed.masker) for finding in (*misfit_values(given, listed), *findings)]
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


async def _listed(sources: e.Sources, functions: list[Function]) -> tuple[ToolSpec, ...]:
    opening.require_tools(sources)
    bench = Workbench(sources, functions)
    try:
        return await bench.list_tools()
    finally:
        await bench.close()
