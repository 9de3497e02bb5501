"""A message, what it is read against, and how a model is shown both."""

from collections.abc import Sequence
from dataclasses import dataclass

from ropeteam.board.noting import shortened
from ropeteam.board.reading import Point, Side
from ropeteam.text.speakers import TEAMMATE
from ropeteam.values.board import Board, Grounds, Note, Turn
from ropeteam.values.model import Model, profile_of


@dataclass(frozen=True)
class Setting:
    """A message, and what it is read against. Nothing in it is private."""

    subject: str
    board: Board
    turn: Turn
    earlier: Sequence[Turn] = ()
    """All messages before it."""
    asked: Note | None = None
    """The option that the teammate has just asked them to confirm."""

    def recent(self, model: Model) -> Sequence[Turn]:
        """A small model notes earlier messages again, so it sees only the one that this replies to."""
        if not profile_of(model).wants_narrow_questions:
            return self.earlier[-8:]
        return [each for each in self.earlier[-1:] if each.speaker != self.turn.speaker]

    def grounds(self, model: Model) -> Grounds:
        """All that the model is shown."""
        number = len(self.earlier)
        notes = (note.id for note in self.board.notes if note.kind in ("topic", "option"))
        messages = range(number - len(self.recent(model)), number + 1)
        return Grounds(messages=tuple(messages), notes=tuple(notes))

    def shown(self, model: Model) -> str:
        board, chars = self.board, _chars_for(model)
        topics = [
            f"{topic.text}: {', '.join(each.text for each in board.under(topic.id, 'option'))}"
            for topic in board.of_kind("topic")
        ]
        topics += [each.text for each in board.under(None, "option")]
        lines = [f"Subject: {shortened(self.subject, chars)}", "Board:", "\n".join(topics)[-6 * chars :]]
        if board.decisions and not profile_of(model).wants_narrow_questions:  # It would find them again.
            lines.append(f"Decided: {'; '.join(board.decisions)}"[-6 * chars :])
        return "\n".join([*filter(None, lines), self.exchange(model)])

    def exchange(self, model: Model) -> str:
        return "\n".join([*(_line(turn, _chars_for(model)) for turn in self.recent(model)), self.new_line])

    def point_on(self, option: Note, side: Side) -> Point:
        """The whole message, as said of an option on the board."""
        topic = self.board.note(option.under)
        return Point(option=option.text, topic=topic.text if topic else "", words=self.turn.text, side=side)

    @property
    def new_line(self) -> str:
        return f"NEW {_line(self.turn)}"


def _chars_for(model: Model) -> int:
    return 200 if profile_of(model).wants_narrow_questions else 2_000


def _line(turn: Turn, chars: int = 4_000) -> str:
    """One line, so that no message can pass for another's."""
    return f"{'Teammate' if turn.speaker == TEAMMATE else turn.speaker}: {shortened(turn.text, chars)}"
