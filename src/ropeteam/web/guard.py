"""Checks that come before any route: host, origin, rate and size. It also sets the security headers."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ropeteam.web.address import Address
from ropeteam.web.rates import Rates

MAX_BODY_BYTES = 1_200_000
"""Room for the largest plan file."""
_TOO_LARGE = f"The request's body is over the limit of {MAX_BODY_BYTES:,} bytes."

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
_RAW_HEADERS = Headers(_HEADERS).raw


class Guard:
    def __init__(self, app: ASGIApp, address: Address) -> None:
        self._app, self._address = app, address
        self._rates = Rates()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_BODY_BYTES:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                self._rates.learn(scope)
                message["headers"] = [*message.get("headers", ()), *_RAW_HEADERS]
                MutableHeaders(scope=message).setdefault("Cache-Control", "no-store")
            await send(message)

        if refusal := self._refusal(scope):
            status, reason = refusal
            headers = {"Retry-After": "1"} if status == 429 else None
            await JSONResponse({"error": reason}, status, headers)(scope, receive, send_with_headers)
        else:
            await self._app(scope, receive_within_limit, send_with_headers)

    def _refusal(self, scope: Scope) -> tuple[int, str] | None:
        headers = Headers(scope=scope)
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self._address.answers_to(host):
            return 400, "This server doesn't answer to that host name. Start it with --public-url."
        if origin is not None and not self._address.is_own_origin(origin, host):
            return 403, "Requests from other sites are refused."
        has_bearer = headers.get("authorization", "").lower().startswith("bearer ")
        changes_by_cookie = scope["method"] not in ("GET", "HEAD") and not has_bearer
        if origin is None and changes_by_cookie and "cookie" in headers:
            return 403, "A command needs an Origin header or a bearer token."
        if not scope["path"].startswith("/static/") and not self._rates.admit(scope):
            return 429, "Too many requests. Wait a moment, then try again."
        length = headers.get("content-length", "")
        return (413, _TOO_LARGE) if length.isdecimal() and int(length) > MAX_BODY_BYTES else None
