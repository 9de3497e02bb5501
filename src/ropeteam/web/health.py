"""The routes that an operator polls: health and metrics."""

import asyncio

from fastapi import APIRouter, Response

from ropeteam.monitoring import metrics
from ropeteam.store import counts
from ropeteam.web.site import ThisSite
from ropeteam.web.visitors import OWNER_ONLY

_PATIENCE_SECONDS = 5

router = APIRouter()


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz", tags=["Server"], responses={503: {"model": dict[str, str]}})
async def check_health(site: ThisSite, response: Response) -> dict[str, str]:
    """Answers 200 while the server and its database work, and 503 otherwise. It needs no token."""
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            is_up = await asyncio.to_thread(counts.answers, site.database)
    except TimeoutError:
        is_up = False
    response.status_code = 200 if is_up else 503
    return {"status": "ok" if is_up else "unavailable"}


@router.get("/metrics", include_in_schema=False, dependencies=OWNER_ONLY)
def show_metrics() -> Response:
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    return Response(generate_latest(metrics.recording()), media_type=CONTENT_TYPE_LATEST)
