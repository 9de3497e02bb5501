"""What a room's ballots add up to."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from ropeteam.group.ballot import Result, Subject, Terms, Vote
from ropeteam.room.ballots.events import RewordingAsked

Status = Literal["open", "closed", "void", "withdrawn"]
Chore = Literal["hold_plan", "close", "reopen", "take_objections", "rewrite", "reword", "start_plan"]

HELD_SOURCES = ("plan", "assignment")
"""What can be carried out, and so must wait for its ballot."""


@dataclass(frozen=True)
class Ballot:
    """One round of voting."""

    id: str
    subject: Subject
    terms: Terms
    opened_by: str
    basis: object
    """What the subject was read from, to tell when that changes."""
    closes_at: float | None = None
    round: int = 1
    revises: str | None = None
    next_round: str | None = None
    status: Status = "open"
    voted: tuple[str, ...] = ()
    sealed: Mapping[str, Vote] = field(default_factory=dict)
    """The votes that this state's viewer may see: their own, or for the rules, all."""
    result: Result | None = None
    is_outdated: bool = False
    """Whether its subject has changed since it opened."""
    objections_taken: bool = False
    rewording: RewordingAsked | None = None
    is_spent: bool = False
    """Whether its approval has started the plan, which it does only once."""
    is_past: bool = False
    """Whether it is about the plan or answer of an earlier request."""

    @property
    def is_turned_down(self) -> bool:
        return self.result is not None and self.result.outcome in ("rejected", "vetoed")

    @property
    def is_pending(self) -> bool:
        """Whether the group has yet to settle its subject, so that a change brings another round."""
        if self.next_round or self.is_past or self.status == "withdrawn":
            return False
        return self.status != "closed" or self.is_turned_down or self.objections_taken

    @property
    def is_holding(self) -> bool:
        return self.is_pending and self.subject.source in HELD_SOURCES


@dataclass(frozen=True)
class BallotsState:
    rounds: Mapping[str, Ballot] = field(default_factory=dict)
    chores: Mapping[str, Chore] = field(default_factory=dict)
    """What the teammate has to do, by ballot."""
    need: str = ""
    in_play: tuple[str, ...] = ()
    """The ballots that any event may bear on."""

    @property
    def is_due(self) -> bool:
        return bool(self.chores)

    @property
    def next_id(self) -> str:
        return f"b{len(self.rounds) + 1}"

    @property
    def open(self) -> list[Ballot]:
        return [ballot for key in self.in_play if (ballot := self.rounds[key]).status == "open"]

    def latest(self, ballot_id: str) -> Ballot:
        ballot = self.rounds[ballot_id]
        while ballot.next_round:
            ballot = self.rounds[ballot.next_round]
        return ballot

    def is_settled(self, ballot_id: str) -> bool:
        """Whether its latest round is over, and the teammate will do no more about it."""
        ballot = self.latest(ballot_id)
        return ballot.status in ("closed", "withdrawn") and ballot.id not in self.chores

    def holder_of(self, source: str | None) -> Ballot | None:
        holders = (ballot for key in self.in_play if (ballot := self.rounds[key]).is_holding)
        return next((ballot for ballot in holders if ballot.subject.source == source), None)

    def holds(self, source: str) -> bool:
        return self.holder_of(source) is not None
