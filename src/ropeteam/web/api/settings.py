"""A room's history, tools and settings."""

import asyncio
import json

from fastapi import APIRouter, Response

from ropeteam.room.views.export import as_markdown
from ropeteam.room.views.view import RoomView
from ropeteam.values.settings import Mode, Settings
from ropeteam.values.tool import Effect
from ropeteam.web.api.bodies import Body, Dollars, Fields, Tokens, download
from ropeteam.web.api.commands import Replying
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import AsObserver, AsOwner

router = APIRouter(tags=["History and settings"])


@router.get("/rooms/{room}/history.json", response_class=Response)
async def download_events(handle: AsObserver) -> Response:
    """Every event that you may see, as `ropeteam show --history --json` prints them."""
    text = await asyncio.to_thread(
        lambda: json.dumps({"room": handle.id, "events": handle.history()}, indent=2)
    )
    return download(text + "\n", f"room-{handle.id}.json", "application/json")


@router.get("/rooms/{room}/history.md", response_class=Response)
async def download_markdown(handle: AsObserver) -> Response:
    """The request, answer, plan, actions and history as a Markdown document."""
    text = await asyncio.to_thread(lambda: as_markdown(handle.scene()))
    return download(text, f"room-{handle.id}.md", "text/markdown")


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


@router.get("/rooms/{room}/tools")
async def list_tools(handle: AsObserver) -> dict[str, list[ListedTool]]:
    """The room's tools, with their effects and schemas."""
    scene, shown = await asyncio.to_thread(handle.scene), set(ListedTool.model_fields)
    listed = [
        ListedTool(**tool.model_dump(include=shown), on=name not in scene.tools_off)
        for name, tool in scene.tools.items()
    ]
    return {"tools": listed}


@router.patch("/rooms/{room}/settings")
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
