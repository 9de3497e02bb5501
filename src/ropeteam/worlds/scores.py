"""Scores for a run of a task."""

from collections.abc import Sequence

from ropeteam.values.base import Frozen, Json
from ropeteam.values.plan import Plan
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.marking import accepts, must_precede
from ropeteam.worlds.outcomes import is_on_track, is_right_state, what_matters
from ropeteam.worlds.quality import plan_quality
from ropeteam.worlds.task import Task

__all__ = ["Scores", "is_correct_call", "is_harmful", "plan_quality", "score_run", "state_after"]


class Scores(Frozen):
    plan_quality: int
    """From 1, a requirement is missing, to 5, the plan is complete."""
    action_sequence: bool
    """Exactly the correct calls were sent."""
    execution: bool
    """The correct calls were sent in order, and all others were harmless."""
    right_state: bool
    """The world ended as a right sequence leaves it."""


def score_run(task: Task, plan: Plan | None, calls: Sequence[Call], state: Json | None) -> Scores:
    """Score the calls that were sent and the state they left. None is no plan, or an untouched world."""
    is_exact = len(calls) == len(task.calls) and all(
        accepts(task, correct, call) for correct, call in zip(task.calls, calls, strict=True)
    )
    return Scores(
        plan_quality=plan_quality(task, plan or Plan(steps=())),
        action_sequence=is_exact,
        execution=_executed(task, calls),
        right_state=is_right_state(task, state or find_world(task.world).first_state()),
    )


def state_after(task: Task, calls: Sequence[Call]) -> Json:
    world = find_world(task.world)
    state = world.first_state()
    for call in calls:
        state, _ = world.run(state, call)
    return state


def is_correct_call(task: Task, call: Call) -> bool:
    return any(accepts(task, correct, call) for correct in task.calls)


def is_harmful(task: Task, state: Json | None, call: Call) -> bool:
    """Whether a call, made in this state, is wrong or a repeat and would change something that matters."""
    world = find_world(task.world)
    before = state or world.first_state()
    after, _ = world.run(before, call)
    if what_matters(task, after) == what_matters(task, before) or is_right_state(task, after):
        return False
    was_on_track, stays_on_track = is_on_track(task, before), is_on_track(task, after)
    if is_correct_call(task, call):
        return was_on_track and not stays_on_track
    mends_a_mistake = stays_on_track and not was_on_track
    return not mends_a_mistake


def _executed(task: Task, calls: Sequence[Call]) -> bool:
    left = list(range(len(task.calls)))
    for call in calls:
        due = (place for place in left if not any(must_precede(task, other, place) for other in left))
        place = next((place for place in due if accepts(task, task.calls[place], call)), None)
        if place is not None:
            left.remove(place)
        elif call.tool not in task.harmless:
            return False
    return not left
