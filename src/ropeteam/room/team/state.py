"""TODO."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TeamState:
    is_due: bool = False
    need: str = ""
