"""Playing a scripted discussion to the facilitator."""

from dataclasses import replace

from ropeteam import ScriptedModel
from ropeteam.group.facilitation.facilitator import facilitate
from ropeteam.group.facilitation.policy import framed
from ropeteam.group.facilitation.talk import GroupTalk
from ropeteam.models.embedder import default_embedder
from ropeteam.values.board import Turn
from tests.agency.partner.models import point, reader, says

OFFSITE = "Where should we hold the offsite: Lisbon or Porto?"


def on(side, option, words=None, why=""):
    """A point on the goal."""
    return point(side, option, words, "", why)


READINGS = {
    OFFSITE: says(on("wants", "Lisbon"), on("wants", "Porto")),
    "I vote Lisbon because the flights are cheap": says(
        on("wants", "Lisbon", "I vote Lisbon", "the flights are cheap")
    ),
    "I prefer Porto because the venue is great": says(
        on("wants", "Porto", "I prefer Porto", "the venue is great")
    ),
    "I vote Lisbon": says(on("wants", "Lisbon")),
    "I vote Porto": says(on("wants", "Porto")),
    "The Lisbon hall is closed in May": says(on("bad", "Lisbon", "The Lisbon hall is closed in May")),
    "Nothing to add": says(act="done"),
    "Yes": says(act="agree"),
}


def group_model(readings=None, **replies):
    return ScriptedModel(reading=reader(READINGS | (readings or {})), **replies)


def begun(goal=OFFSITE, members=("Ana", "Ben", "Cho"), phase="sharing"):
    talk = GroupTalk(goal=goal, members=members, phase=phase)
    return replace(talk, board=framed(talk, "owner"))


async def played(talk, *lines, model):
    for line in lines:
        speaker, text = line.split(": ", 1)
        talk = await facilitate(talk, Turn(speaker=speaker, text=text), default_embedder(), model)
    return talk


def points(talk, kind):
    """Each note of a kind, as its option and its member."""
    return {(talk.board.note(note.under).text, note.by) for note in talk.board.of_kind(kind)}


def options(talk):
    return [option.text for option in talk.options]
