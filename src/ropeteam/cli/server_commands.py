"""Commands that run until they are stopped: `serve`, `worker` and `gate`."""

import os
from functools import partial
from typing import TYPE_CHECKING, Annotated

from typer import Option

import ropeteam
from ropeteam.cli import options as o
from ropeteam.cli.terminal import terminal
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.web.address import Address

_SHORTEST_TOKEN = 16
_STDERR = 2
_LOOPBACK = "127.0.0.1"


def serve(
    host: o.Host = "127.0.0.1",
    port: o.Port = 8000,
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    policy: o.PolicyFile = None,
    model: Annotated[
        list[str] | None,
        Option(metavar="SPEC", help="A model to offer. Can be repeated: the first is the default."),
    ] = None,
    reviewer: o.Reviewer = None,
    planning: o.Planning = None,
    execution: o.Execution = None,
    public_url: o.PublicUrl = None,
    webhook: Annotated[
        str | None,
        Option(metavar="URL", envvar="ROPETEAM_WEBHOOK", help="Gets a POST when a room starts waiting."),
    ] = None,
    webhook_secret: Annotated[
        list[str] | None,
        Option(
            metavar="SECRET",
            envvar="ROPETEAM_WEBHOOK_SECRET",
            help="Signs each POST, as Standard Webhooks specifies. Can be repeated.",
        ),
    ] = None,
    notify: o.Notify = None,
    sign_out: Annotated[bool, Option("--sign-out", help="Revoke the owner's earlier sign-in links.")] = False,
    trusted_proxy: o.TrustedProxies = None,
    metrics_port: o.MetricsPort = None,
    web_only: Annotated[
        bool, Option("--web-only", help="On PostgreSQL: leave the teammate's work to `ropeteam worker`.")
    ] = False,
) -> None:
    """Serve the web app and the HTTP API. With no tools given, it offers the simulated worlds."""
    from ropeteam.cli.server_setup import running_as_a_service
    from ropeteam.room.access import shared_database, sign_in_owner
    from ropeteam.room.hosting.host import CONCURRENCY
    from ropeteam.room.hosting.offer import Offer
    from ropeteam.web.server import Server

    o.require_owner()
    if web_only:
        _require_postgresql("--web-only")
    offer = Offer.of(
        world=world,
        mcp=mcp or (),
        tools=tools or (),
        models=model or (),
        reviewer=reviewer,
        policy=policy,
        planning=planning or "adaptive",
        execution=execution or "adaptive",
    )
    if mcp or tools:  # A broken file is told now, not on a page.
        ropeteam.list_tools(tools or (), world=world, mcp=mcp or ())
    with running_as_a_service("serve", shared_database(), metrics_port):
        server = Server(
            offer,
            host=host,
            port=port,
            public_url=public_url,
            webhook=webhook,
            webhook_secrets=webhook_secret or (),
            notify=notify or (),
            trusted_proxies=trusted_proxy or (),
            concurrency=0 if web_only else CONCURRENCY,
        )
        token = sign_in_owner(shared_database(), sign_out_others=sign_out)
        link = server.address.link(token)
        terminal.result({"url": server.address.url, "sign_in": link, "token": token})
        # Not `say`, which with --json would put the token in stderr, the log.
        terminal.show(f"Ropeteam is at {server.address.url}. Sign in as the owner with this link:", "bold")
        terminal.show(f"\n  {link}\n")
        hint = "Its last part is also your bearer token for the HTTP API. Ctrl-C stops the server."
        terminal.show(hint, "dim")
        server.serve_forever()


def worker(
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    model: Annotated[
        str | None, Option(metavar="SPEC", help="A model to get ready before the first room needs it.")
    ] = None,
    concurrency: Annotated[
        int | None, Option(metavar="N", min=1, max=1_000, help="Most rooms at work at once. 32 unless given.")
    ] = None,
    metrics_port: o.MetricsPort = None,
) -> None:
    """Do the teammate's work on a PostgreSQL database.

    Any number of workers and servers share the work.
    Each room names its own tools and model. Those given here are only tried, at the start.
    """
    from ropeteam.cli.server_setup import running_as_a_service
    from ropeteam.room.access import shared_database
    from ropeteam.room.hosting.host import CONCURRENCY
    from ropeteam.room.hosting.offer import Offer
    from ropeteam.room.hosting.worker import work_until_signalled

    o.require_owner()
    _require_postgresql("A worker")
    offer = Offer.of(world=world, mcp=mcp or (), tools=tools or (), models=[model] if model else ())
    if mcp or tools:
        ropeteam.list_tools(tools or (), world=world, mcp=mcp or ())
    database, places = shared_database(), concurrency or CONCURRENCY

    def say_ready() -> None:
        terminal.result({"database": database.name, "concurrency": places, "pid": os.getpid()})
        terminal.show(f"Working on the rooms in {database.name}, up to {places} at once.", "bold")
        terminal.show("Ctrl-C stops the worker, once the tool calls under way have ended.", "dim")

    with running_as_a_service("worker", database, metrics_port):
        work_until_signalled(database, offer, places, warm_up=bool(model), on_ready=say_ready)


def _require_postgresql(what: str) -> None:
    from ropeteam.store.database import database_location

    if not isinstance(database_location(), str):
        raise BadInput(
            f"{what} needs PostgreSQL: set ROPETEAM_DB=postgresql://USER@HOST/DATABASE. "
            "On SQLite, `ropeteam serve` does all the work itself."
        )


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
    with terminal.opened(as_json and port is not None):  # On stdio, stdout is the agent's.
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
            announce = partial(_announce, address, token if is_new else None)
            return asyncio.run(serve_http(sessions, caller, listener, token, announce))


def _token() -> tuple[str, bool]:
    """The agent's. It is none of the store's tokens, so it opens no page and decides nothing."""
    from secrets import token_urlsafe

    given = os.environ.get("ROPETEAM_GATE_TOKEN", "").strip()
    if given and (len(given) < _SHORTEST_TOKEN or not given.isascii()):
        raise BadInput(f"ROPETEAM_GATE_TOKEN needs at least {_SHORTEST_TOKEN} characters, all of them ASCII.")
    return given or token_urlsafe(32), not given


def _announce(address: "Address", token: str | None) -> None:
    url = f"{address.url}/mcp"
    terminal.result({"url": url, "token": token})
    terminal.show(f"The gate is at {url}. Its clients send this header:", "bold")
    terminal.show(f"\n  Authorization: Bearer {token or '$ROPETEAM_GATE_TOKEN'}\n")
    terminal.show("Decide with `ropeteam serve` or `ropeteam inbox`. Ctrl-C stops the gate.", "dim")
    if address.is_exposed:
        terminal.aside("Other machines can reach it over plain HTTP. Put HTTPS in front.", "yellow")
