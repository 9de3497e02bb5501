"""What a discussion adds up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.mind import Belief, Mind
from ropeteam.room.discussion.events import Read
from ropeteam.values.board import Board, Turn


@dataclass(frozen=True)
class DiscussionState:
    messages: Sequence[Turn] = ()
    board: Board = field(default_factory=Board)
    dials: Dials = field(default_factory=Dials)
    are_dials_hidden: bool = False
    mind: Mind = field(default_factory=Mind)
    beliefs: Mapping[str, tuple[Belief, ...]] = field(default_factory=dict)
    """By member. A viewer has only their own."""
    is_begun: bool = False
    unheard: tuple[int | None, ...] = ()
    """The messages that the teammate has yet to take in. None stands for a chat's subject."""
    read: Read | None = None
    """The latest reading."""
    is_subject_read: bool = False
    unsure: str | None = None
    """The id of an option that waits for a person to confirm it as decided."""
    is_plan_asked: bool = False
    is_working: bool = False
    """Whether the room's request came from the discussion, and has not ended."""
    owes_answer: bool = False
    """Whether the discussion has yet to hear what came of it."""
    need: str = ""
    """Always empty: a discussion awaits nobody in particular."""

    @property
    def is_due(self) -> bool:
        return bool(self.unheard) or self.is_plan_asked or self.owes_answer
