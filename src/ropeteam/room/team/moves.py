"""TODO."""

from ropeteam.room.state import State
from ropeteam.room.teammate.move import Move


def next_move(state: State) -> Move:
    return None
