"""A call on its way to being proposed, and the values that its step fixes."""

from collections import ChainMap
from typing import NamedTuple

from ropeteam.execution.conditions import items_of
from ropeteam.oversight.origins import from_result, trace
from ropeteam.room.events import Event
from ropeteam.room.state import State, Tracked
from ropeteam.text.parameters import in_parameter_type
from ropeteam.text.results import ITEM, BrokenReference, resolve, root_of, roots_in
from ropeteam.values.base import Arguments, Json
from ropeteam.values.finding import ActionFinding
from ropeteam.values.origin import Evidence, Origin, StepResult
from ropeteam.values.plan import Step
from ropeteam.values.tool import Call, ToolSpec


class Values(NamedTuple):
    arguments: Arguments
    origins: dict[str, Origin]


def fixed_values(state: State, step: Step, item: int | None) -> Values:
    """Raises BrokenReference."""
    step, tool = state.as_prepared(step), state.tools[step.tool or ""]
    own = {} if item is None or not step.for_each else {ITEM: item_of(state, step, item)}
    results = ChainMap(own, state.results)  # type: ignore[arg-type]  # Nothing is written to it.
    looped_over = step.for_each and root_of(step.for_each.strip("{} "), state.results)
    values = Values({}, {})
    former = {each.id for each in state.former_steps} | state.earlier_step_ids
    for name, written in step.fixed.items():
        roots = [looped_over or root if root == ITEM else root for root in roots_in(written, results)]
        if gone := roots_in(written, former - results.keys()):
            raise BrokenReference(f"step '{gone[0]}' is no longer in the plan, or has no result")
        values.arguments[name] = (
            in_parameter_type(tool, name, resolve(written, results)) if roots else written
        )
        values.origins[name] = _origin(state, step, name, values.arguments[name], roots)
    return values


def item_of(state: State, step: Step, item: int | None) -> Json:
    return None if item is None or not step.for_each else items_of(step.for_each, state.results)[item]


def results_in(state: State) -> dict[str, Json]:
    """By step, for all the room's requests."""
    return {step: result for each in (*state.earlier, state) for step, result in each.results.items()}


def _origin(state: State, step: Step, name: str, value: Json, roots: list[str]) -> Origin:
    used = (each for each in state.plan.steps if each.id in roots) if roots else ()
    if called := [each.id for each in used if each.kind not in ("question", "task")]:
        # Only the results that it names: the plan chose them, so no other text had a say.
        results = (StepResult(step=e, tool="", arguments={}, value=state.results[e]) for e in called)
        evidence = Evidence(request="", today=state.today, results=tuple(results))
        return from_result(value, called[-1], evidence)
    noted = step.origins.get(name)
    if noted is None and (roots or step.author == "person"):
        return Origin(source="person")
    # A saved plan may run under another request, so "from the request" is checked again.
    return noted if noted and noted.source != "request" else trace(step.arguments[name], step, state.evidence)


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
