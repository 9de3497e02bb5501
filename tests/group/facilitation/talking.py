"""Playing a scripted discussion to the facilitator."""

from dataclasses import replace

from ropeteam.group.facilitation.facilitator import facilitate
from ropeteam.group.facilitation.phases import framed
from ropeteam.group.facilitation.talk import GroupTalk
from ropeteam.models.embedder import default_embedder
from ropeteam.values.board import Turn

OFFSITE = "Where should we hold the offsite: Lisbon or Porto?"


def begun(goal=OFFSITE, members=("Ana", "Ben", "Cho"), phase="sharing"):
    talk = GroupTalk(goal=goal, members=members, phase=phase)
    return replace(talk, board=framed(talk, "owner"))


async def played(talk, *lines, model=None):
    for line in lines:
        speaker, text = line.split(": ", 1)
        talk = await facilitate(talk, Turn(speaker=speaker, text=text), default_embedder(), model)
    return talk


def points(talk, kind):
    """Each note of a kind, as its option and its words, or for a stance its member."""
    return {(talk.board.note(note.under).text, note.text or note.by) for note in talk.board.of_kind(kind)}


def options(talk):
    return [option.text for option in talk.options]
