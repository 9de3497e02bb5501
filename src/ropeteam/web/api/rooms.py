"""A room's routes: opening it, deciding in it, and its plan, history and settings."""

import asyncio
import json
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response
from pydantic import Field

from ropeteam.planning.plan_file import parse_plan
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import hand_over
from ropeteam.room.checking import check_plan
from ropeteam.room.events import DecisionKind, Purpose
from ropeteam.room.handle import Text
from ropeteam.room.listing import RoomSummary, find_rooms
from ropeteam.room.rules import step_changes
from ropeteam.room.rules.step_changes import typed_arguments
from ropeteam.room.state import Status
from ropeteam.room.views.export import as_markdown
from ropeteam.room.views.view import RoomView, ShownFinding
from ropeteam.text.documents import parse_json, parse_yaml
from ropeteam.values.base import Arguments
from ropeteam.values.errors import BadInput
from ropeteam.values.plan import MAX_STEPS, ChangeStep, DeleteStep, Edit, MoveStep, Plan, Step
from ropeteam.values.settings import Mode, Settings
from ropeteam.values.tool import Effect, find_tool
from ropeteam.web.api.commands import Body, Fields, Replying, download, room_router
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import OWNER_ONLY, Anyone, AsMember, AsObserver, AsOwner, Visitor

_MOST_ROOMS = 10_000_000

Search = Annotated[str, Query(max_length=200)]
PlanFile = dict[str, Any] | list[Any] | str
Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Tokens = Annotated[int, Field(ge=0, lt=10**15)]

router = APIRouter(tags=["Rooms"])
plans = APIRouter(tags=["Plans"])
settings = APIRouter(tags=["History and settings"])
ROUTERS = [router, room_router("Rooms", AsyncRoom), plans, settings]


class NewRoom(Body):
    request: str = ""
    """What you want done. A plan may bring its own."""
    plan: PlanFile | None = None
    """A plan to follow: a plan file's data, or its text in JSON or YAML."""
    toolset: str | None = None
    """One of the toolsets on offer. The first by default."""
    model: str | None = None
    """One of the models on offer, or a hosted one such as ollama:qwen3."""
    planning: Mode | None = None
    execution: Mode | None = None
    purpose: Purpose = "work"
    """With advice, chat or group, the request is a question, a subject or a goal, and is not planned."""
    budget: Dollars | None = None
    """In US dollars: the room pauses once its model has cost this much. 0 is no limit."""
    token_budget: Tokens | None = None
    """The same in tokens."""


class Decision(Body):
    id: str = Field(min_length=1)
    """What waits (w1), one call of it, or a finished action (a1) to retry."""
    decision: DecisionKind
    text: str = ""
    """Feedback, a reason, an answer, or a call's result."""
    tool: str | None = None
    """The tool of an override."""
    arguments: Arguments | None = None
    """All the arguments of an override, or the fields of an answer to a server."""
    fields: dict[str, str] | None = None
    """In place of arguments: their values as typed in a form. An override needs the tool."""
    plan: PlanFile | None = None
    """The plan to put in a waiting one's place."""
    leave_out: list[str] | None = None
    """With accept: the calls of the card that are not to be sent."""


class Undo(Body):
    action: str


@router.get("/offer", dependencies=OWNER_ONLY)
async def list_offer(site: ThisSite) -> dict[str, list[str]]:
    """The names of the toolsets and models that a new room can have. Owner only."""
    return {"toolsets": list(site.offer.toolsets), "models": list(site.offer.models)}


@router.get("/rooms")
def list_rooms(
    site: ThisSite,
    visitor: Anyone,
    search: Search = "",
    status: Status | None = None,
    limit: Annotated[int | None, Query(ge=1, le=_MOST_ROOMS, description="All by default.")] = None,
    offset: Annotated[int, Query(ge=0, le=_MOST_ROOMS, description="How many to pass over.")] = 0,
) -> dict[str, list[RoomSummary]]:
    """Your rooms, newest first."""
    study, most = site.offer.only_study, limit and offset + limit
    found = find_rooms(
        site.database, among=visitor.rooms, study=study, search=search, status=status, limit=most
    )
    return {"rooms": found[offset:]}


@router.post("/rooms", status_code=201, dependencies=OWNER_ONLY)
async def open_room(body: NewRoom, site: ThisSite, reply: Replying) -> RoomView:
    """Open a room and start on its request. Owner only."""
    if not body.request.strip() and body.plan is None:
        raise BadInput("Say what you want done, or give a plan file.")
    plan = None if body.plan is None else await _plan_in(body.plan)
    modes = body.model_dump(include={"planning", "execution"}, exclude_none=True)

    async def opening() -> AsyncRoom:
        room = await site.offer.open_room(body.request, plan, body.toolset, body.model, modes, body.purpose)
        if body.budget or body.token_budget:
            await room.set_budget(body.budget or None, tokens=body.token_budget or None)
        return room

    return await reply.as_it_stands(await site.host.open(opening()))


@router.get("/rooms/{room}")
async def get_room(handle: AsObserver, reply: Replying) -> RoomView:
    """The room, as `ropeteam show --json` prints it."""
    return await reply.as_it_stands(handle)


@router.get("/rooms/{room}/stream", response_class=Response)
async def stream_room(site: ThisSite, visitor: Anyone, handle: AsObserver) -> Response:
    """Server-sent events: `room` after each change, `activity` while the teammate works, then `closed`."""
    seq = 0

    async def look(visitor: Visitor) -> dict[str, object]:
        nonlocal seq
        current = await visitor.enter(site, handle.id)
        activity = site.host.activity(current.id)
        news: dict[str, object] = {"activity": activity and asdict(activity)}
        if current.seq != seq:
            seq = current.seq
            news["room"] = await asyncio.to_thread(lambda: current.view.model_dump(mode="json"))
        return news

    return visitor.follow(site, look, [handle.id])


@router.post("/rooms/{room}/decisions")
async def decide(body: Decision, handle: AsMember, reply: Replying) -> RoomView:
    """Decide on something that waits. Sending the same decision twice does nothing more."""
    arguments = body.arguments
    if body.fields is not None and body.decision == "answer" and arguments is None:
        arguments = {name: text for name, text in body.fields.items() if text}
    elif body.fields is not None:
        if body.tool is None or arguments is not None:
            raise BadInput("Fields need a tool, and take the place of arguments.")
        view = handle.view
        named = {body.id, *(wait.action for wait in view.waiting if wait.id == body.id)}
        shown = next((action.arguments for action in view.actions if action.id in named), {})
        arguments = typed_arguments(body.fields, find_tool(body.tool, handle.tools), shown)
    plan = None if body.plan is None else await _plan_in(body.plan)
    await handle.decide(
        body.decision,
        body.id,
        text=body.text,
        tool=body.tool,
        arguments=arguments,
        plan=plan,
        leave_out=body.leave_out,
    )
    return await reply.going_on(handle)


@router.post("/rooms/{room}/undo")
async def undo_action(body: Undo, site: ThisSite, handle: AsMember, reply: Replying) -> RoomView:
    """Run the inverse of a finished action."""
    try:
        await hand_over(handle.undo(body.action))
    finally:
        # Even a refused undo may have started servers, which the host must know of.
        site.host.wake(handle.id)
    return await reply.as_it_stands(handle)


@router.post("/rooms/{room}/pause")
async def pause_room(handle: AsMember, reply: Replying) -> RoomView:
    """Halt the teammate until someone resumes. A call that was already sent still gets its result."""
    await handle.pause()
    return await reply.as_it_stands(handle)


@router.delete("/rooms/{room}")
async def delete_room(site: ThisSite, handle: AsOwner) -> dict[str, str]:
    """Erase the room for good. Owner only."""
    await site.host.delete(handle)
    return {"deleted": handle.id}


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


@plans.post("/rooms/{room}/plan")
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


@plans.get("/rooms/{room}/plan.json", response_class=Response)
async def save_plan(handle: AsObserver) -> Response:
    """The plan as a plan file, with the values that its actions used and no secrets."""
    text = handle.saved_plan().model_dump_json(exclude_defaults=True, indent=2)
    return download(text + "\n", f"plan-{handle.id}.json", "application/json")


@plans.post("/rooms/{room}/again", status_code=201)
async def run_again(site: ThisSite, handle: AsOwner, reply: Replying) -> RoomView:
    """Open a new room with this one's request, plan, tools and settings. Owner only."""
    return await reply.as_it_stands(await site.host.open(handle.run_again()))


@plans.post("/check", dependencies=OWNER_ONLY)
async def check_a_plan(body: PlanToCheck, site: ThisSite) -> dict[str, list[ShownFinding]]:
    """Find a plan's flaws, with no room and no language model. Owner only."""
    toolset, plan = site.offer.toolset(body.toolset), await _plan_in(body.plan)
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


@settings.get("/rooms/{room}/history.json", response_class=Response)
def download_events(handle: AsObserver) -> Response:
    """Every event that you may see, as `ropeteam show --history --json` prints them."""
    text = json.dumps({"room": handle.id, "events": handle.history()}, indent=2)
    return download(text + "\n", f"room-{handle.id}.json", "application/json")


@settings.get("/rooms/{room}/history.md", response_class=Response)
def download_markdown(handle: AsObserver) -> Response:
    """The request, answer, plan, actions and history as a Markdown document."""
    return download(as_markdown(handle.scene()), f"room-{handle.id}.md", "text/markdown")


class SettingsChange(Body):
    planning: Mode | None = None
    execution: Mode | None = None
    findings: bool | None = None
    origins: bool | None = None
    previews: bool | None = None
    confidence: bool | None = None
    lessons: bool | None = None
    model: str | None = None
    """One of the models on offer, or a hosted one such as ollama:qwen3."""
    tools_off: list[str] | None = None
    """All the tools that this room must not use."""
    budget: Dollars | None = None
    """In US dollars: the room pauses once its model has cost this much. 0 lifts the limit."""
    token_budget: Tokens | None = None
    """The same in tokens."""


class ListedTool(Fields):
    name: str
    effect: Effect
    description: str
    parameters: dict[str, object]
    on: bool


@settings.get("/rooms/{room}/tools")
def list_tools(handle: AsObserver) -> dict[str, list[ListedTool]]:
    """The room's tools, with their effects and schemas."""
    scene, shown = handle.scene(), set(ListedTool.model_fields)
    listed = [
        ListedTool(**tool.model_dump(include=shown), on=name not in scene.tools_off)
        for name, tool in scene.tools.items()
    ]
    return {"tools": listed}


@settings.patch("/rooms/{room}/settings")
async def change_settings(body: SettingsChange, site: ThisSite, handle: AsOwner, reply: Replying) -> RoomView:
    """Change the modes, aids, model, tools or budget. What is left out stays. Owner only."""
    model = site.offer.model(body.model) if body.model else None
    if body.tools_off is not None:
        await handle.turn_off_tools(body.tools_off)
    if model:
        await handle.set_model(model)
    if body.budget is not None or body.token_budget is not None:
        old = await asyncio.to_thread(lambda: handle.view.budget)
        dollars = old.dollars if body.budget is None else body.budget or None
        tokens = old.tokens if body.token_budget is None else body.token_budget or None
        await handle.set_budget(dollars, tokens=tokens)
    await handle.change_settings(body.model_dump(include=set(Settings.model_fields), exclude_none=True))
    return await reply.going_on(handle)


async def _plan_in(file: PlanFile) -> Plan:
    """Text is a plan file's content, never its path."""

    def parsed() -> Plan:
        if not isinstance(file, str):
            return parse_plan(file)
        parse = parse_json if file.lstrip().startswith(("{", "[")) else parse_yaml
        return parse_plan(parse(file, "The plan file"), "The plan file")

    return await asyncio.to_thread(parsed)
