"""Commands for upkeep: backups, `doctor`, and signing in to MCP servers."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import ropeteam
from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, FAILED, plain, terminal
from ropeteam.text.words import counted
from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.tools.mcp_server import McpServer


_MOST_NAMED = 20

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}

ServerName = Annotated[str, Argument(metavar="SERVER", help="The server's name in the MCP file.")]
McpFile = Annotated[Path, Option("--mcp", metavar="FILE", help="The file of MCP servers.")]


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="The zip file to write.")],
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the file if it exists.")] = False,
) -> None:
    """Write all rooms and studies to one file. It is safe while serving."""
    o.require_owner()
    with _tidy_when_terminated():
        made = ropeteam.backup(file, overwrite=overwrite)
    terminal.result(made)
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
) -> None:
    """Add what a backup holds and the database lacks. It overwrites nothing, and is safe while serving."""
    o.require_owner()
    with _tidy_when_terminated():
        done = ropeteam.restore(file)
    terminal.result(done)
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
        terminal.say(f"Paused {counted(len(done.paused), 'room')} that may have gone on: {named}", "yellow")
    if done.rooms:
        terminal.say(
            "A room knows nothing of what it did after the backup. Check that before it goes on.", "dim"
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
) -> int:
    """Check the database, the tools and the model. Exits 1 if a check fails."""
    o.require_owner()
    found = ropeteam.doctor(
        model=model, tools=tools or (), world=world, mcp=mcp or (), policy=policy, download=download
    )
    terminal.result(found)
    for area, checks in groupby(found.checks, lambda check: check.area):
        terminal.show(area.capitalize(), "bold")
        for check in checks:
            verdict = plain(f"  {check.status:<8}", _COLOURS[check.status])
            terminal.show(plain("").append(verdict).append(plain(f"{check.name}: {check.message}")))
    return DONE if found.ok else FAILED


def login(server: ServerName, mcp: McpFile) -> None:
    """Sign in to a remote MCP server, in the browser."""
    import asyncio

    from ropeteam.tools.mcp_oauth import sign_in

    asyncio.run(sign_in(_named(server, mcp)))
    terminal.result({"signed_in": server})
    terminal.say(f"Signed in to {server}.")


def logout(server: ServerName, mcp: McpFile) -> None:
    """Delete a remote MCP server's tokens, and ask for them to be revoked."""
    import asyncio

    from ropeteam.tools.mcp_oauth import sign_out

    is_revoked = asyncio.run(sign_out(_named(server, mcp)))
    terminal.result({"signed_out": server, "revoked": is_revoked})
    terminal.say(f"Signed out of {server}." + ("" if is_revoked else " The service revoked no token."))


def _named(name: str, file: Path) -> "McpServer":
    from ropeteam.tools.mcp_file import read_mcp_file

    o.require_owner()
    servers = {source.name: source.server for source in read_mcp_file(file)}
    if name not in servers:
        raise BadInput(f"The MCP file {file} has no enabled server '{name}'. It has {', '.join(servers)}.")
    return servers[name]
