"""What a discussion adds up to."""

from dataclasses import dataclass, field

from ropeteam.values.board import Board, Turn


@dataclass(frozen=True)
class DiscussionState:
    messages: tuple[Turn, ...] = ()
    board: Board = field(default_factory=Board)
    is_due: bool = False
    need: str = ""
