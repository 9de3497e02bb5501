"""Talking something through with the teammate."""

from typing import Annotated

import typer
from typer import Argument, Option

from ropeteam.cli import options as o
from ropeteam.cli.terminal import command_terminal
from ropeteam.values.errors import BadInput

app = typer.Typer()


@app.command()
def chat(
    subject: Annotated[
        str | None, Argument(metavar="SUBJECT", help="What to work on, or a room's id.")
    ] = None,
    room: Annotated[str | None, Option("--room", metavar="ROOM", help="Go on in this room.")] = None,
    scenario: Annotated[
        str | None, Option(metavar="NAME", help="Topics and options to start from: furniture, or a file.")
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help="follower, adviser, equal or leader. A new room is equal.")
    ] = None,
    dial: Annotated[
        list[str] | None, Option(metavar="NAME=SETTING", help="Such as motivation=low. Can be repeated.")
    ] = None,
    world: o.World = None,
    mcp: o.McpFiles = None,
    tools: o.ToolFiles = None,
    model: o.ModelSpec = None,
    as_json: o.AsJson = False,
) -> None:
    """Work something out with the teammate as a partner. With no terminal, each line of stdin is a turn."""
    with command_terminal(as_json) as terminal:
        from ropeteam.agency.partner.dials import Dials
        from ropeteam.agency.partner.scenarios import find_scenario
        from ropeteam.cli.chat import Chat, ask_for_subject
        from ropeteam.cli.slash_commands import dials_in
        from ropeteam.cli.visit import stored
        from ropeteam.room.async_room import AsyncRoom
        from ropeteam.room.background import wait_for

        if room is None and o.is_room_id(subject or ""):
            room, subject = subject, None
        if room and (subject or world or mcp or tools):
            raise BadInput("A room keeps the subject and tools that it was opened with. Leave them out.")
        changes = dials_in(dial or ())
        Dials().turned(preset, changes)  # Refuse a bad name before a room is made.
        laid_out = find_scenario(scenario) if scenario else None
        if room:
            opening = stored(room, model)
        else:
            o.require_owner()
            subject = subject or (laid_out.subject if laid_out else ask_for_subject(terminal))
            opening = AsyncRoom.create(
                subject, tools=tools or (), world=world, mcp=mcp or (), model=model, purpose="chat"
            )
        handle = wait_for(opening)
        try:
            if preset or changes:
                wait_for(handle.discussion.set_dials(preset, hidden=None, **changes))
            if laid_out:
                wait_for(handle.discussion.lay_out(laid_out))
            code = Chat(handle, terminal).hold()
        finally:
            wait_for(handle.close())
        raise typer.Exit(code)
