"""TODO."""

from ropeteam.room.events import Event
from ropeteam.room.state import State
from ropeteam.room.team.state import TeamState


def after(state: State, event: Event, actor: str) -> TeamState:
    return state.team
