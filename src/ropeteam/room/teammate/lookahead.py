"""Looking past a waiting action, so that independent ones can be put to a person together."""

from typing import NamedTuple

from ropeteam.execution.conditions import is_about_item, items_of, lone_sentence
from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.room.teammate.proposing import propose
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import BrokenReference, steps_used_by
from ropeteam.values.action import Action
from ropeteam.values.plan import Step


class Proposal(NamedTuple):
    event: e.ActionProposed
    notes: list[e.Event]


async def next_independent_call(state: State, previous: Action, bench: Workbench) -> Proposal | None:
    """The call right after a waiting one, if it needs nothing that the waiting ones will return."""
    if state.outline.is_shared:
        return None  # Its ready steps are all proposed anyway.
    places = state.outline.places
    try:
        slots = (
            (step, item)
            for step in state.plan.steps[places[previous.step] :]
            for item in (range(len(items_of(step.for_each, state.results))) if step.for_each else [None])
            if step.id != previous.step or (item or 0) > (previous.item or 0)
        )
        step, item = next(slots, (None, None))
        tool = state.tools.get(step.tool or "") if step else None
        if step is None or tool is None or state.tries(step.id, item):
            return None
        progress = state.progress_of(step.id)
        is_ready = all(each in state.results for each in steps_used_by(state.as_prepared(step), places))
        if not is_ready or progress.outcome or (progress.actions and not step.for_each):
            return None
        is_unjudged = step.when and (not progress.condition_met or is_about_item(step.when))
        if is_unjudged or (step.for_each and lone_sentence(step.for_each, state.results)):
            return None
        if previous.tool in tool.requires:
            return None
    except BrokenReference:
        return None
    if state.needs_model(step):
        return await _filled_early(state, step, item, bench)
    return _proposal(await propose(state, step, item, None, bench))


async def _filled_early(state: State, step: Step, item: int | None, bench: Workbench) -> Proposal | None:
    """A call that the model fills now, where no result that is still to come could change its values."""
    ahead = [each.action for each in state.with_status("proposed")]
    informative = [each for each in ahead if state.tools[each.tool].returns != {"type": "null"}]
    if any(each.tool != step.tool for each in informative):
        return None
    proposal = _proposal(await propose(state, step, item, None, bench))
    if proposal is None or any(proposal.event.action.call == each.call for each in ahead):
        return None
    # After a call of the same tool, a made-up value may stand in for what that call will return.
    is_guess = any(origin.source == "nowhere" for origin in proposal.event.action.origins.values())
    return None if informative and is_guess else proposal


def _proposal(events: list[e.Event]) -> Proposal | None:
    first, *notes = events
    return Proposal(first, notes) if isinstance(first, e.ActionProposed) else None
