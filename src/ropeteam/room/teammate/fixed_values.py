"""The values that a step fixes, with references to earlier results resolved."""

from collections import ChainMap
from typing import NamedTuple

from ropeteam.execution.conditions import items_of
from ropeteam.oversight.origins import from_result, trace
from ropeteam.room.state import State
from ropeteam.text.parameters import in_parameter_type
from ropeteam.text.results import ITEM, BrokenReference, resolve, root_of, roots_in
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Evidence, Origin, StepResult
from ropeteam.values.plan import Step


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
