"""What a room's parts beside its plan share: advice, discussion, facilitation, team, ballots."""

from typing import Protocol


class Part(Protocol):
    """A part's share of the state."""

    @property
    def is_due(self) -> bool:
        """Whether the teammate has something to do here."""

    @property
    def need(self) -> str:
        """What people are awaited for, in a line that every member may read. Empty if nothing."""
