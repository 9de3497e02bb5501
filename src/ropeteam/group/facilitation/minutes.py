"""Changing the board for one message: each point once, in its speaker's name, linked to the message."""

from collections.abc import Mapping
from typing import Literal

from ropeteam.group.facilitation.options import same_option
from ropeteam.values.board import Board, Note, NoteKind
from ropeteam.values.words import stems

MOST_OPTIONS = 20
MOST_NOTES = 400
NOTE_CHARS = 240
_SAME_POINT = 0.8


class Minutes:
    def __init__(
        self, board: Board, former_options: Mapping[str, str], speaker: str, message: int | None
    ) -> None:
        self.board, self.speaker, self._message = board, speaker, message
        self._former = former_options

    @property
    def names(self) -> dict[str, str]:
        """The id for each wording, past or present, of the options on the board."""
        return {name: key for name, key in self._wordings.items() if self.board.note(key)}

    def topic(self, text: str) -> None:
        self._put("topic", text, None)

    def option(self, phrase: str) -> str | None:
        """Its id, whether new or known. None for one that people have taken off the board."""
        if known := same_option(phrase, self.names) or same_option(phrase, self._wordings):
            return known if self.board.note(known) else None
        return self.listed_option(phrase)

    def listed_option(self, phrase: str) -> str | None:
        """One that is known to differ from the rest, however alike their words."""
        is_full = len(self.board.of_kind("option")) >= MOST_OPTIONS
        return None if is_full or not phrase.strip() else self._put("option", phrase, self._topic)

    def reason(self, side: Literal["for", "against"], text: str, option: str) -> None:
        known = [*self.board.of_kind("for", option), *self.board.of_kind("against", option)]
        if not any(_is_same(text, note.text) for note in known):
            self._put(side, text, option)

    def question(self, text: str) -> None:
        if not any(_is_same(text, note.text) for note in self.board.of_kind("question")):
            self._put("question", text, self._topic)

    def stand(self, option: str) -> None:
        """A member stands on one option at a time."""
        self._put("stance", "", option)

    def step_off(self, option: str) -> None:
        self.remove(*(note.id for note in self._stances(self.speaker) if note.under == option))

    def stance_of(self, member: str) -> str | None:
        return next((note.under for note in self._stances(member)), None)

    def remove(self, *notes: str) -> None:
        self.board = self.board.changed(removed=notes)

    @property
    def _wordings(self) -> dict[str, str]:
        return {**self._former, **{note.text: note.id for note in self.board.of_kind("option")}}

    @property
    def _topic(self) -> str | None:
        return next((note.id for note in self.board.of_kind("topic")), None)

    def _stances(self, member: str) -> list[Note]:
        return [note for note in self.board.of_kind("stance") if note.by == member]

    def _put(self, kind: NoteKind, text: str, under: str | None) -> str | None:
        if len(self.board.notes) >= MOST_NOTES:
            return None
        text = shortened(text, NOTE_CHARS)
        self.board, note = self.board.noting(kind, text, under=under, by=self.speaker, message=self._message)
        return note.id


def shortened(text: str, chars: int) -> str:
    line = " ".join(text.split())
    return line if len(line) <= chars else line[: chars - 1].rsplit(" ", 1)[0] + "…"


def _is_same(text: str, other: str) -> bool:
    ours, theirs = set(stems(text)), set(stems(other))
    return len(ours & theirs) >= _SAME_POINT * len(ours | theirs)
