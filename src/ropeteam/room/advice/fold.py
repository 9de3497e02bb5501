"""TODO."""

from ropeteam.room.advice.state import AdviceState
from ropeteam.room.events import Event
from ropeteam.room.state import State


def after(state: State, event: Event, actor: str) -> AdviceState:
    return state.advice
