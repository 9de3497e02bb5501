"""TODO."""

from dataclasses import dataclass


@dataclass(frozen=True)
class BallotsState:
    is_due: bool = False
    need: str = ""
