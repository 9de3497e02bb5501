"""The ways to change a plan. People send them, and findings offer them as fixes."""

from typing import Annotated, Literal

from pydantic import Field

from ropeteam.values.base import Frozen
from ropeteam.values.plan import Step


class AddStep(Frozen):
    op: Literal["add"] = "add"
    new: Step
    before: str | None = None
    """The step to put it before. None puts it last."""


class DeleteStep(Frozen):
    op: Literal["delete"] = "delete"
    step: str


class ChangeStep(Frozen):
    op: Literal["change"] = "change"
    step: str
    new: Step


class SplitStep(Frozen):
    op: Literal["split"] = "split"
    step: str
    into: tuple[Step, ...] = Field(min_length=2)


class MoveStep(Frozen):
    op: Literal["move"] = "move"
    step: str
    before: str | None = None
    """The step to put it before. None puts it last."""


Edit = Annotated[AddStep | DeleteStep | ChangeStep | SplitStep | MoveStep, Field(discriminator="op")]
