"""Commands for whoever runs Ropeteam: serving, workers, backups, `doctor`, and signing in to MCP servers."""

from __future__ import annotations

import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, FAILED, command_terminal, plain
from ropeteam.text.words import counted
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.tools.mcp_server import McpServer


_MOST_NAMED = 20

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}

ServerName = Annotated[str, Argument(metavar="SERVER", help="The server's name in the MCP file.")]
McpFile = Annotated[Path, Option("--mcp", metavar="FILE", help="The file of MCP servers.")]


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
    as_json: o.AsJson = False,
) -> None:
    """Do the teammate's work on a PostgreSQL database.

    Any number of workers and servers share the work.
    Each room names its own tools and model. Those given here are only tried, at the start.
    """
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.operating import operating
        from ropeteam.library.room import list_tools
        from ropeteam.room.access import shared_database
        from ropeteam.room.hosting.host import CONCURRENCY
        from ropeteam.room.hosting.offer import Offer
        from ropeteam.room.hosting.worker import work_until_signalled

        o.require_owner()
        _require_postgresql("A worker")
        offer = Offer.of(world=world, mcp=mcp or (), tools=tools or (), models=[model] if model else ())
        if mcp or tools:
            list_tools(tools or (), world=world, mcp=mcp or ())
        database, places = shared_database(), concurrency or CONCURRENCY

        def say_ready() -> None:
            terminal.result({"database": database.name, "concurrency": places, "pid": os.getpid()})
            if not as_json:
                terminal.say(f"Working on the rooms in {database.name}, up to {places} at once.", "bold")
                terminal.say("Ctrl-C stops the worker, once the tool calls under way have ended.", "dim")

        with operating("worker", database, metrics_port):
            work_until_signalled(database, offer, places, warm_up=bool(model), on_ready=say_ready)


def _require_postgresql(what: str) -> None:
    from ropeteam.store.database import database_location

    if not isinstance(database_location(), str):
        raise BadInput(
            f"{what} needs PostgreSQL: set ROPETEAM_DB=postgresql://USER@HOST/DATABASE. "
            "On SQLite, `ropeteam serve` does all the work itself."
        )


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The zip file to write.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
    as_json: o.AsJson = False,
) -> None:
    """Write all rooms and studies to one file. It is safe while serving."""
    with command_terminal(as_json) as terminal, _tidy_when_terminated():
        from ropeteam.library import backups

        o.require_owner()
        made = backups.backup(file, overwrite=overwrite)
        terminal.result(made.model_dump(mode="json"))
        terminal.say(f"Wrote {_both(made.rooms, made.participants)} to {made.file} ({made.bytes:,} bytes).")
        terminal.say("It holds secrets in the clear, so keep it as safe as the database.", "dim")
        if made.left_out:
            terminal.aside(
                f"Left out {counted(len(made.left_out), 'study file')} in {made.left_out[0].parent}, which "
                "ROPETEAM_DB puts out of use. Unset it to back up what is there.",
                "yellow",
            )


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="A backup, or a database's SQLite file.")],
    as_json: o.AsJson = False,
) -> None:
    """Add what a backup holds and the database lacks. It overwrites nothing, and is safe while serving."""
    with command_terminal(as_json) as terminal, _tidy_when_terminated():
        from ropeteam.library import backups

        o.require_owner()
        done = backups.restore(file)
        terminal.result(done.model_dump(mode="json"))
        terminal.say(f"Restored {_both(done.rooms, done.participants)}.")
        if done.kept_rooms or done.kept_participants:
            terminal.say(f"Already here, and left alone: {_both(done.kept_rooms, done.kept_participants)}.")
        for old, new in done.renamed.items():
            terminal.say(f"Room {old} is different here, so the backup's is beside it as {new}.")
        if done.links_left_out:
            left_out = counted(done.links_left_out, "link")
            terminal.say(f"Left out {left_out} that may have been revoked since. Invite those people again.")
        if done.permissions_left_out:
            left_out = counted(done.permissions_left_out, "standing permission")
            terminal.say(f"Left out {left_out} that may have been revoked since.")
        if done.paused:
            named = " ".join(done.paused[:_MOST_NAMED]) + (" …" if done.paused[_MOST_NAMED:] else "")
            terminal.say(
                f"Paused {counted(len(done.paused), 'room')} that may have gone on: {named}", "yellow"
            )
        if done.rooms:
            terminal.say(
                "A room knows nothing of what it did after the backup. Check that before it goes on.",
                "dim",
            )


@contextmanager
def _tidy_when_terminated() -> Iterator[None]:
    """SIGTERM acts as Ctrl-C does, so that no unpacked copy with secrets stays behind."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _both(rooms: int, participants: int) -> str:

    return counted(rooms, "room") + (f" and {counted(participants, 'participant')}" if participants else "")


def doctor(
    model: o.ModelSpec = None,
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    policy: o.PolicyFile = None,
    download: Annotated[bool, Option("--download", help="Fetch the models that are missing.")] = False,
    as_json: o.AsJson = False,
) -> None:
    """Check the database, the tools and the model. Exits 1 if a check fails."""
    with command_terminal(as_json) as terminal:
        from ropeteam.library import checkup

        o.require_owner()
        found = checkup.doctor(
            model=model, tools=tools or (), world=world, mcp=mcp or (), policy=policy, download=download
        )
        terminal.result(found.model_dump())
        if not as_json:
            for area, checks in groupby(found.checks, lambda check: check.area):
                terminal.say(area.capitalize(), "bold")
                for check in checks:
                    verdict = plain(f"  {check.status:<8}", _COLOURS[check.status])
                    terminal.say(plain("").append(verdict).append(plain(f"{check.name}: {check.message}")))
        raise typer.Exit(DONE if found.ok else FAILED)


def login(server: ServerName, mcp: McpFile, as_json: o.AsJson = False) -> None:
    """Sign in to a remote MCP server, in the browser."""
    with command_terminal(as_json) as terminal:
        import asyncio

        from ropeteam.tools.mcp_oauth import sign_in

        asyncio.run(sign_in(_named(server, mcp)))
        terminal.result({"signed_in": server})
        terminal.say(f"Signed in to {server}.")


def logout(server: ServerName, mcp: McpFile, as_json: o.AsJson = False) -> None:
    """Delete a remote MCP server's tokens, and ask for them to be revoked."""
    with command_terminal(as_json) as terminal:
        import asyncio

        from ropeteam.tools.mcp_oauth import sign_out

        is_revoked = asyncio.run(sign_out(_named(server, mcp)))
        terminal.result({"signed_out": server, "revoked": is_revoked})
        terminal.say(f"Signed out of {server}." + ("" if is_revoked else " The service revoked no token."))


def _named(name: str, file: Path) -> McpServer:
    from ropeteam.tools.mcp_file import read_mcp_file

    o.require_owner()
    servers = {source.name: source.server for source in read_mcp_file(file)}
    if name not in servers:
        raise BadInput(f"The MCP file {file} has no enabled server '{name}'. It has {', '.join(servers)}.")
    return servers[name]
