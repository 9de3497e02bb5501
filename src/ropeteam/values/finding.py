"""A flaw that a check found in a plan."""

from typing import Literal

from ropeteam.values.base import Frozen
from ropeteam.values.edit import Edit

FindingKind = Literal[
    "uncovered_request",
    "two_actions",
    "no_tool",
    "unasked_effect",
    "duplicate_effect",
    "prerequisite",
    "missing_value",
    "contradiction",
    "bad_value",
]


class Fix(Frozen):
    label: str
    """What the fix does, as an order: "Split it in two"."""
    edits: tuple[Edit, ...]


class Finding(Frozen):
    kind: FindingKind
    step: str
    """The step at fault. For something left out, the step next to the gap."""
    message: str
    """Why, in one sentence."""
    fix: Fix
