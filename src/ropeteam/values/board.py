"""A discussion's messages, and the board that people and the teammate keep of it."""

from collections.abc import Collection, Sequence
from typing import Literal

from ropeteam.values.base import Frozen

NoteKind = Literal["topic", "option", "for", "against", "stance", "question", "decision"]


class Turn(Frozen):
    speaker: str
    text: str


class Note(Frozen):
    id: str
    kind: NoteKind
    text: str = ""
    """A stance needs none."""
    under: str | None = None
    """An option or question stands under a topic; a reason, stance or decision under an option."""
    by: str
    """Whose point it is, whoever wrote it down."""
    message: int | None = None
    """The message that it was read from, counted from 0."""


class Board(Frozen):
    notes: tuple[Note, ...] = ()
    written: int = 0
    """How many notes it has ever had, so that no id is used twice."""

    def next_id(self, ahead: int = 0) -> str:
        return f"n{self.written + ahead + 1}"

    def note(self, note_id: str | None) -> Note | None:
        return next((note for note in self.notes if note.id == note_id), None)

    def of_kind(self, kind: NoteKind, under: str | None = None) -> list[Note]:
        return [note for note in self.notes if note.kind == kind and under in (None, note.under)]

    def changed(self, put: Sequence[Note] = (), removed: Collection[str] = ()) -> "Board":
        """A note with a known id takes that one's place. Removing a note removes what is under it."""
        notes = {note.id: note for note in (*self.notes, *put)}
        written, gone = self.written + len(notes) - len(self.notes), set(removed)
        while below := {note.id for note in notes.values() if note.under in gone} - gone:
            gone |= below
        return Board(notes=tuple(note for note in notes.values() if note.id not in gone), written=written)
