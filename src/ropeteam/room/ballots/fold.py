"""TODO."""

from ropeteam.room.ballots.state import BallotsState
from ropeteam.room.events import Event
from ropeteam.room.state import State


def after(state: State, event: Event, actor: str) -> BallotsState:
    return state.ballots
