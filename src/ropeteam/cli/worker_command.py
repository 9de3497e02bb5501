"""The command that does the teammate's work for the servers on one PostgreSQL database."""

import os
from typing import Annotated

from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal
from ropeteam.values.errors import BadInput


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
        require_postgresql("A worker")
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


def require_postgresql(what: str) -> None:
    from ropeteam.store.database import database_location

    if not isinstance(database_location(), str):
        raise BadInput(
            f"{what} needs PostgreSQL: set ROPETEAM_DB=postgresql://USER@HOST/DATABASE. "
            "On SQLite, `ropeteam serve` does all the work itself."
        )
