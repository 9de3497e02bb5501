"""The command that opens Ropeteam in the browser."""

from typing import Annotated

from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal
from ropeteam.cli.worker_command import require_postgresql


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
    as_json: o.AsJson = False,
) -> None:
    """Serve the web app and the HTTP API. With no tools given, it offers the simulated worlds."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.operating import operating
        from ropeteam.library.room import list_tools
        from ropeteam.room.access import shared_database, sign_in_owner
        from ropeteam.room.hosting.host import CONCURRENCY
        from ropeteam.room.hosting.offer import Offer
        from ropeteam.web.server import Server

        o.require_owner()
        if web_only:
            require_postgresql("--web-only")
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
        if mcp or tools:
            list_tools(tools or (), world=world, mcp=mcp or ())  # A broken file is told now, not on a page.
        with operating("serve", shared_database(), metrics_port):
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
            if not as_json:  # It would go to stderr, the log.
                terminal.say(
                    f"Ropeteam is at {server.address.url}. Sign in as the owner with this link:", "bold"
                )
                terminal.say(f"\n  {link}\n")
                terminal.say(
                    "Its last part is also your bearer token for the HTTP API. Ctrl-C stops the server.",
                    "dim",
                )
            server.serve_forever()
