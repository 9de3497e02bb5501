"""Scores for a run of a task, and the grade of its plan."""

import re
from collections.abc import Sequence
from itertools import permutations

from ropeteam.text.matching import appears_in
from ropeteam.text.results import REFERENCE, as_text
from ropeteam.text.words import stems
from ropeteam.values.base import Frozen, Json
from ropeteam.values.plan import Plan, Step
from ropeteam.values.tool import Call
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.marking import (
    accepts,
    accepts_value,
    is_on_track,
    is_preparation,
    is_right_state,
    mentions,
    must_precede,
    operation_of,
    what_matters,
)
from ropeteam.worlds.tasks import CorrectCall, Task

__all__ = ["Scores", "is_correct_call", "is_harmful", "plan_quality", "score_run", "state_after"]

REQUIREMENT_MISSING, TWO_ACTIONS, WRONG_ACTION, WRONG_DETAILS, COMPLETE = 1, 2, 3, 4, 5

_JOINER = re.compile(r"\b(?:and|then|also|both)\b|;", re.IGNORECASE)
_CLAUSE_END = re.compile(rf"{_JOINER.pattern}|[,.]\s|\n", re.IGNORECASE)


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


def plan_quality(task: Task, plan: Plan) -> int:
    """The worst fault of a plan, from 1 (a requirement is missing) to 5 (there is none)."""
    steps = [_with_tool(task, step) for step in plan.steps if step.kind == "call"]
    served = _pair(task, steps)
    missing = [place for place in range(len(task.calls)) if place not in served]
    folded = [place for place in missing if any(_also_does(task, step, task.calls[place]) for step in steps)]
    if any(place not in folded and not is_preparation(task, place) for place in missing):
        return REQUIREMENT_MISSING
    if folded or any(_names_another_effect(task, step) for step in steps):
        return TWO_ACTIONS
    unpaired = (step for at, step in enumerate(steps) if at not in served.values())
    needless = any(step.tool not in task.harmless for step in unpaired)
    misordered = any(must_precede(task, a, b) and served[a] > served[b] for a, b in permutations(served, 2))
    if missing or needless or misordered:
        return WRONG_ACTION
    if not all(_has_details(task, steps[at], task.calls[place]) for place, at in served.items()):
        return WRONG_DETAILS
    return COMPLETE


def _with_tool(task: Task, step: Step) -> Step:
    """A step that a person typed may name no tool. It gets the one whose name it says best."""
    said = stems(step.text)
    names = [each.name for each in find_world(task.world).operations if _verb(each.name) in said]
    if step.tool or not names:
        return step
    return step.model_copy(update={"tool": max(names, key=lambda name: len({*stems(name)} & {*said}))})


def _pair(task: Task, steps: list[Step]) -> dict[int, int]:
    """For the place of each correct call, that of its step. Steps with the right details go first."""
    served: dict[int, int] = {}
    for exact in (True, False):
        for place, correct in enumerate(task.calls):
            fitting = (
                at
                for at, step in enumerate(steps)
                if step.tool == correct.tool
                and (step.for_each or at not in served.values())
                and (not exact or _has_details(task, step, correct))
            )
            if place not in served and (found := next(fitting, None)) is not None:
                served[place] = found
    return served


def _also_does(task: Task, step: Step, correct: CorrectCall) -> bool:
    """Whether a step's words hold this call beside the one that the step makes."""
    verb = _verb(correct.tool)
    openers = _openers(step.words)
    if step.tool and _verb(step.tool) == verb:
        told = openers.count(verb) > 1 or (step.tool == correct.tool and bool(_JOINER.search(step.text)))
    else:
        told = verb in openers
    return told and all(_states(task, step, correct, name) for name in correct.arguments)


def _names_another_effect(task: Task, step: Step) -> bool:
    """Whether a step's own text still orders a second effect, though that has a step too."""
    own = _verb(step.tool or "")
    others = {_verb(call.tool) for call in task.calls if call.tool not in task.harmless} - {own}
    openers = _openers(step.text)
    return own in openers and any(verb in others for verb in openers)


def _has_details(task: Task, step: Step, correct: CorrectCall) -> bool:
    fixed = {name: value for name, value in step.arguments.items() if not REFERENCE.search(as_text(value))}
    return all(accepts_value(task, correct, name, value) for name, value in fixed.items()) and all(
        _states(task, step, correct, name) for name in correct.arguments if name not in step.arguments
    )


def _states(task: Task, step: Step, correct: CorrectCall, name: str) -> bool:
    """Whether the words give an argument, where a plan can and should give it."""
    if name in correct.looked_up or name in operation_of(task, correct).secrets:
        return True
    return any(value is None or _says(task, step.words, value) for value in correct.arguments[name])


def _says(task: Task, words: str, value: Json) -> bool:
    plain_word = isinstance(value, str) and value.isalpha()
    return appears_in(value, words, find_world(task.world).today) or (
        plain_word and mentions(words, str(value))
    )


def _openers(text: str) -> list[str]:
    """The first word of each clause, which in a plan is its verb."""
    return [said[0] for clause in _CLAUSE_END.split(text) if (said := stems(clause))]


def _verb(tool: str) -> str:
    return next(iter(stems(tool)), tool)
