"""A room's history, to download."""

import asyncio
import json

from fastapi import APIRouter, Response

from ropeteam.room.views.export import as_markdown
from ropeteam.web.api.bodies import download
from ropeteam.web.visitors import AsObserver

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
