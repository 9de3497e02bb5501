"""What is to be proposed, and a call on its way there."""

from typing import NamedTuple

from ropeteam.room.events import Event
from ropeteam.room.state import Tracked
from ropeteam.room.teammate.fixed_values import Values
from ropeteam.values.base import Arguments
from ropeteam.values.finding import ActionFinding
from ropeteam.values.plan import Step
from ropeteam.values.tool import Call, ToolSpec


class Slot(NamedTuple):
    """What is to be proposed: one call of a step, or all that it has yet to make."""

    step: Step
    item: int | None
    tool: ToolSpec
    last: Tracked | None
    """The try that it takes the place of."""

    def call(self, draft: "Draft") -> Call:
        return Call(tool=self.tool.name, arguments=draft.arguments)

    @property
    def feedback(self) -> str:
        return self.last.feedback if self.last else ""

    @property
    def is_repair(self) -> bool:
        return self.last is not None and self.last.action.status == "failed" and not self.last.redo


class Draft(NamedTuple):
    """A call whose values are as whole as they will get."""

    values: Values
    left_out: tuple[str, ...] = ()
    doubtful: tuple[str, ...] = ()
    disputed: tuple[str, ...] = ()
    cautions: tuple[str, ...] = ()
    findings: tuple[ActionFinding, ...] = ()
    notes: tuple[Event, ...] = ()
    """What came of lessons, for each one's own member."""

    @property
    def arguments(self) -> Arguments:
        return self.values.arguments
