"""The edits that several checks offer."""

import re
from collections.abc import Iterable
from typing import Any

from ropeteam.planning.checks.survey import Survey
from ropeteam.values.base import Json
from ropeteam.values.edit import AddStep, ChangeStep, DeleteStep, Edit, MoveStep
from ropeteam.values.finding import Fix
from ropeteam.values.plan import MAX_TEXT_CHARS, Step, fresh_id
from ropeteam.values.references import REFERENCE, root_of
from ropeteam.values.tool import ToolSpec
from ropeteam.values.words import spaced


def change(label: str, step: Step, **fields: Any) -> Fix:
    new = step.model_copy(update=fields)
    origins = {name: origin for name, origin in new.origins.items() if name in new.arguments}
    return Fix(
        label=label, edits=(ChangeStep(step=step.id, new=new.model_copy(update={"origins": origins})),)
    )


def addition(tool: ToolSpec, step: Step, survey: Survey) -> Fix:
    text = spaced(tool.bare_name).capitalize() or tool.name
    new = Step(id=fresh_id(tool.bare_name, survey.place), text=text, tool=tool.name, author="teammate")
    return Fix(label=f"Call {tool.name} first", edits=(AddStep(new=new, before=step.id),))


def handover(step_id: str, task: str) -> Step:
    """A question that gives a person what no tool can do."""
    text = f"No tool can do this, so can you? {task}"[:MAX_TEXT_CHARS]
    return Step(id=step_id, text=text, kind="question", author="teammate")


def dependants(step: Step, survey: Survey) -> list[Step]:
    """The open steps that use this one's result, at first or second hand."""
    found = [step]
    for other in survey.open:
        if other.id != step.id and any(each.id in survey.uses[other.id] for each in found):
            found.append(other)
    return found[1:]


def removal(step: Step, survey: Survey) -> Fix:
    gone = [step, *dependants(step, survey)]
    label = "Remove the step" if len(gone) == 1 else "Remove the step and those that use its result"
    edits: list[Edit] = [DeleteStep(step=each.id) for each in gone]
    if len(gone) == len(survey.steps):
        label = "Ask what to do instead"
        question = Step(id=step.id, text="What should be done instead?", kind="question", author="teammate")
        edits[0] = ChangeStep(step=step.id, new=question)
    return Fix(label=label, edits=tuple(edits))


def move_ahead(late: Step, step: Step, survey: Survey) -> Fix | None:
    """Put `late`, with the later steps that it needs, before `step`. None where it needs `step` itself."""
    moving = [late]
    for each in moving:
        needed = (survey.steps[survey.place[used]] for used in survey.uses[each.id])
        moving += [s for s in needed if survey.place[s.id] >= survey.place[step.id] and s not in moving]
    if step in moving:
        return None
    moves = [MoveStep(step=each.id, before=step.id) for each in survey.open if each in moving]
    return Fix(label=f"Move {survey.quote(late.text)} before it", edits=tuple(moves))


def bare_reference(step_id: str) -> re.Pattern[str]:
    """A step's id as a loop or a condition writes it, where braces are optional."""
    return re.compile(rf"(?<![\w.]){re.escape(step_id)}(?![\w-])")


def repointed(step: Step, old: str, new: str, names: Iterable[str]) -> Step:
    """The step with its references to `old` turned to `new`."""
    roots = {*names, old}

    def path(text: str) -> str:
        return new + text[len(old) :] if root_of(text, roots) == old else text

    def inside(value: Json) -> Json:
        if isinstance(value, dict):
            return {key: inside(part) for key, part in value.items()}
        if isinstance(value, list):
            return [inside(part) for part in value]
        if isinstance(value, str):
            return REFERENCE.sub(lambda found: found[0].replace(found[1], path(found[1]), 1), value)
        return value

    def bare(text: str | None) -> str | None:
        return text and bare_reference(old).sub(lambda _: new, text)

    update = {
        "arguments": inside(dict(step.arguments)),
        "for_each": bare(step.for_each),
        "when": bare(step.when),
    }
    return step.model_copy(update=update)
