"""The kinds of bad input that a caller may want to tell apart."""

from typing import TYPE_CHECKING

from ropeteam.values.errors import BadInput

if TYPE_CHECKING:
    from ropeteam.room.state import State


class NoSuchRoom(BadInput):
    def __init__(self, room: str) -> None:
        super().__init__(f"There is no room '{room}'. `ropeteam rooms` lists the rooms.")


class NotAllowed(BadInput):
    """The sender's role doesn't allow the command."""


class Outdated(BadInput):
    """The command was meant for a state that the room has left."""


def refuse_if_stopped(state: "State", refusal: type[BadInput] = BadInput) -> None:
    if state.is_stopped:
        raise refusal(f"Room {state.room} was stopped, so nothing more is done in it. Open a new room.")
