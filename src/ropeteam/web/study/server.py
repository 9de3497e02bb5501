"""Serving a study: the whole web app for its researcher, and a narrow one for its participants."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import Depends, FastAPI

from ropeteam.study import erasure
from ropeteam.study.study import Study
from ropeteam.values.model import Model
from ropeteam.web import pages, visitors
from ropeteam.web.address import Address
from ropeteam.web.app import API_ROUTERS, create_app, explain_errors
from ropeteam.web.server import Listener
from ropeteam.web.study import dashboard, gate, journey
from ropeteam.web.study.site import StudySite


class StudyServer(Listener):
    def __init__(
        self, study: Study, model: Model, *, host: str, port: int, public_url: str | None = None
    ) -> None:
        def build(address: Address) -> FastAPI:
            site = StudySite(study, model, address)
            app = create_app(site, first=dashboard.router, while_serving=_tidy(site))
            app.mount(gate.PREFIX, _for_participants(site))
            return app

        super().__init__(build, host=host, port=port, public_url=public_url)


def _for_participants(site: StudySite) -> FastAPI:
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    app.state.site = site
    app.include_router(journey.router)
    app.dependency_overrides[visitors.visitor_of] = gate.participant_as_visitor
    gated = [Depends(visitors.visitor_of)]
    for router in API_ROUTERS:
        app.include_router(router, prefix="/api", dependencies=gated)
    app.include_router(pages.router, dependencies=gated)
    app.middleware("http")(gate.without_the_room)
    explain_errors(app)
    return app


@asynccontextmanager
async def _tidy(site: StudySite) -> AsyncIterator[None]:
    await erasure.erase_previews(site.study, site.host)
    await erasure.erase_due_rooms(site.study, site.host, site.conductor.clock())
    if site.study.design.live_calls:
        site.warm_up.start()
    yield
    await erasure.erase_previews(site.study, site.host)
    await erasure.erase_due_rooms(site.study, site.host, site.conductor.clock())
