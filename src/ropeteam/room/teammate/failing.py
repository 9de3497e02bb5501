"""What follows when a step can't go on."""

from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.text.results import BrokenReference, as_text
from ropeteam.values.action import Action
from ropeteam.values.plan import Step

MAX_REVISIONS = 2


def after_failure(state: State, step: Step, action: Action) -> list[e.Event]:
    """When no repair of the call is left: a revised plan if the model has a say in this one, else the end."""
    error = as_text(action.result)
    may_revise = action.author == "teammate" and state.uses_model and state.repairs < MAX_REVISIONS
    if may_revise and not state.is_lookup(step.id):
        return [e.RevisionAsked(text=error, failed=step.id)]
    return give_up(state, step, error)


def give_up(state: State, step: Step, why: str) -> list[e.Event]:
    """The request goes on without a look-up, since a person can be asked for what it was to find."""
    if state.is_lookup(step.id):
        return [e.StepEnded(step=step.id, outcome="skipped", note=why)]
    return fail_step(step, why)


def fail_step(step: Step, why: str) -> list[e.Event]:
    return [e.StepEnded(step=step.id, outcome="failed", note=why), e.RoomEnded(status="failed")]


def broken_reference(step: Step, error: BrokenReference) -> list[e.Event]:
    return fail_step(step, f"It can't use an earlier result: {error}.")
