"""What the teammate has in mind between turns: where it stands, and what it believes about a partner."""

import hashlib
from typing import Literal

from pydantic import Field

from ropeteam.board.reading import Reading, TraitKind
from ropeteam.values.base import Frozen, Json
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
    "confirm",
    "answer",
    "correct",
    "offer",
    "listen",
]

BeliefKind = Literal["goal", "need", "preference", "skill"]
SKILLED, WILLING, UNSKILLED = 0.8, 0.6, 0.1

_LONGEST_EVIDENCE = 300
_KINDS: dict[TraitKind, tuple[BeliefKind, float | None]] = {
    "need": ("need", None),
    "goal": ("goal", None),
    "taste": ("preference", None),
    "can": ("skill", SKILLED),
    "cannot": ("skill", UNSKILLED),
    "will": ("skill", WILLING),
}


class Position(Frozen):
    topic: str
    option: str
    """Like the topic, the id of a note on the board."""
    reasons: tuple[str, ...] = ()
    challenged: int = 0
    is_compromise: bool = False


class Mind(Frozen):
    positions: tuple[Position, ...] = ()
    topic: str | None = None
    """The id of the topic at hand."""
    move: Move | None = None
    """The last one that it spoke with."""
    asking: Json = Field(default=None, exclude_if=lambda asking: asking is None)
    """Earlier releases stored what a yes would agree to. Nothing reads it."""

    @property
    def awaits_a_yes(self) -> bool:
        """Whether it has just asked about the option in doubt."""
        return self.move in ("confirm", "correct")

    def position_on(self, topic: str | None) -> Position | None:
        return next((each for each in self.positions if each.topic == topic), None)

    def taking(self, topic: str, position: Position | None) -> "Mind":
        others = tuple(each for each in self.positions if each.topic != topic)
        return self.model_copy(update={"positions": (*others, position) if position else others})

    def fitted_to(self, board: Board) -> "Mind":
        """Without what people have since taken off the board."""
        places = {note.id: note.under for note in board.notes}
        return Mind(
            positions=tuple(each for each in self.positions if places.get(each.option) == each.topic),
            topic=self.topic if self.topic in places else None,
            move=self.move,
        )


class Belief(Frozen):
    id: str
    kind: BeliefKind
    text: str
    level: float | None = None
    """For a skill: from 0, none, to 1."""
    evidence: str
    """What they said or did."""
    message: int | None = None
    is_corrected: bool = False
    """Whether the words are the person's own correction, which only they have seen."""


def belief(
    kind: BeliefKind, text: str, evidence: str, message: int | None = None, level: float | None = None
) -> Belief:
    """The same belief always gets the same id."""
    name = hashlib.sha256(f"{kind} {text.casefold()}".encode()).hexdigest()[:6]
    return Belief(
        id=name, kind=kind, text=text, level=level, evidence=evidence[:_LONGEST_EVIDENCE], message=message
    )


def beliefs_from(reading: Reading, text: str, message: int | None) -> tuple[Belief, ...]:
    """Each is in the speaker's own words."""
    return tuple(
        belief(_KINDS[each.kind][0], each.words[:_LONGEST_EVIDENCE], text, message, _KINDS[each.kind][1])
        for each in reading.speaker
    )
