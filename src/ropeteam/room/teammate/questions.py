"""Questions to people, bundled so that one reply answers all that can be asked now."""

from collections.abc import Sequence
from itertools import takewhile

from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.state import State
from ropeteam.text.results import as_text, resolve, steps_used_by
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec


def ask_question_steps(state: State, first: Step) -> list[e.Event]:
    """Ask a question step together with the independent ones right after it."""
    step_ids = [step.id for step in state.plan.steps]

    def can_join(step: Step) -> bool:
        is_open = step.kind == "question" and state.progress_of(step.id).outcome is None
        return is_open and not (step.when or steps_used_by(step, step_ids) or state.plan.is_shared)

    steps = [first, *takewhile(can_join, state.plan.steps[step_ids.index(first.id) + 1 :])]
    # A step that is referred to stands for its own answer, so it can't share one with the others.
    used = {step_id for step in state.plan.steps for step_id in steps_used_by(step, step_ids)}
    groups = [[step] for step in steps if step.id in used] + [[step for step in steps if step.id not in used]]
    events: list[e.Event] = []
    for group in filter(None, groups):
        reasons = tuple(as_text(resolve(step.words, state.results)) for step in group)
        wait_id, asked = after(state, events).next_wait_id, tuple(step.id for step in group)
        events.append(e.Asked(wait=e.Wait(id=wait_id, kind="question", reasons=reasons, steps=asked)))
    return events


def ask_for_task(state: State, step: Step) -> list[e.Event]:
    task = as_text(resolve(step.words, state.results))
    reasons = (f"{', '.join(step.by)}: {task}" if step.by else task,)
    wait = e.Wait(
        id=state.next_wait_id,
        kind="question",
        reasons=reasons,
        steps=(step.id,),
        is_task=True,
        members=step.by,
    )
    return [e.Asked(wait=wait)]


def ask_for_values(state: State, step: Step, tool: ToolSpec, names: Sequence[str]) -> e.Asked:
    reasons = []
    for name in names:
        meaning = str(tool.properties.get(name, {}).get("description", "")).strip(". ")
        about = f" ({meaning})" if meaning else ""
        reasons.append(f"What is the value of '{name}'{about} for \"{step.text}\"?")
    wait = e.Wait(
        id=state.next_wait_id,
        kind="question",
        reasons=tuple(reasons),
        steps=(step.id,),
        parameters=tuple(names),
    )
    return e.Asked(wait=wait)
