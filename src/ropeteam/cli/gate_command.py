"""The command that puts the checks in front of another agent."""

import os
from typing import Annotated

from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import Terminal, command_terminal
from ropeteam.values.errors import BadInput

_SHORTEST_TOKEN = 16
_STDERR = 2
_LOOPBACK = "127.0.0.1"


def gate(
    mcp: o.McpFiles = None,
    policy: o.PolicyFile = None,
    request: Annotated[
        str | None, Option(metavar="TEXT", help="What you have asked of the agent, for the checks.")
    ] = None,
    hold: Annotated[
        float, Option(metavar="SECONDS", help="How long a call waits for a person before it is pending.")
    ] = 45,
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="Serve streamable HTTP on this port, and not stdio."),
    ] = None,
    host: o.Host = _LOOPBACK,
    caller: Annotated[
        str | None, Option(metavar="NAME", help="Whose calls these are. By default, the client's own name.")
    ] = None,
    reviewer: Annotated[
        str | None, Option(metavar="SPEC", help="A model to review plans and calls. Without one, none loads.")
    ] = None,
    public_url: Annotated[
        str, Option(metavar="URL", help="Where people reach `ropeteam serve`, for links.")
    ] = "http://127.0.0.1:8000",
    notify: o.Notify = None,
    as_json: o.AsJson = False,
) -> None:
    """Offer MCP servers' tools to another agent, and hold the calls that need a person."""
    with command_terminal(as_json and port is not None) as terminal:
        import asyncio
        import faulthandler

        from ropeteam.gate.server import serve_http, serve_stdio
        from ropeteam.monitoring.log_output import log_to_stderr
        from ropeteam.room.gate.sessions import Sessions
        from ropeteam.room.notifying.channel import channels_for
        from ropeteam.web.address import Address, checked_url

        o.require_owner()
        if not mcp:
            raise BadInput("There are no tools to offer. Give --mcp FILE.")
        if caller is not None and not caller.strip():
            raise BadInput("--caller needs a name. Leave it out to use the client's own.")
        if port is None and host != _LOOPBACK:
            raise BadInput("--host is for serving HTTP. Give --port too.")
        url, channels = checked_url(public_url, "--public-url", bare=True), channels_for(notify or ())
        sessions = Sessions(
            mcp=mcp, request=request, policy=policy, reviewer=reviewer, hold=hold, url=url, receivers=channels
        )
        log_to_stderr()
        # A client shows only that the gate has gone, so even a crash must say where it was.
        faulthandler.enable(_STDERR)
        if port is None:
            return asyncio.run(serve_stdio(sessions, caller))
        from ropeteam.web.server import listen

        token, is_new = _token()
        with listen(host, port) as listener:
            address = Address(host, listener.getsockname()[1])

            def announce() -> None:
                _announce(terminal, f"{address.url}/mcp", token if is_new else None)
                if address.is_exposed:
                    terminal.aside(
                        "Other machines can reach it over plain HTTP. Put HTTPS in front.", "yellow"
                    )

            return asyncio.run(serve_http(sessions, caller, listener, token, announce))


def _token() -> tuple[str, bool]:
    """The agent's. It is none of the store's tokens, so it opens no page and decides nothing."""
    from secrets import token_urlsafe

    given = os.environ.get("ROPETEAM_GATE_TOKEN", "").strip()
    if given and (len(given) < _SHORTEST_TOKEN or not given.isascii()):
        raise BadInput(f"ROPETEAM_GATE_TOKEN needs at least {_SHORTEST_TOKEN} characters, all of them ASCII.")
    return given or token_urlsafe(32), not given


def _announce(terminal: Terminal, url: str, token: str | None) -> None:
    terminal.result({"url": url, "token": token})
    if not terminal.as_json:
        terminal.say(f"The gate is at {url}. Its clients send this header:", "bold")
        terminal.say(f"\n  Authorization: Bearer {token or '$ROPETEAM_GATE_TOKEN'}\n")
        terminal.say("Decide with `ropeteam serve` or `ropeteam inbox`. Ctrl-C stops the gate.", "dim")
