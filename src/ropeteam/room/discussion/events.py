"""What can happen in a discussion. These are stored."""

from ropeteam.room.events import Event
from ropeteam.values.board import Note


class Said(Event):
    type = "said"
    text: str


class BoardChanged(Event):
    type = "board_changed"
    put: tuple[Note, ...] = ()
    removed: tuple[str, ...] = ()
