"""Changing, checking, saving and rerunning plans."""

from typing import Literal

from fastapi import APIRouter, Response
from pydantic import Field

from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.checking import check_plan
from ropeteam.room.handle import Text
from ropeteam.room.rules import step_changes
from ropeteam.room.views.view import RoomView, ShownFinding
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, ChangeStep, DeleteStep, Edit, MoveStep, Step
from ropeteam.values.tool import find_tool
from ropeteam.web.api.bodies import Body, PlanFile, download, plan_in
from ropeteam.web.api.commands import Replying
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import OWNER_ONLY, AsMember, AsObserver, AsOwner

router = APIRouter(tags=["Plans"])


class PlanChange(Body):
    change: Literal["add", "delete", "edit", "split", "move", "fix", "undo", "say", "reopen"]
    version: int | None = None
    """The plan_version that you saw. If the plan has changed since, the answer is 409."""
    step: str = ""
    """The step to delete, edit, split or move."""
    before: str | None = None
    """For add and move: the step to put it before. Without it, the step goes last."""
    text: Text | None = None
    """For add and edit, the step's text. For say, what the teammate should change."""
    parts: list[Text] = Field(default=[], max_length=MAX_STEPS)
    """For split: the text of each new step."""
    finding: int = 0
    """For fix: the finding's place in the room's findings, from 0."""
    details: Text | None = None
    """For edit: a line each, with a second level indented."""
    tool: str | None = None
    """For edit: the step's tool. Empty lets the teammate choose."""
    fields: dict[str, str] | None = None
    """For edit: all the fixed values, as typed in a form. The model fills the empty ones."""
    when: Text | None = None
    """For edit: the step's condition. Empty clears it."""
    for_each: Text | None = None
    """For edit: the earlier result to loop over. Empty clears it."""


class PlanToCheck(Body):
    plan: PlanFile
    toolset: str | None = None


@router.post("/rooms/{room}/plan")
async def change_plan(body: PlanChange, handle: AsMember, reply: Replying) -> RoomView:
    """Change the plan, which is then checked again and waits for a person."""
    version = handle.expect_plan(body.version)
    if body.change == "say":
        await handle.revise(body.text or "")
    elif body.change == "reopen":
        await handle.return_to_plan()
    elif body.change == "undo":
        await handle.undo_edit(version=version)
    elif body.change == "fix":
        await handle.apply_fix(body.finding, version=version)
    else:
        await handle.edit(_as_edit(body, handle), version=version)
    return await reply.going_on(handle)


@router.get("/rooms/{room}/plan.json", response_class=Response)
async def save_plan(handle: AsObserver) -> Response:
    """The plan as a plan file, with the values that its actions used and no secrets."""
    text = handle.saved_plan().model_dump_json(exclude_defaults=True, indent=2)
    return download(text + "\n", f"plan-{handle.id}.json", "application/json")


@router.post("/rooms/{room}/again", status_code=201)
async def run_again(site: ThisSite, handle: AsOwner, reply: Replying) -> RoomView:
    """Open a new room with this one's request, plan, tools and settings. Owner only."""
    return await reply.as_it_stands(await site.host.open(handle.run_again()))


@router.post("/check", dependencies=OWNER_ONLY)
async def check_a_plan(body: PlanToCheck, site: ThisSite) -> dict[str, list[ShownFinding]]:
    """Find a plan's flaws, with no room and no language model. Owner only."""
    toolset, plan = site.offer.toolset(body.toolset), await plan_in(body.plan)
    findings, _ = await hand_over(check_plan(plan, toolset.tools, toolset.world, toolset.mcp))
    return {"findings": findings}


def _as_edit(body: PlanChange, handle: AsyncRoom) -> Edit:
    plan = handle.view.plan
    if body.change == "add":
        return step_changes.added(plan, body.text or "", body.before)
    step = plan.step(body.step)
    if step is None:
        raise BadInput(f"The plan has no step '{body.step}'. Someone may have deleted it.")
    if body.change == "delete":
        return DeleteStep(step=step.id)
    if body.change == "move":
        return MoveStep(step=step.id, before=body.before)
    if body.change == "split":
        return step_changes.split(plan, step, [part for part in body.parts if part.strip()])
    return ChangeStep(step=step.id, new=_edited(step, body, handle))


def _edited(old: Step, body: PlanChange, handle: AsyncRoom) -> Step:
    step = old
    if body.fields is not None and old.tool:
        arguments = step_changes.typed_arguments(
            body.fields, find_tool(old.tool, handle.tools), old.arguments
        )
        step = step_changes.changed(step, arguments=arguments)
    if body.text is not None and body.text != old.text:
        step = step_changes.reworded(step, body.text)
    if body.details is not None and body.details != step_changes.details_as_text(old.details):
        step = step_changes.changed(step, details=step_changes.details_in(body.details))
    if body.tool and body.tool != old.tool:
        step = step_changes.with_tool(step, find_tool(body.tool, handle.tools))
    elif body.tool == "":
        step = step_changes.changed(step, tool=None, arguments={})
    flow = body.model_dump(include={"when", "for_each"}, exclude_none=True)
    return step_changes.changed(step, **{name: text.strip() or None for name, text in flow.items()})
