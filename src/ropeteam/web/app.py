"""The routes put together, and how their errors are told."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, nullcontext
from importlib.metadata import version

from fastapi import APIRouter, Depends, FastAPI
from fastapi.telemetry import TelemetryConfig

from ropeteam.monitoring import metrics
from ropeteam.room.notifying.notifier import Notifier, Receiver
from ropeteam.web import assets, entrance, health, home, pages
from ropeteam.web.access_log import AccessLog
from ropeteam.web.api.routes import API_ROUTERS
from ropeteam.web.guard import Guard
from ropeteam.web.problems import PROBLEMS, explain_errors
from ropeteam.web.site import Site
from ropeteam.web.templating import compile_templates
from ropeteam.web.visitors import within_the_study

NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False}
"""FastAPI would look for a collector at every request, and send it paths that hold tokens."""


def create_app(
    site: Site,
    receivers: Sequence[Receiver] = (),
    *,
    first: APIRouter | None = None,
    while_serving: AbstractAsyncContextManager[None] | None = None,
) -> FastAPI:
    """The routes of `first` come before all others."""

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        notifier = Notifier(site.database, site.host.room, site.address.url, receivers)
        telling = asyncio.create_task(notifier.keep_telling()) if receivers else None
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
        title="Ropeteam",
        version=version("ropeteam"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        telemetry=NO_TELEMETRY,
    )
    app.state.site = site
    metrics.OPEN_STREAMS.read_with(lambda: site.pulse.listeners)
    if first:
        app.include_router(first)
    confined = [Depends(within_the_study)] if site.offer.only_study else []
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api", responses=PROBLEMS, dependencies=confined)
    app.include_router(entrance.router)
    app.include_router(health.router)
    app.include_router(home.router, include_in_schema=False, dependencies=confined)
    app.include_router(pages.router, include_in_schema=False)
    app.router.routes.insert(0, assets.route)  # First, since it is asked for most.
    explain_errors(app)
    app.add_middleware(Guard, address=site.address)
    app.add_middleware(AccessLog)
    return app
