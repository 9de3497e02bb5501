"""A log line and metrics for each request.

A request goes by its route, since its path and query may hold tokens and ids.
"""

import asyncio
import secrets
import time

from fastapi.routing import APIRoute
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Logger

_METHODS = {"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS"}
_ASSETS = "/static/{file}"
_ROUTINE = {"/healthz", "/metrics", _ASSETS}
_STOPPING = "The server stopped before it could answer. Look at what was done before you try again."

_logger = Logger(__name__)


class AccessLog:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, began, has_answered = secrets.token_hex(6), time.perf_counter(), False

        async def send_and_record(message: Message) -> None:
            nonlocal has_answered
            if message["type"] == "http.response.start":
                has_answered = True
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", request.encode())]
                _record(scope, request, message["status"], time.perf_counter() - began)
            await send(message)

        try:
            await self._app(scope, receive, send_and_record)
            return
        except asyncio.CancelledError:  # Only shutdown cancels a request, and the task ends here.
            status, reason = 503, _STOPPING
        except Exception as error:
            _logger.error("Request broke off", error, request=request, route=_route_of(scope))
            status, reason = 500, f"The server broke off. Its log has the cause, under request {request}."
        if not has_answered:
            await JSONResponse({"error": reason}, status)(scope, receive, send_and_record)


def _record(scope: Scope, request: str, status: int, seconds: float) -> None:
    method, route = scope["method"] if scope["method"] in _METHODS else "other", _route_of(scope)
    metrics.REQUESTS.add(1, method, route, str(status))
    metrics.REQUEST_SECONDS.observe(seconds, route)
    write = _logger.debug if route in _ROUTINE and status < 400 else _logger.info
    # Until a route has accepted it, a room's id is only what somebody typed.
    room = scope.get("path_params", {}).get("room") if status < 300 else None
    write("Request", request=request, method=method, route=route, status=status, seconds=seconds, room=room)


def _route_of(scope: Scope) -> str:
    route = scope.get("route")
    if not isinstance(route, APIRoute):
        return _ASSETS if scope["path"].startswith("/static/") else "other"
    # Only FastAPI's context knows the prefix that a router was included under.
    context = scope.get("fastapi", {}).get("effective_route_context")
    return f"{scope.get('root_path', '')}{(context or route).path}"
