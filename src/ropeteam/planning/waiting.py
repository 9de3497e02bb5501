"""Keeping what each step waits for true while its plan changes."""

from collections.abc import Iterable, Iterator

from ropeteam.values.errors import BadInput
from ropeteam.values.plan import Plan, Step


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
