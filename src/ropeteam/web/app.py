"""The routes put together, and how their errors are told."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from ropeteam.monitoring import metrics
from ropeteam.room.refusals import NoSuchRoom, NotAllowed, Outdated
from ropeteam.values.errors import BadInput, RopeteamError
from ropeteam.values.printable import printable
from ropeteam.web import entrance, health, pages
from ropeteam.web.access_log import AccessLog
from ropeteam.web.api import (
    advice,
    ballots,
    discussion,
    facilitation,
    lessons,
    people,
    plans,
    records,
    rooms,
    team,
)
from ropeteam.web.api.bodies import Problem
from ropeteam.web.guard import Guard
from ropeteam.web.site import Site
from ropeteam.web.templating import compile_templates, render
from ropeteam.web.webhook import Webhook

_STATUSES = ((NoSuchRoom, 404), (NotAllowed, 403), (Outdated, 409), (BadInput, 400), (RopeteamError, 503))
_NO_ROUTE = {
    404: "There is no such route. /docs lists them.",
    405: "This route doesn't take that method. /docs lists what it takes.",
}


API_ROUTERS = [
    part.router
    for part in (rooms, plans, records, people, advice, discussion, facilitation, team, ballots, lessons)
]


def create_app(
    site: Site,
    webhook: str | None = None,
    *,
    first: APIRouter | None = None,
    while_serving: AbstractAsyncContextManager[None] | None = None,
) -> FastAPI:
    """The routes of `first` come before all others."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        telling = asyncio.create_task(Webhook(site, webhook).keep_telling()) if webhook else None
        await asyncio.to_thread(compile_templates)
        try:
            await site.host.go_on()
            async with while_serving or nullcontext():
                yield
        finally:
            if telling:
                telling.cancel()
            await site.host.close()

    app = FastAPI(
        title="Ropeteam", version=version("ropeteam"), lifespan=lifespan, docs_url=None, redoc_url=None
    )
    app.state.site = site
    metrics.OPEN_STREAMS.read_with(lambda: site.pulse.listeners)
    if first:
        app.include_router(first)
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api", responses={"4XX": {"model": Problem}})
    app.include_router(entrance.router)
    app.include_router(health.router)
    app.include_router(pages.router, include_in_schema=False)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    explain_errors(app)
    app.add_middleware(Guard, address=site.address)
    app.add_middleware(AccessLog)
    return app


def explain_errors(app: FastAPI) -> None:
    for kind in (RopeteamError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _tell)


def _in_words(problem: dict[str, Any]) -> str:
    """Never with the value that was sent, which may be a secret."""
    place = ".".join(map(str, problem["loc"][1:]))
    if problem["type"] == "json_invalid":
        return f"Its body is not valid JSON, at character {place}"
    if not place:
        return "Its body must be a JSON object, sent with Content-Type: application/json"
    return f"{place}: {problem['msg']}"


async def _tell(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        status, reason, headers = error.status_code, str(error.detail), error.headers
        reason = _NO_ROUTE.get(status, reason)
    elif isinstance(error, RequestValidationError):
        problems = [_in_words(each) for each in error.errors()]
        status, reason = 400, f"The request can't be used. {'; '.join(problems[:5])}."
    else:
        status, reason = next(code for kind, code in _STATUSES if isinstance(error, kind)), str(error)
    if request.url.path.removeprefix(request.scope.get("root_path", "")).startswith("/api/"):
        return JSONResponse({"error": printable(reason)}, status, headers)
    return HTMLResponse(await render("problem.html", status=status, reason=reason), status, headers)
