"""TODO."""

from ropeteam.room.events import Event
from ropeteam.room.state import State
from ropeteam.room.views.told import Told


def told(event: Event, state: State) -> Told | None:
    return None
