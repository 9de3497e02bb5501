"""The command that says what works here, and what to do about the rest."""

from itertools import groupby
from typing import Annotated

import typer
from typer import Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, FAILED, command_terminal, plain

_COLOURS = {"ok": "green", "warning": "yellow", "failed": "red"}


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
