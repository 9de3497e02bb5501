"""TODO."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AdviceState:
    is_due: bool = False
    need: str = ""
