"""What can happen to a ballot. These are stored."""

from typing import Literal

from ropeteam.group.ballot import Result, Subject, Terms, Vote
from ropeteam.room.events import Event, only

Closing = Literal["all_voted", "deadline", "early"]


class BallotOpened(Event):
    type = "ballot_opened"
    ballot: str
    subject: Subject
    terms: Terms
    closes_at: float | None = None
    revises: str | None = None
    """The round before this one, whose votes no longer count."""


class VoteSealed(Event):
    type = "vote_sealed"
    interrupts = False
    ballot: str
    vote: Vote

    @property
    def audience(self) -> str:
        return only(self.vote.member)


class Voted(Event):
    """All that the others learn of a vote until its ballot closes."""

    type = "voted"
    interrupts = False
    ballot: str
    member: str


class BallotClosed(Event):
    type = "ballot_closed"
    ballot: str
    cause: Closing
    result: Result


class BallotWithdrawn(Event):
    """It binds nothing any more. Votes that were still sealed stay so."""

    type = "ballot_withdrawn"
    ballot: str


class ObjectionsTaken(Event):
    """A closed ballot's objections go into a revision."""

    type = "objections_taken"
    ballot: str


class RewordingAsked(Event):
    """A member's new options. Their round opens once the model has read which are old ones in other words."""

    type = "rewording_asked"
    ballot: str
    member: str
    text: str
    options: tuple[str, ...]


class RewordingDropped(Event):
    type = "rewording_dropped"
    ballot: str
