"""What can happen as a group is facilitated. These are stored."""

from typing import Literal

from ropeteam.group.facilitation.facts import KnownFact
from ropeteam.group.facilitation.statement import Record
from ropeteam.group.facilitation.talk import Intervention, Phase, Reading
from ropeteam.room.events import TEAMMATE, Event, only

TeammateRole = Literal["facilitator", "member", "silent"]


class RoleChosen(Event):
    type = "role_chosen"
    role: TeammateRole
    uses_model: bool = True


class PhaseSet(Event):
    type = "phase_set"
    phase: Phase
    choice: str | None = None
    """For deciding and decided: the board's id of the option."""
    how: str = ""
    """How it came to be the one, in a sentence."""


class PhaseOpened(Event):
    """The teammate has said what the phase asks of members."""

    type = "phase_opened"
    ballot: str | None = None


class MessageRead(Event):
    type = "message_read"
    reading: Reading


class Intervened(Event):
    type = "intervened"
    intervention: Intervention


class Welcomed(Event):
    """The teammate has brought latecomers up to date."""

    type = "welcomed"


class OptionsShown(Event):
    """The teammate has asked every member to confirm the options, before they vote."""

    type = "options_shown"


class FactsListed(Event):
    """The facts in members' briefs, each with its option and side."""

    type = "facts_listed"
    facts: tuple[KnownFact, ...]

    @property
    def audience(self) -> str:
        return only(TEAMMATE)


class Readied(Event):
    """A member has nothing to add in this phase."""

    type = "readied"


class _Private(Event):
    member: str

    @property
    def audience(self) -> str:
        return only(self.member)


class Briefed(_Private):
    type = "briefed"
    text: str


class PositionSealed(_Private):
    type = "position_sealed"
    text: str
    facts: str = ""
    """What they know that the others may not."""


class PositionGiven(Event):
    """All that the others learn of a first position."""

    type = "position_given"


class ImpasseTold(Event):
    """The teammate has said that a ballot settled nothing."""

    type = "impasse_told"
    ballot: str


class DecisionRecorded(Event):
    type = "decision_recorded"
    record: Record
