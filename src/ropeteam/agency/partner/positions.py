"""What the teammate has in mind between turns: where it stands, and what it has asked."""

from typing import Literal

from ropeteam.values.base import Frozen
from ropeteam.values.board import Board

Move = Literal[
    "ask",
    "propose",
    "justify",
    "hold",
    "compromise",
    "concede",
    "agree",
    "settle",
    "answer",
    "correct",
    "offer",
    "listen",
]


class Position(Frozen):
    topic: str
    option: str
    """Like the topic, the id of a note on the board."""
    reasons: tuple[str, ...] = ()
    challenged: int = 0
    is_compromise: bool = False


class Asking(Frozen):
    """What a plain yes would now agree to."""

    kind: Literal["option", "task", "plan"]
    about: str = ""
    """An option's id, or the words of a task."""
    by: str = ""
    """Who would do the task."""


class Mind(Frozen):
    positions: tuple[Position, ...] = ()
    topic: str | None = None
    """The id of the topic at hand."""
    move: Move | None = None
    """The last one that it spoke with."""
    asking: Asking | None = None

    def position_on(self, topic: str | None) -> Position | None:
        return next((each for each in self.positions if each.topic == topic), None)

    def taking(self, topic: str, position: Position | None) -> "Mind":
        others = tuple(each for each in self.positions if each.topic != topic)
        return self.model_copy(update={"positions": (*others, position) if position else others})

    def fitted_to(self, board: Board) -> "Mind":
        """Without what people have since taken off the board."""
        places = {note.id: note.under for note in board.notes}
        is_stale = self.asking and self.asking.kind == "option" and self.asking.about not in places
        return Mind(
            positions=tuple(each for each in self.positions if places.get(each.option) == each.topic),
            topic=self.topic if self.topic in places else None,
            move=self.move,
            asking=None if is_stale else self.asking,
        )
