"""One reply as it takes shape: its lines, and what it does to the board and the teammate's mind."""

from ropeteam.agency.partner.content import Content
from ropeteam.agency.partner.dials import Dials
from ropeteam.agency.partner.naming import known_option
from ropeteam.agency.partner.positions import Asking, Move, Position
from ropeteam.agency.partner.talk import Talk
from ropeteam.agency.partner.wording import Line, worded
from ropeteam.values.board import Note, NoteKind
from ropeteam.values.model import Embedder, Model
from ropeteam.values.speakers import TEAMMATE

_LONGEST_NOTE = 500


class Draft:
    def __init__(self, talk: Talk, dials: Dials, model: Model, embedder: Embedder | None) -> None:
        self.talk, self.dials, self.content = talk, dials, Content(model, talk)
        self.board, self.mind, self.embedder = talk.board, talk.mind, embedder
        self.lines: list[Line] = []
        self.move: Move = "listen"
        self.wants_plan = self.has_corrected = False

    def say(self, frame: str, *, courtesy: bool = False, **slots: str) -> None:
        self.lines.append(Line(worded(frame, len(self.talk.own_words), **slots), courtesy))

    def say_freely(self, text: str) -> None:
        if text:
            self.lines.append(Line(text))
        else:
            self.say("lost")

    def ask(self, asking: Asking | None) -> None:
        self.mind = self.mind.model_copy(update={"asking": asking})

    def turn_to(self, topic: Note) -> None:
        self.mind = self.mind.model_copy(update={"topic": topic.id})

    def note(self, kind: NoteKind, text: str = "", under: Note | None = None, *, by: str = TEAMMATE) -> Note:
        """The teammate's own notes point to the reply that is being written."""
        above = under.id if under else None
        if kind == "option" and (known := known_option(text, self.board, self.board.under(above, kind))):
            return known
        message = len(self.talk.messages) + len(self.talk.later) if by == TEAMMATE else self.talk.number
        self.board, note = self.board.noting(kind, text[:_LONGEST_NOTE], under=above, by=by, message=message)
        return note

    def stand(self, position: Position, reason: str = "") -> None:
        option = self.board.note(position.option)
        self.note("stance", under=option)
        if reason:
            self.note("for", reason, option)
        reasons = (*position.reasons, reason) if reason else position.reasons
        self.mind = self.mind.taking(position.topic, position.model_copy(update={"reasons": reasons}))

    def step_back(self, position: Position) -> None:
        stances = [each.id for each in self.board.under(position.option, "stance") if each.by == TEAMMATE]
        self.board, self.mind = self.board.changed(removed=stances), self.mind.taking(position.topic, None)

    def words_of(self, note_id: str | None) -> str:
        return note.text if (note := self.board.note(note_id)) else ""
