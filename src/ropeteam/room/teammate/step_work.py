"""The teammate's work on steps that call no tool: conditions in words, answers, questions and tasks."""

from itertools import takewhile
from typing import TYPE_CHECKING

from ropeteam.asking.question import Unanswered
from ropeteam.execution.conditions import is_about_item, is_formula
from ropeteam.room import events as e
from ropeteam.room.actions import new_wait
from ropeteam.room.fold import after
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.briefing import briefing_of
from ropeteam.room.teammate.call_values import item_of
from ropeteam.room.teammate.ending import briefing_for_people, skip_step
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import ITEM, as_text, excerpt, resolve, steps_used_by
from ropeteam.values.errors import Unscripted
from ropeteam.values.plan import Step

if TYPE_CHECKING:  # The questions load when the model is first needed.
    from ropeteam.execution.answers import Condition

_LONGEST_ITEM = 2_000


def condition_events(step: Step, is_met: bool, condition: str | None = None) -> list[e.Event]:
    if is_met:
        return [e.ConditionMet(step=step.id)]
    return skip_step(step, f"Its condition didn't hold: {condition or step.when}")


def ask_about_condition(state: State, step: Step, condition: str) -> list[e.Event]:
    """Put it to a person, or follow what they have answered."""
    if (reply := _last_reply(state, step)) in ("yes", "no"):
        return condition_events(step, reply == "yes", condition)
    question = f'"{step.text}" depends on this: is it so that {condition.rstrip(".?")}? Yes or no.'
    return [new_wait(state, "question", [question], steps=(step.id,), is_condition=True)]


def _last_reply(state: State, step: Step) -> str | None:
    return next(
        (text for wait, text in reversed(state.progress_of(step.id).answers) if wait.is_condition), None
    )


async def weigh_condition(state: State, step: Step, condition: str, bench: Workbench) -> list[e.Event]:
    reply = _last_reply(state, step)
    told = f' (asked if it is so, the person answered "{reply}")' if reply else ""
    judged = None if reply in ("yes", "no") else await _judged(state, step, condition + told, bench)
    if judged is None or judged.holds is None:
        return ask_about_condition(state, step, condition)
    worked = "".join(f" ({each})" for each in judged.grounds)
    noted = [e.Noted(text=f"The condition of '{step.id}' holds{worked}.")] if worked and judged.holds else []
    return [*condition_events(step, judged.holds, condition + worked), *noted]


def item_condition(state: State, step: Step) -> str | None:
    """A loop's condition on each item, where it is in words."""
    if not (step.for_each and step.when and is_about_item(step.when)):
        return None
    return None if is_formula(step.when, {**state.outline.places, ITEM: 0}) else step.when


async def holds_for_item(
    state: State, step: Step, item: int, condition: str, bench: Workbench
) -> bool | None:
    """None where the model can't tell."""
    row = excerpt(item_of(state, step, item), _LONGEST_ITEM)
    judged = await _judged(state, step, f"{condition.rstrip('.?')}, where the item is {row}", bench)
    return judged.holds if judged else None


async def _judged(state: State, step: Step, condition: str, bench: Workbench) -> "Condition | None":
    from ropeteam.execution.answers import judge_condition

    bench.watcher.on_activity(f"Weighing the condition of '{step.id}'")
    try:
        return await judge_condition(condition, await briefing_of(state, bench))
    except (Unanswered, Unscripted):
        return None


async def put_in_words(state: State, step: Step, bench: Workbench) -> list[e.Event]:
    from ropeteam.execution.answers import write_answer

    bench.watcher.on_activity("Writing the answer")
    masked = masker_for(state).text
    text = await write_answer(masked(step.words), await briefing_for_people(state, bench))
    unanswered = f"I have no answer to “{masked(step.text)}” that the results bear out."
    return [e.StepEnded(step=step.id, outcome="done", note=text or unanswered)]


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
        reasons = [as_text(resolve(step.words, state.results)) for step in group]
        events.append(new_wait(after(state, events), "question", reasons, steps=tuple(s.id for s in group)))
    return events


def ask_for_task(state: State, step: Step) -> list[e.Event]:
    task = as_text(resolve(step.words, state.results))
    reason = f"{', '.join(step.by)}: {task}" if step.by else task
    return [new_wait(state, "question", [reason], steps=(step.id,), is_task=True, members=step.by)]
