"""The teammate's work on steps that call no tool: conditions in words, and answers."""

import asyncio

from ropeteam.agency.lessons import reply_styles
from ropeteam.execution.conditions import settled_in_code
from ropeteam.room import events as e
from ropeteam.room import lessons
from ropeteam.room.secrets import masked_evidence, masked_step, masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.plan import Step
from ropeteam.values.references import as_text, resolve


def condition_events(step: Step, is_met: bool) -> list[e.Event]:
    if is_met:
        return [e.ConditionMet(step=step.id)]
    return [e.StepEnded(step=step.id, outcome="skipped", note=f"Its condition didn't hold: {step.when}")]


async def weigh_condition(state: State, step: Step, bench: Workbench) -> list[e.Event]:
    from ropeteam.execution.answers import judge_condition

    bench.watcher.on_activity(f"Weighing the condition of '{step.id}'")
    condition = as_text(resolve(step.when, state.results))
    if replies := [text for wait, text in state.progress_of(step.id).answers if wait.is_condition]:
        return condition_events(step, replies[-1] == "yes")
    model, tool = await bench.model(state), state.tools.get(step.tool or "")
    if model.small and (is_met := settled_in_code(condition, state.evidence)) is not None:
        return condition_events(step, is_met)
    # A small model says yes to nearly anything, and an effect must not hang on that.
    if model.small and tool and tool.effect != "read":
        reasons = (f'"{step.text}" depends on this: is it so that {condition.rstrip(".?")}? Yes or no.',)
        wait = e.Wait(
            id=state.next_wait_id, kind="question", reasons=reasons, steps=(step.id,), is_condition=True
        )
        return [e.Asked(wait=wait)]
    return condition_events(step, await judge_condition(condition, state.evidence, model))


async def put_in_words(state: State, step: Step, bench: Workbench) -> list[e.Event]:
    from ropeteam.execution.answers import write_answer

    bench.watcher.on_activity("Writing the answer")
    # The answer is streamed, and a stream can't be masked afterwards.
    masker = masker_for(state)
    shown, evidence = masked_step(step, masker, state), masked_evidence(masker, state)
    styles = reply_styles(await asyncio.to_thread(lessons.in_force, bench.database, state))
    evidence = evidence.model_copy(update={"lessons": styles})
    text = await write_answer(shown, evidence, await bench.model(state), bench.watcher.on_text)
    return [e.StepEnded(step=step.id, outcome="done", note=text.strip())]
