"""How an error reaches whoever sent the request: its status, and its cause as JSON or as a page."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from starlette.exceptions import HTTPException

from ropeteam.monitoring.logger import Logger
from ropeteam.room.refusals import NoSuchRoom, NotAllowed, Outdated
from ropeteam.text.words import printable
from ropeteam.values.errors import BadInput, RopeteamError
from ropeteam.web.api.commands import Fields
from ropeteam.web.templating import render

_STATUSES = {
    NoSuchRoom: 404,
    NotAllowed: 403,
    Outdated: 409,
    BadInput: 400,
    RequestValidationError: 400,
    RopeteamError: 503,
    Exception: 500,
}
_FRAMEWORK_WORDS = {
    HTTPStatus.NOT_FOUND.phrase: "There is no such route. /docs lists them.",
    HTTPStatus.METHOD_NOT_ALLOWED.phrase: "This route doesn't take that method. /docs lists what it takes.",
    "There was an error parsing the body": (
        "The request's body is not UTF-8, is nested too deep, or holds a number that is too long."
    ),
}
_NO_DATABASE = (
    "The database can't be used just now. Try again in a moment: all that was saved is kept. "
    "The server's log has the cause."
)
"""Anyone may see it, since nobody can be recognised meanwhile. So it names no host and no user."""

_logger = Logger(__name__)


class Problem(Fields):
    error: str
    """The cause, and the way out."""


PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem},
    503: {"model": Problem, "description": "The database, a tool's server or the model can't be used."},
}
"""For the OpenAPI document."""


def explain_errors(app: FastAPI) -> None:
    for kind in (RopeteamError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _tell)


def status_of(error: Exception) -> int:
    if isinstance(error, HTTPException):
        return error.status_code
    return next(code for kind, code in _STATUSES.items() if isinstance(error, kind))


def _in_words(problem: dict[str, Any]) -> str:
    """Never with the value that was sent, which may be a secret."""
    place = ".".join(map(str, problem["loc"][1:]))
    if problem["type"] == "json_invalid":
        return f"Its body is not valid JSON, at character {place}"
    if place:
        return f"{place}: {problem['msg']}"
    if isinstance(cause := problem.get("ctx", {}).get("error"), BadInput):
        return str(cause).removesuffix(".")
    return "Its body must be a JSON object, sent with Content-Type: application/json"


async def _tell(request: Request, error: Exception) -> Response:
    status, reason, headers = status_of(error), str(error), None
    if isinstance(error, HTTPException):
        reason, headers = _FRAMEWORK_WORDS.get(error.detail, error.detail), error.headers
    elif isinstance(error, RequestValidationError):
        reason = f"The request can't be used. {'; '.join(map(_in_words, error.errors()[:5]))}."
    if status == 503:
        _logger.warning("Request failed", error)
        database = request.app.state.site.database
        if database.is_postgresql and database.name in reason:
            reason = _NO_DATABASE
    if request.url.path.removeprefix(request.scope.get("root_path", "")).startswith("/api/"):
        return JSONResponse({"error": printable(reason)}, status, headers)
    asks_for_token = "WWW-Authenticate" in (headers or ())
    page = await render("problem.html", status=status, reason=reason, asks_for_token=asks_for_token)
    return HTMLResponse(page, status, headers)
