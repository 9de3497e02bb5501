"""TODO."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FacilitationState:
    is_facilitator: bool = False
    """While it facilitates, the teammate takes no side and is no partner in the discussion."""
    is_due: bool = False
    need: str = ""
