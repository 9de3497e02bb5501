"""What a failure of the MCP SDK means: for the person, and for whether a call was sent."""

import os
import re
from typing import Literal

import httpx2
from mcp import MCPError, types
from mcp.client.oauth import OAuthError
from mcp.shared.exceptions import ConnectionClosedError, SessionNotFoundError
from pydantic import ValidationError

from ropeteam.tools.mcp_oauth import oauth_way_out
from ropeteam.tools.mcp_server import McpServer
from ropeteam.tools.outcomes import message_leaves_doubt, status_leaves_doubt

_SHOWN_LINES = 8
_LONGEST_LINE = 300
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
# The SDK reports these troubles of its own as if the server had answered with an error.
_NO_ANSWER = (
    "Connection closed",
    "SSE stream",
    "Server returned an error response",
    "Unexpected content type",
    "server answered a request with 202",
)
_UNAUTHORISED = (401, 403)
_TURNED_AWAY = (*_UNAUTHORISED, 404, 405, 407, 413, 429)
_FROM_A_GATEWAY = (408, 502, 503, 504)
# The Python SDK answers with the code 0 where a handler raised.
_INTERNAL_ERRORS = (types.INTERNAL_ERROR, 0)
# All that the Python SDK says of a tool that crashed. A refusal goes on to give its reason.
_CRASH = re.compile(r"(?:Error executing tool [^\s:]+(?:: )?)+")


def call_fate(error: Exception, statuses: list[int]) -> Literal["not_sent", "refused", "unknown"]:
    """`refused` is the server's own error response. Whatever is not certain is `unknown`."""
    # With a status, the connection that failed was one to resume the answer to a call already sent.
    if not statuses and isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
        return "not_sent"
    if isinstance(error, SessionNotFoundError):
        return "not_sent"
    # A request that was turned away is sent again with a renewed token, and the last answer counts.
    answers = [status for status in statuses if not 300 <= status < 400]
    status = next((status for status in answers if status not in _UNAUTHORISED), next(iter(answers), None))
    if isinstance(error, OAuthError):
        return "not_sent" if status in (None, *_UNAUTHORISED) else "unknown"
    if (
        not isinstance(error, MCPError)
        or isinstance(error, ConnectionClosedError)
        or status in _FROM_A_GATEWAY
    ):
        return "unknown"
    if status in _TURNED_AWAY:
        return "not_sent"
    if error.code in (types.PARSE_ERROR, types.REQUEST_TIMEOUT) or error.message.startswith(_NO_ANSWER):
        return "unknown"
    return "refused"


def is_breakdown(error: MCPError, statuses: list[int]) -> bool:
    """Whether an error response tells of a failure, which may have come after the effect."""
    return error.code in _INTERNAL_ERRORS or any(map(status_leaves_doubt, (error.code, *statuses)))


def tells_of_breakdown(message: str) -> bool:
    """The same for an error's text, which is all that most servers give."""
    return bool(_CRASH.fullmatch(message.strip())) or message_leaves_doubt(message)


def innermost(error: BaseException) -> BaseException:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def cause_of(error: BaseException, server: McpServer, statuses: list[int]) -> str:
    """A clause that says what went wrong, with no secret in it."""
    error = innermost(error)
    if statuses and statuses[-1] >= 400:
        return f"{server.masked(server.host)} answered with HTTP {statuses[-1]}"
    trouble = error.__cause__ if isinstance(error, MCPError) else error
    if isinstance(trouble, httpx2.TransportError):
        return last_lines(f"the connection to {server.host} failed ({str(trouble) or 'no answer'})", server)
    if isinstance(error, ConnectionClosedError):
        return "it exited" if server.transport == "stdio" else "it closed the connection"
    if isinstance(error, OSError) and server.transport == "stdio":
        return server.masked(_spawn_cause(error, server))
    if isinstance(error, ValidationError):
        place = ".".join(map(str, error.errors()[0]["loc"]))
        return server.masked(f"its answer is not valid MCP (at {place})")
    return last_lines(str(error).strip().partition("\n")[0] or type(error).__name__, server).rstrip(".")


def way_out(error: BaseException | None, server: McpServer, statuses: list[int]) -> str:
    if error and isinstance(refusal := innermost(error), OAuthError):
        return oauth_way_out(refusal, server)
    if server.transport == "stdio":
        return "Check its command, args and env in the MCP file."
    if statuses and statuses[-1] in _UNAUTHORISED:
        return "Check the credentials in its headers in the MCP file."
    return "Check that it is running, and its url and type in the MCP file."


def last_lines(text: str, server: McpServer) -> str:
    """The end of a server's output, safe to print."""
    lines = [line.rstrip() for line in server.masked(_CONTROL.sub("", text)).splitlines() if line.strip()]
    return "\n  ".join(line[:_LONGEST_LINE] for line in lines[-_SHOWN_LINES:])


def _spawn_cause(error: OSError, server: McpServer) -> str:
    if server.cwd and not os.path.isdir(server.cwd):  # noqa: PTH112
        return f"its folder {server.cwd} doesn't exist"
    program, _, rest = server.command.partition(" ")
    if isinstance(error, FileNotFoundError) and rest and not server.args:
        return f"the command '{program} …' was not found ('command' takes the program alone, 'args' the rest)"
    problem = "was not found" if isinstance(error, FileNotFoundError) else f"can't be run ({error.strerror})"
    return f"the command '{server.command}' {problem}"
