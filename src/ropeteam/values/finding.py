"""What looks wrong with a plan or an action."""

from typing import Literal

from pydantic import Field

from ropeteam.values.base import Arguments, Frozen
from ropeteam.values.plan import Edit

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
    "several_matches",
    "partial_list",
    "missing_filter",
    "unchecked_condition",
    "against_lesson",
]
Review = Literal["done", "not_run", "failed"]
"""A model with no script for it doesn't run a review. One that can't be reached or understood fails it."""


class Fix(Frozen):
    label: str
    """What the fix does, as an order: "Split it in two"."""
    edits: tuple[Edit, ...]


class Finding(Frozen):
    """On a plan."""

    kind: FindingKind
    step: str
    """The step at fault. For something left out, the step next to the gap."""
    message: str
    """Why, in one sentence."""
    fix: Fix | None = None
    """None where no edit is sure to make the plan better."""


class ActionFinding(Frozen):
    kind: FindingKind
    message: str
    fix: Arguments = Field(default_factory=dict, exclude_if=lambda fix: not fix)
    """The values that would put it right, where those are known."""
