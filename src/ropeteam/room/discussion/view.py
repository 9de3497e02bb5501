"""TODO."""

from ropeteam.room.state import State
from ropeteam.values.base import Frozen
from ropeteam.values.masking import Masker


class DiscussionView(Frozen):
    pass


def view_of(state: State, masker: Masker) -> DiscussionView | None:
    return None
