"""TODO."""

from ropeteam.room.state import State
from ropeteam.values.base import Frozen
from ropeteam.values.masking import Masker


class FacilitationView(Frozen):
    pass


def view_of(state: State, masker: Masker) -> FacilitationView | None:
    return None
