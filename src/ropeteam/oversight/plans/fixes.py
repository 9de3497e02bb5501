"""The edits that several checks offer."""

import re
from collections.abc import Iterable
from typing import Any

from ropeteam.oversight.plans.index import IndexedPlan
from ropeteam.text.results import REFERENCE, root_of
from ropeteam.text.words import spaced, stems
from ropeteam.values.base import Json
from ropeteam.values.finding import Fix
from ropeteam.values.plan import (
    MAX_TEXT_CHARS,
    AddStep,
    ChangeStep,
    DeleteStep,
    Detail,
    MoveStep,
    SplitStep,
    Step,
    fresh_id,
)
from ropeteam.values.tool import ToolSpec


def change(label: str, step: Step, **fields: Any) -> Fix:
    new = step.model_copy(update=fields)
    origins = {name: origin for name, origin in new.origins.items() if name in new.arguments}
    new = new.model_copy(update={"origins": origins})
    return Fix(label=label, edits=(ChangeStep(step=step.id, new=new),))


def addition(tool: ToolSpec, step: Step, plan: IndexedPlan) -> Fix:
    text = spaced(tool.bare_name).capitalize() or tool.name
    new = Step(id=fresh_id(tool.bare_name, plan.place), text=text, tool=tool.name, author="teammate")
    return Fix(label=f"Call {tool.name} first", edits=(AddStep(new=new, before=step.id),))


def step_for(words: str, plan: IndexedPlan) -> Fix:
    """The teammate chooses its tool."""
    new = Step(id=fresh_id(words[:24].lower(), plan.place), text=words[:MAX_TEXT_CHARS], author="teammate")
    before = next((step.id for step in plan.open[-1:] if step.kind == "answer"), None)
    return Fix(label=f"Add a step: {plan.quote(words)}", edits=(AddStep(new=new, before=before),))


def with_tool(step: Step, tool: ToolSpec) -> Fix:
    kept = {name: value for name, value in step.arguments.items() if name in tool.properties}
    return change(f"Use {tool.name}", step, tool=tool.name, arguments=kept)


def split(step: Step, plan: IndexedPlan) -> Fix | None:
    """Where its details are already grouped by action, and no later step uses its result."""
    groups = [each for each in step.details if isinstance(each, Detail)]
    if len(groups) < 2 or len(groups) < len(step.details) or step.arguments or dependants(step, plan):
        return None
    parts: list[Step] = []
    for group in groups:
        # The tool whose name the group's heading spells out most of. Where none does, the teammate chooses.
        named = {tool.name: len(set(stems(tool.bare_name)) & set(stems(group.text))) for tool in plan.tools}
        best = [name for name, count in named.items() if count and count == max(named.values())]
        step_id = fresh_id(step.id, [*plan.place, *(each.id for each in parts)]) if parts else step.id
        tool = best[0] if len(best) == 1 else None
        own = {"id": step_id, "text": group.text, "details": group.details, "tool": tool}
        parts.append(step.model_copy(update=own))
    label = "Split it in two" if len(parts) == 2 else f"Split it in {len(parts)}"
    return Fix(label=label, edits=(SplitStep(step=step.id, into=tuple(parts)),))


def without_repeat(step: Step, first: Step, plan: IndexedPlan) -> Fix:
    users = [other for other in plan.open if step.id in plan.uses[other.id] and other is not step]
    edits = [ChangeStep(step=user.id, new=repointed(user, step.id, first.id, plan.place)) for user in users]
    return Fix(label="Remove the repeat", edits=(*edits, DeleteStep(step=step.id)))


def handover(step: Step) -> Fix:
    """A question that gives a person what no tool can do."""
    text = f"No tool can do this, so can you? {step.text}"[:MAX_TEXT_CHARS]
    question = Step(id=step.id, text=text, kind="question", author="teammate")
    return Fix(label="Hand it to a person", edits=(ChangeStep(step=step.id, new=question),))


def dependants(step: Step, plan: IndexedPlan) -> list[Step]:
    """The open steps that use this one's result, at first or second hand."""
    found = [step]
    for other in plan.open:
        if other.id != step.id and any(each.id in plan.uses[other.id] for each in found):
            found.append(other)
    return found[1:]


def removal(step: Step, plan: IndexedPlan) -> Fix | None:
    """None where nothing would be left."""
    gone = [step, *dependants(step, plan)]
    label = "Remove the step" if len(gone) == 1 else "Remove the step and those that use its result"
    edits = [DeleteStep(step=each.id) for each in gone]
    return Fix(label=label, edits=tuple(edits)) if len(gone) < len(plan.steps) else None


def move_ahead(late: Step, step: Step, plan: IndexedPlan) -> Fix | None:
    """Put `late`, with the later steps that it needs, before `step`. None where it needs `step` itself."""
    moving = [late]
    for each in moving:
        needed = (plan.steps[plan.place[used]] for used in plan.uses[each.id])
        moving += [s for s in needed if plan.place[s.id] >= plan.place[step.id] and s not in moving]
    if step in moving:
        return None
    moves = [MoveStep(step=each.id, before=step.id) for each in plan.open if each in moving]
    return Fix(label=f"Move {plan.quote(late.text)} before it", edits=tuple(moves))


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

    arguments, for_each, when = inside(step.arguments), bare(step.for_each), bare(step.when)
    return step.model_copy(update={"arguments": arguments, "for_each": for_each, "when": when})
