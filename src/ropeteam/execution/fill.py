"""Filling a step's arguments, and telling what was given from what was made up."""

from ropeteam.execution.blank import Blank
from ropeteam.execution.facts import is_made_up_fact
from ropeteam.execution.fill_at_once import fill_at_once
from ropeteam.execution.origins import trace
from ropeteam.execution.small_model.fill_by_value import fill_by_value
from ropeteam.values.base import Arguments, Frozen, Json
from ropeteam.values.matching import appears_in
from ropeteam.values.model import Model
from ropeteam.values.origin import Evidence, Origin
from ropeteam.values.plan import Step
from ropeteam.values.references import as_text
from ropeteam.values.tool import ToolSpec


class Filled(Frozen):
    arguments: Arguments
    """Those that were not fixed, without the missing ones."""
    origins: dict[str, Origin]
    missing: tuple[str, ...] = ()
    """Required facts that nothing provides. Ask a person for them."""
    left_out: tuple[str, ...] = ()
    """Optional facts that the model made up."""
    problems: tuple[str, ...] = ()
    """What still fails the tool's schema."""


async def fill_arguments(
    step: Step,
    tool: ToolSpec,
    evidence: Evidence,
    model: Model,
    *,
    fixed: Arguments,
    item: Json = None,
) -> Filled:
    """The arguments that `fixed` leaves open. `item` is the current item of the step's loop."""
    blank = Blank(step, tool, evidence, fixed, item)
    written: Arguments = {}
    confidence: dict[str, float] = {}
    if blank.open and model.small:
        written, confidence = await fill_by_value(blank, model)
    elif blank.open:
        written = await fill_at_once(blank, model)
    arguments: Arguments = {}
    origins: dict[str, Origin] = {}
    for name, value in written.items():
        origin = trace(value, step, evidence).model_copy(update={"confidence": confidence.get(name)})
        if value is None and blank.problems({name: None}):
            continue
        unsourced = origin.source == "nowhere" and name in blank.parameters and not _in_item(value, blank)
        if unsourced and is_made_up_fact(blank.parameters[name], value, origin.confidence, blank):
            continue
        arguments[name], origins[name] = value, origin
    missing = tuple(name for name in tool.required if name not in fixed and name not in arguments)
    left_out = tuple(name for name, value in written.items() if value and name not in (*arguments, *missing))
    problems = tuple(blank.problems(arguments))
    return Filled(arguments=arguments, origins=origins, missing=missing, left_out=left_out, problems=problems)


def _in_item(value: Json, blank: Blank) -> bool:
    return blank.item is not None and appears_in(value, as_text(blank.item), blank.evidence.today)
