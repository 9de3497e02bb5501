"""A discussion as its facilitator knows it. Nothing in it is private."""

from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import attrgetter
from typing import Literal, get_args

from ropeteam.board.noting import names
from ropeteam.values.base import Frozen
from ropeteam.values.board import Board, Note, Turn

Phase = Literal["framing", "positions", "sharing", "weighing", "deciding", "decided"]
PHASES: tuple[Phase, ...] = get_args(Phase)

Act = Literal["probe", "solution", "reasoning", "agree", "disagree", "other"]
InterventionKind = Literal[
    "answer",
    "invite",
    "ask_unique",
    "ask_reasons",
    "ask_counter_view",
    "name_disagreement",
    "refocus",
    "sum_up",
]


class Reading(Frozen):
    """What one member's message does."""

    message: int
    """Its place in the discussion, counted from 0."""
    act: Act
    is_addressed: bool = False
    """Whether it speaks to the facilitator."""
    is_adrift: bool = False
    """Whether it has left the subject."""
    is_done: bool = False
    """Whether it says that its speaker has nothing to add."""


class Intervention(Frozen):
    kind: InterventionKind
    after: int
    """The message that it follows, or answers."""
    members: tuple[str, ...] = ()
    """Whom it asks."""
    options: tuple[str, ...] = ()
    """The board's ids of the options that it is about."""
    invited: tuple[str, ...] = ()
    """Silent members whom it invites, whatever its kind."""


@dataclass(frozen=True)
class GroupTalk:
    goal: str
    members: tuple[str, ...]
    """Who takes part now."""
    phase: Phase = "sharing"
    messages: Sequence[Turn] = ()
    readings: Sequence[Reading] = ()
    """Of members' messages, oldest first. The facilitator's own have none."""
    board: Board = field(default_factory=Board)
    interventions: Sequence[Intervention] = ()
    phase_began: int = 0
    """How many messages came before this phase."""
    joined: Mapping[str, int] = field(default_factory=dict)
    """How many messages came before each latecomer."""
    former_options: Mapping[str, str] = field(default_factory=dict)
    """The id for each wording that an option has had, so that people's corrections hold."""
    owner_name: str = ""
    is_confirming: bool = False
    """Whether the group has been asked to confirm the options before it votes."""

    def speaker(self, reading: Reading) -> str:
        return self.messages[reading.message].speaker

    def since(self, message: int) -> Sequence[Reading]:
        """The readings after that message."""
        return self.readings[bisect(self.readings, message, key=attrgetter("message")) :]

    @property
    def in_this_phase(self) -> Sequence[Reading]:
        return self.since(self.phase_began - 1)

    def notes_from(self, message: int) -> list[Note]:
        """The notes that were read from that message or a later one."""
        return [note for note in self.board.notes if note.message is not None and note.message >= message]

    def named_in(self, text: str) -> list[str]:
        """The ids of the options that a text names."""
        return [option.id for option in self.options if names(text, option.text)]

    @property
    def topic(self) -> str | None:
        """The id of the goal on the board, which is its first topic."""
        return next((note.id for note in self.board.notes if note.kind == "topic"), None)

    @cached_property
    def options(self) -> list[Note]:
        """Those for the goal, or all while it has none. Their order, as they were raised, favours none."""
        every = self.board.of_kind("option")
        return [option for option in every if option.under in (self.topic, None)] or every

    def backers(self, option: str) -> list[str]:
        stances = self.board.of_kind("stance", option)
        return [member for member in self.members if any(stance.by == member for stance in stances)]

    @property
    def leaders(self) -> list[Note]:
        """The options that most members stand on: several in a tie, and none while nobody stands anywhere."""
        most = max((len(self.backers(option.id)) for option in self.options), default=0)
        return [option for option in self.options if most and len(self.backers(option.id)) == most]
