"""One command's stay in a room: take it up, act, let the teammate work, report, and close."""

from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import typer

from ropeteam.cli.narrator import Narrator, conclude, exit_code_after_words
from ropeteam.cli.options import member_token
from ropeteam.cli.terminal import INTERRUPTED, Terminal
from ropeteam.room.async_room import AsyncRoom
from ropeteam.room.background import wait_for

Command = Callable[[AsyncRoom], Awaitable[object]]


def stored(room: str, model: str | None = None) -> Coroutine[Any, Any, AsyncRoom]:
    return AsyncRoom.open(room, model=model, token=member_token())


def visit(
    terminal: Terminal,
    opening: Coroutine[Any, Any, AsyncRoom],
    command: Command | None = None,
    *,
    converse: bool = False,
    is_demo: bool = False,
    is_message: bool = False,
) -> NoReturn:
    """`converse` asks a person at the keyboard. A demo is one request, and accepts where nobody is there."""
    room = wait_for(opening)
    narrator = Narrator(room, terminal)
    is_conversation = converse and terminal.is_interactive

    async def act() -> None:
        if command and await command(room) is False:
            terminal.aside("That decision was already logged, so nothing new was done.", "yellow")

    with staying(room, terminal):
        if converse:
            terminal.aside(f"Room {room.view.room}: {room.view.title}")
        wait_for(act())
        if is_conversation:
            from ropeteam.cli.conversation import Conversation

            Conversation(room, terminal, narrator).hold()
        else:
            wait_for(room.advance())
        while is_demo and not is_conversation and _accept(room, terminal, narrator):
            wait_for(room.advance())
        narrator.catch_up()
        code = conclude(room.view, terminal, with_waits=not is_conversation)
        if is_conversation and not is_demo:
            while Conversation(room, terminal, narrator).take_message():
                code = conclude(room.view, terminal, with_waits=False)
        if is_message and room.purpose == "work":
            code = exit_code_after_words(room.view)
    raise typer.Exit(code)


@contextmanager
def staying(room: AsyncRoom, terminal: Terminal) -> Iterator[None]:
    """Close the room after the block. Ctrl-C pauses its work and ends the command."""
    try:
        yield
    except KeyboardInterrupt:
        wait_for(room.pause("It was interrupted.", hold=False))
        terminal.aside("")
        conclude(room.view, terminal, with_waits=any(wait.kind == "unknown" for wait in room.view.waiting))
        raise typer.Exit(INTERRUPTED) from None
    finally:
        wait_for(room.close())


def _accept(room: AsyncRoom, terminal: Terminal, narrator: Narrator) -> bool:
    wait = next((each for each in room.view.waiting if each.kind in ("plan", "action")), None)
    if wait:
        narrator.present(wait)
        terminal.say(
            f"▶ Here I would have asked you about this {wait.kind}. With no terminal, the demo accepts.",
            "yellow",
        )
    return wait is not None and wait_for(room.decide("accept", wait.id))
