"""Grading a plan against a task's correct calls."""

import re
from itertools import permutations

from ropeteam.values.base import Json
from ropeteam.values.matching import appears_in
from ropeteam.values.plan import Plan, Step
from ropeteam.values.references import REFERENCE, as_text
from ropeteam.values.words import stems
from ropeteam.worlds.catalogue import find_world
from ropeteam.worlds.marking import accepts_value, is_preparation, mentions, must_precede, operation_of
from ropeteam.worlds.task import CorrectCall, Task

REQUIREMENT_MISSING, TWO_ACTIONS, WRONG_ACTION, WRONG_DETAILS, COMPLETE = 1, 2, 3, 4, 5

_JOINER = re.compile(r"\b(?:and|then|also|both)\b|;", re.IGNORECASE)
_CLAUSE_END = re.compile(rf"{_JOINER.pattern}|[,.]\s|\n", re.IGNORECASE)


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
