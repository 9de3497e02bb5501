"""The kinds of bad input that a caller may want to tell apart."""

from ropeteam.values.errors import BadInput


class NoSuchRoom(BadInput):
    def __init__(self, room: str) -> None:
        super().__init__(f"There is no room '{room}'. `ropeteam rooms` lists the rooms.")


class NotAllowed(BadInput):
    """The sender's role doesn't allow the command."""


class Outdated(BadInput):
    """The command was meant for a state that the room has left."""
