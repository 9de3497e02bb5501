"""Applying edits to a plan."""

from collections.abc import Iterable

from ropeteam.values.documents import validated
from ropeteam.values.edit import AddStep, ChangeStep, DeleteStep, Edit, MoveStep, SplitStep
from ropeteam.values.errors import BadInput
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Plan, Step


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
