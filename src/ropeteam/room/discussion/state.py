"""What a discussion adds up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ropeteam.agency.partner.beliefs import Belief
from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.positions import Mind
from ropeteam.values.board import Board, Turn


@dataclass(frozen=True)
class DiscussionState:
    messages: tuple[Turn, ...] = ()
    board: Board = field(default_factory=Board)
    dials: Dials = field(default_factory=Dials)
    are_dials_hidden: bool = False
    mind: Mind = field(default_factory=Mind)
    beliefs: Mapping[str, tuple[Belief, ...]] = field(default_factory=dict)
    """By member. A viewer has only their own."""
    is_begun: bool = False
    unheard: tuple[int | None, ...] = ()
    """The messages that the teammate has yet to take in. None stands for a chat's subject."""
    is_plan_asked: bool = False
    need: str = ""
    """Always empty: a discussion awaits nobody in particular."""

    @property
    def is_due(self) -> bool:
        return bool(self.unheard) or self.is_plan_asked
