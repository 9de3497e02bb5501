"""The command that goes through everything that waits."""

from typer import Exit

from ropeteam.cli import options as o
from ropeteam.cli.terminal import DONE, WAITING, command_terminal


def inbox(as_json: o.AsJson = False) -> None:
    """Go through all that waits for you, oldest first. With no terminal, list it. Exits 3 if any is left."""
    with command_terminal(as_json) as terminal:
        from ropeteam.cli.inbox import go_through, list_all

        left = go_through(terminal) if terminal.is_interactive else list_all(terminal)
        if not left:
            terminal.say("Nothing waits for you.")
        raise Exit(WAITING if left else DONE)
