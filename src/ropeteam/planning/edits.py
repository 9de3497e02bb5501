"""Applying edits to a plan, and keeping what each step waits for true while it changes."""

from collections.abc import Iterable, Iterator

from ropeteam.text.documents import validated
from ropeteam.values.errors import BadInput
from ropeteam.values.origin import Origin
from ropeteam.values.plan import AddStep, ChangeStep, DeleteStep, Edit, MoveStep, Plan, SplitStep, Step


def apply_edits(plan: Plan, edits: Iterable[Edit]) -> Plan:
    """The plan after all the edits. If one can't be made, none is."""
    steps = list(plan.steps)

    def place(step_id: str | None) -> int:
        ids = [step.id for step in steps]
        if step_id is not None and step_id not in ids:
            raise BadInput(f"The plan has no step '{step_id}'. Look at the plan again.")
        return len(ids) if step_id is None else ids.index(step_id)

    for edit in edits:
        match edit:
            case AddStep():
                steps.insert(place(edit.before), edit.new)
            case DeleteStep():
                del steps[place(edit.step)]
            case ChangeStep():
                steps[place(edit.step)] = edit.new
            case SplitStep():
                index = place(edit.step)
                steps[index : index + 1] = edit.into
            case MoveStep() if edit.before != edit.step:
                moved = steps.pop(place(edit.step))
                steps.insert(place(edit.before), moved)
    return validated(Plan, {"request": plan.request, "steps": steps}, "The edited plan")


def credit_person(changed: Plan, before: Plan) -> Plan:
    """Mark what a person changed as theirs, while what they left alone keeps its author."""
    steps = [_credited(step, old) if (old := before.step(step.id)) else step for step in changed.steps]
    return changed.model_copy(update={"steps": tuple(steps)})


def _credited(step: Step, old: Step) -> Step:
    author = old.author if step.words == old.words else "person"
    origins = {}
    for name, value in step.arguments.items():
        if name not in old.arguments or old.arguments[name] != value:
            origin = Origin(source="person") if author == "teammate" else None
        elif old.author != author:
            origin = old.origins.get(name, Origin(source="nowhere"))
        else:
            origin = old.origins.get(name)
        if origin:
            origins[name] = origin
    return step.model_copy(update={"author": author, "origins": origins})


def check_order(plan: Plan) -> Plan:
    """Steps wait only for earlier ones, so none can wait in a circle."""
    earlier: set[str] = set()
    for step in plan.steps:
        if unmet := [each for each in step.after or () if each not in earlier]:
            awaited = unmet[0]
            why = "which must then come before it" if plan.step(awaited) else "but the plan has no such step"
            raise BadInput(f"Step '{step.id}' waits for '{awaited}', {why}.")
        earlier.add(step.id)
    return plan


def relinked(plan: Plan, before: Plan) -> Plan:
    """Whatever waited for a step that is gone now waits for what that one waited for, and for new steps."""
    gone = {step.id: step for step in before.steps if not plan.step(step.id)}
    new: list[str] = []
    steps = []
    for step in plan.steps:
        if step.after and gone.keys() & step.after:
            awaited = dict.fromkeys([*_through(step.after, gone, before), *new])
            step = step.model_copy(update={"after": tuple(awaited)})
        if not before.step(step.id):
            new.append(step.id)
        steps.append(step)
    return plan.model_copy(update={"steps": tuple(steps)})


def with_shares_kept(rewritten: Plan, before: Plan) -> Plan:
    """A model that rewrites a plan has no say in who does a step, or in what it waits for."""
    steps: list[Step] = []
    for step in rewritten.steps:
        if (old := before.step(step.id)) and old.kind == "task" and not step.tool:
            step = old if old.text == step.text else old.model_copy(update={"text": step.text})
        elif old and old.after is not None:
            step = step.model_copy(update={"after": old.after})
        steps.append(step)
    try:
        return check_order(relinked(rewritten.model_copy(update={"steps": tuple(steps)}), before))
    except BadInput:
        return before


def _through(awaited: Iterable[str], gone: dict[str, Step], before: Plan) -> Iterator[str]:
    wanted = set(awaited)
    for place, step in reversed(list(enumerate(before.steps))):
        if step.id in wanted and step.id in gone:
            wanted |= {each.id for each in before.steps[:place]} if step.after is None else set(step.after)
    return (each for each in sorted(wanted) if each not in gone)
