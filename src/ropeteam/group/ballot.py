"""A ballot's values: what is weighed, on which terms, each member's vote, the result, and those in words."""

from collections.abc import Callable
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from ropeteam.text.words import listed
from ropeteam.values.base import Frozen

MAX_OPTIONS = 50
MAX_CRITERIA = 10
MAX_TEXT_CHARS = 200_000
MAX_LINE_CHARS = 2_000
MAX_SECONDS = 366 * 86_400
SCALE = range(1, 6)
WHOLE = "whole"
"""Stands for the subject itself, where it is scored and has no options."""

Kind = Literal["plan", "assignment", "statement", "answer", "options"]
Method = str
"""A name in `counting.METHODS`."""
Stance = Literal["approve", "object", "abstain"]
Outcome = Literal["approved", "rejected", "vetoed", "chosen", "scored", "tie", "too_few"]

_Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_LINE_CHARS)]


class Option(Frozen):
    id: str
    text: _Name


class Subject(Frozen):
    """What is on a ballot, in the words that voters saw."""

    kind: Kind
    title: str = Field(default="", max_length=MAX_LINE_CHARS)
    text: str = Field(default="", max_length=MAX_TEXT_CHARS)
    options: tuple[Option, ...] = Field(default=(), max_length=MAX_OPTIONS)
    source: str | None = None
    """Where in the room it is kept, so that a change there voids the votes. None if only on the ballot."""

    @model_validator(mode="after")
    def _options_differ(self) -> Self:
        if len({option.id for option in self.options}) < len(self.options):
            raise ValueError("two options have the same id")
        return self

    @property
    def wording(self) -> str:
        """Its text and its options, a line each."""
        return "\n".join(filter(None, (self.text, *(f"- {option.text}" for option in self.options))))

    def named(self, option: str) -> str:
        return next((each.text for each in self.options if each.id == option), f"the {self.kind}")


class Terms(Frozen):
    method: Method = "approve"
    criteria: tuple[_Name, ...] = Field(default=(), max_length=MAX_CRITERIA)
    """What a `score` ballot scores against."""
    quorum: int | None = Field(default=None, ge=1)
    """How many must vote. By default, more than half of those who may."""
    seconds: float | None = Field(default=None, gt=0, le=MAX_SECONDS)
    """How long each round stays open. By default, until all have voted."""
    veto: bool = False
    """Whether one objection is enough to block."""
    revise: bool = True
    """Whether the teammate revises what was turned down, without being asked."""

    def quorum_among(self, voters: int) -> int:
        return self.quorum or voters // 2 + 1


class Vote(Frozen):
    member: str
    stance: Stance | None = None
    ranking: tuple[tuple[str, ...], ...] = ()
    """Options' ids, best first. Those in one group are equal, and those left out come last."""
    scores: dict[str, dict[str, float]] = Field(default_factory=dict)
    """By option, then by criterion."""
    reason: str = Field(default="", max_length=MAX_LINE_CHARS)


class Spread(Frozen):
    mean: float
    deviation: float
    low: float
    high: float
    count: int


class Standing(Frozen):
    """How one option did."""

    option: str
    place: int
    """From 1. Tied options share a place."""
    spread: Spread
    """Of the places or mean scores that members gave it."""
    criteria: dict[str, Spread] = Field(default_factory=dict)
    preferred_to: dict[str, int] = Field(default_factory=dict)
    """For each other option, how many ranked this one above it."""


class Result(Frozen):
    outcome: Outcome
    winners: tuple[str, ...] = ()
    """The chosen option, or those that tie for first."""
    standings: tuple[Standing, ...] = ()
    dissent: tuple[str, ...] = ()
    """The members whose vote went against the outcome."""
    votes: tuple[Vote, ...]
    absent: tuple[str, ...] = ()
    """Those who might have voted, and didn't."""
    quorum: int

    @property
    def objections(self) -> tuple[Vote, ...]:
        return tuple(vote for vote in self.votes if vote.stance == "object")

    def count(self, stance: Stance) -> int:
        return sum(vote.stance == stance for vote in self.votes)


def verdict(subject: Subject, result: Result, called: Callable[[str], str] = str) -> str:
    """`called` gives what readers call a member."""
    stances = f"{result.count('approve')} for, {result.count('object')} against"
    stances += f", {abstaining} abstaining" if (abstaining := result.count("abstain")) else ""
    winners = listed([f"“{subject.named(option)}”" for option in result.winners])
    match result.outcome:
        case "approved" | "rejected":
            return f"{result.outcome.capitalize()}: {stances}."
        case "vetoed":
            return f"Vetoed by {listed([called(vote.member) for vote in result.objections])}: {stances}."
        case "chosen":
            return f"{winners} was chosen."
        case "scored":
            spread = result.standings[0].spread
            return f"Scored {spread.mean:.1f} of {SCALE[-1]}, from {spread.low:.1f} to {spread.high:.1f}."
        case "tie":
            return f"A tie{f' between {winners}' if winners else f': {stances}'}. Nothing was decided."
    if len(result.votes) >= result.quorum:
        return "Too few votes: all who voted abstained. Nothing was decided."
    return f"Too few votes: {len(result.votes)}, and the quorum is {result.quorum}. Nothing was decided."


def vote_words(subject: Subject, vote: Vote) -> str:
    """A vote without its member and reason."""
    if vote.stance:
        return vote.stance
    if vote.ranking:
        return " > ".join(" = ".join(map(subject.named, group)) for group in vote.ranking)
    return "; ".join(
        (f"{subject.named(option)}: " if subject.options else "")
        + ", ".join(f"{criterion} {score:g}" for criterion, score in scores.items())
        for option, scores in vote.scores.items()
    )


def vote_line(subject: Subject, vote: Vote, called: Callable[[str], str]) -> str:
    reason = f" (“{' '.join(vote.reason.split())}”)" if vote.reason else ""
    return f"{called(vote.member)}: {vote_words(subject, vote)}{reason}"
