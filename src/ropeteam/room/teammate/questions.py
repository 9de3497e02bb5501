"""Questions to people, bundled so that one reply answers all that can be asked now."""

from collections.abc import Sequence
from itertools import takewhile

from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.values.plan import Step
from ropeteam.values.references import as_text, resolve, steps_used_by

Missing = Sequence[tuple[str, str]]
"""Pairs of a step's id and a parameter."""


def ask_question_steps(state: State, first: Step) -> e.Asked:
    """Ask a question step together with the independent ones right after it."""
    step_ids = [step.id for step in state.plan.steps]
    following = state.plan.steps[step_ids.index(first.id) + 1 :]

    def stands_alone(step: Step) -> bool:
        # A step that is referred to stands for its own answer, so it can't share one.
        is_used = any(step.id in steps_used_by(other, step_ids) for other in state.plan.steps)
        return step.kind == "question" and not is_used and state.progress_of(step.id).outcome is None

    more = takewhile(
        lambda step: stands_alone(step) and not step.when and not steps_used_by(step, step_ids), following
    )
    steps = [first, *more] if stands_alone(first) else [first]
    reasons = tuple(as_text(resolve(step.words, state.results)) for step in steps)
    wait = e.Wait(
        id=state.next_wait_id, kind="question", reasons=reasons, steps=tuple(step.id for step in steps)
    )
    return e.Asked(wait=wait)


def values_ahead(state: State) -> Missing:
    """Required values that nothing will provide, in steps that are still to run."""
    from ropeteam.planning.checks.missing_value import missing_values

    missing = missing_values(
        state.plan, list(state.tools.values()), today=state.opened.today, said=state.said
    )
    return [(step, name) for step, name in missing if state.progress_of(step).outcome is None]


def ask_for_values(state: State, missing: Missing, blocked: tuple[str, ...]) -> e.Asked:
    reasons = []
    for step_id, name in dict.fromkeys(missing):
        step = state.plan.step(step_id)
        tool = state.tools.get(step.tool or "") if step else None
        meaning = str(tool.properties.get(name, {}).get("description", "")).strip(". ") if tool else ""
        purpose = f' for "{step.text}"' if step else ""
        reasons.append(f"What is {name}{f' ({meaning})' if meaning else ''}{purpose}?")
    names = tuple(name for _, name in dict.fromkeys(missing))
    wait = e.Wait(
        id=state.next_wait_id, kind="question", reasons=tuple(reasons), steps=blocked, parameters=names
    )
    return e.Asked(wait=wait)
