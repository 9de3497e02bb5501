"""What a group's facilitation adds up to."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ropeteam.group.facilitation.facts import KnownFact
from ropeteam.group.facilitation.statement import Record
from ropeteam.group.facilitation.talk import Intervention, Phase, Reading
from ropeteam.room.facilitation.events import PositionSealed, TeammateRole

Chore = Literal["open", "hear", "welcome", "show_options", "go_on", "revise", "tell_impasse"]


@dataclass(frozen=True)
class FacilitationState:
    role: TeammateRole = "member"
    uses_model: bool = True

    phase: Phase | None = None
    """None until the teammate first facilitates."""
    phase_began: int = 0
    is_opened: bool = False
    is_confirming: bool = False
    have_options_changed: bool = False
    """Since the group was last asked to confirm them."""
    ready: frozenset[str] = frozenset()
    with_position: frozenset[str] = frozenset()
    ballots: Mapping[Phase, str] = field(default_factory=dict)
    """The first round of each phase's ballot."""
    impasse: str | None = None
    choice: str | None = None
    how: str = ""
    record: Record | None = None

    unread: tuple[int, ...] = ()
    readings: Sequence[Reading] = ()
    interventions: Sequence[Intervention] = ()
    joined: Mapping[str, int] = field(default_factory=dict)
    newcomers: tuple[str, ...] = ()
    former_options: Mapping[str, str] = field(default_factory=dict)

    briefs: Mapping[str, str] = field(default_factory=dict)
    positions: Mapping[str, PositionSealed] = field(default_factory=dict)
    """A viewer has only their own brief and position. No move tells of either."""
    facts: tuple[KnownFact, ...] = ()

    chore: Chore | None = None
    need: str = ""

    @property
    def is_facilitator(self) -> bool:
        return self.role == "facilitator"

    @property
    def is_member(self) -> bool:
        """Whether the teammate joins in as a partner, and so takes sides."""
        return self.role == "member"

    @property
    def is_due(self) -> bool:
        return self.chore is not None
