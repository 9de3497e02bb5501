"""The routes put together."""

import asyncio
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Response
from fastapi.telemetry import TelemetryConfig

from ropeteam.monitoring import metrics
from ropeteam.web import access_log, assets, health, pages, visitors
from ropeteam.web.api import handles, lessons, people, rooms
from ropeteam.web.guard import Guard
from ropeteam.web.problems import PROBLEMS, explain_errors
from ropeteam.web.site import Site
from ropeteam.web.templating import page

API_ROUTERS = [*rooms.ROUTERS, people.router, people.commands, *handles.ROUTERS, lessons.router]
"""In the order in which the reference lists them."""

_NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False}
"""FastAPI would look for a collector at every request, and send it paths that hold tokens."""


def bare_app(site: Site, **options: Any) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, telemetry=_NO_TELEMETRY, **options)
    app.state.site = site
    explain_errors(app)
    return app


def create_app(site: Site, first: APIRouter | None = None) -> FastAPI:
    """The routes of `first` come before all others."""
    app = bare_app(site, title="Ropeteam", version=version("ropeteam"))
    metrics.OPEN_STREAMS.read_with(lambda: site.pulse.listeners)
    if first:
        app.include_router(first)
    confined = [Depends(visitors.within_the_study)] if site.offer.only_study else []
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api", responses=PROBLEMS, dependencies=confined)
    app.include_router(visitors.router)
    app.include_router(health.router)
    app.include_router(pages.home, dependencies=confined)
    app.include_router(pages.router)

    @app.get("/docs", include_in_schema=False)
    async def show_api_reference() -> Response:
        return await page("api.html", api=await asyncio.to_thread(app.openapi))

    app.router.routes.insert(0, assets.route)  # First, since it is asked for most.
    app.add_middleware(Guard, address=site.address)
    app.add_middleware(access_log.AccessLog)
    return app
