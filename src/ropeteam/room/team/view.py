"""TODO."""

from ropeteam.room.state import State
from ropeteam.values.base import Frozen
from ropeteam.values.masking import Masker


class TeamView(Frozen):
    pass


def view_of(state: State, masker: Masker) -> TeamView | None:
    return None
