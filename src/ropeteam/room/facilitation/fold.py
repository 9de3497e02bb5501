"""TODO."""

from ropeteam.room.events import Event
from ropeteam.room.facilitation.state import FacilitationState
from ropeteam.room.state import State


def after(state: State, event: Event, actor: str) -> FacilitationState:
    return state.facilitation
