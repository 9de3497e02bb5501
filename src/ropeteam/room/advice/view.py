"""TODO."""

from ropeteam.room.state import State
from ropeteam.values.base import Frozen
from ropeteam.values.masking import Masker


class AdviceView(Frozen):
    pass


def view_of(state: State, masker: Masker) -> AdviceView | None:
    return None
