"""Each option beside all that was raised for and against it. Groups overlook what only one has said."""

from collections.abc import Sequence

from ropeteam.board.noting import NOTE_CHARS, shortened
from ropeteam.group.facilitation.talk import GroupTalk
from ropeteam.group.facilitation.wording import names, sentences, share_said
from ropeteam.text.speakers import TEAMMATE
from ropeteam.text.words import listed, stems
from ropeteam.values.board import Note
from ropeteam.values.model import Embedder

_MOST_UNNOTED, _WORDS_OF_A_VOTE = 6, 3
_ALIKE = 0.65
"""The cosine from which two reasons may be one, in other words."""


def overview(talk: GroupTalk, embedder: Embedder, *, was_read: bool = True) -> str:
    """It blocks. `was_read` says that a model has kept the board, and may have missed something."""
    lines = ["The options, with all that was raised:"]
    for option in talk.options:
        lines.append(f"• {option.text}")
        for side in ("for", "against"):
            reasons = talk.board.of_kind(side, option.id)
            echoed = _echoed(reasons, option.text, embedder)
            for note in {each.text.casefold(): each for each in reasons}.values():
                said = _who_said(note, talk)
                only = "only " if len(said) == 1 and note.id not in echoed else ""
                lines.append(f"  {side.title()}: {note.text} ({only}{names(said, talk.owner_name)})")
        for text, said in _unnoted(option, talk).items() if was_read else ():
            only = "only " if len(said) == 1 else ""
            lines.append(f"  Also said: {text} ({only}{names(said, talk.owner_name)})")
    if aside := [each.text for each in talk.board.of_kind("option") if each not in talk.options]:
        lines.append(f"Under other topics, and so not on the ballot: {listed(aside)}.")
    return "\n".join(lines)


def _unnoted(option: Note, talk: GroupTalk) -> dict[str, list[str]]:
    """Sentences on it from messages that gave it no note, with their speakers. A fact may have no side."""
    noted = {each.message for each in talk.board.under(option.id)} | {option.message}
    found: dict[str, list[str]] = {}
    for reading in talk.readings:
        turn = talk.messages[reading.message]
        for text in () if reading.message in noted or reading.is_addressed else sentences(turn.text):
            is_long = len(stems(text)) > len(stems(option.text)) + _WORDS_OF_A_VOTE
            if is_long and not text.endswith("?") and talk.named_in(text) == [option.id]:
                said = found.setdefault(shortened(text, NOTE_CHARS).rstrip(".,"), [])
                said += [] if turn.speaker in said else [turn.speaker]
    return dict([*found.items()][-_MOST_UNNOTED:])


def _echoed(reasons: Sequence[Note], option: str, embedder: Embedder) -> set[str]:
    """The ids of those that another member seems to have given too. Both stay, since they may differ."""
    if len({each.by for each in reasons}) < 2:
        return set()
    # The option's name would make all its reasons alike.
    vectors = embedder.embed([each.text.casefold().replace(option.casefold(), "it") for each in reasons])
    return {
        note.id
        for note, cosines in zip(reasons, vectors @ vectors.T, strict=True)
        if any(
            other.by != note.by and cosine >= _ALIKE for other, cosine in zip(reasons, cosines, strict=True)
        )
    }


def _who_said(note: Note, talk: GroupTalk) -> list[str]:
    twins = talk.board.under(note.under, note.kind)
    said = {each.by for each in twins if each.text.casefold() == note.text.casefold()}
    # A note that a person wrote, or a fact told in passing, may have no twin on the board.
    others = (each for each in talk.messages if each.speaker not in (*said, TEAMMATE))
    is_long = len(stems(note.text)) > 2
    return sorted(said | {each.speaker for each in others if is_long and share_said(note.text, [each]) >= 1})
