"""The teammate's next move, as a pure function of the state."""

from functools import partial
from itertools import takewhile

from ropeteam.execution.conditions import holds, is_formula, items_of
from ropeteam.room import events as e
from ropeteam.room.actions import repeat_of
from ropeteam.room.advice import moves as advice
from ropeteam.room.ballots import moves as ballots
from ropeteam.room.discussion import moves as discussion
from ropeteam.room.facilitation import moves as facilitation
from ropeteam.room.state import State, Tracked
from ropeteam.room.team import moves as team
from ropeteam.room.teammate import plan_work, step_work
from ropeteam.room.teammate.judging import judge_action
from ropeteam.room.teammate.move import Move, Send
from ropeteam.room.teammate.proposing import after_failure, broken_reference, fail_step, propose
from ropeteam.room.teammate.questions import ask_for_task, ask_question_steps
from ropeteam.room.teammate.sending import ask_what_happened, lost_calls, may_repeat
from ropeteam.values.plan import Step
from ropeteam.values.references import BrokenReference, as_text, resolve, steps_used_by
from ropeteam.values.schemas import argument_problems

MAX_REPAIRS = 2
_PARTS = (ballots, advice, discussion, facilitation, team)


def next_move(state: State) -> Move:
    moves = () if state.is_stopped else (part.next_move(state) for part in _PARTS)
    return next(filter(None, moves), None) or (_for_plan(state) if state.wants_plan else None)


def _for_plan(state: State) -> Move:
    if state.with_status("started"):
        return lost_calls(state) or None
    for tracked in state.with_status("proposed"):
        if tracked.action.undoes:
            return _for_action(state, tracked)
    if state.ended or any(_holds_up_the_plan(wait, state) for wait in state.waiting.values()):
        return None
    if state.revision:
        return partial(plan_work.revise, state, state.revision)
    if state.stage != "approved":
        return partial(plan_work.write if state.stage == "unplanned" else plan_work.check, state)
    outcomes = [state.progress_of(step.id).outcome for step in state.plan.steps]
    if "failed" in takewhile(bool, outcomes):
        return [e.RoomEnded(status="failed")]
    for step in state.ready_steps:
        try:
            if move := _for_step(state, step):
                return move
        except BrokenReference as error:
            return broken_reference(step, error)
    if None in outcomes:
        return None
    did_something = state.with_status("done", "undone") or state.finished_tasks
    return [e.RoomEnded(status="declined" if "rejected" in outcomes and not did_something else "done")]


def _holds_up_the_plan(wait: e.Wait, state: State) -> bool:
    if wait.kind == "question" and state.stage == "approved":
        return not state.plan.is_shared
    return wait.kind != "action"


def _for_step(state: State, step: Step) -> Move:
    if needed := _missing_groundwork(state, step):
        return [
            e.StepEnded(step=step.id, outcome="skipped", note=f"It needs '{needed}', which was not done.")
        ]
    if step.when and not state.progress_of(step.id).condition_met:
        if not is_formula(step.when, {each.id: each for each in state.plan.steps}):
            return partial(step_work.weigh_condition, state, step)
        return step_work.condition_events(step, holds(step.when, state.results))
    if step.kind == "task":
        return ask_for_task(state, step)
    if step.kind == "question":
        return ask_question_steps(state, step)
    if step.kind == "answer":
        if (text := as_text(resolve(step.text, state.results))) != step.text or not state.uses_model:
            return [e.StepEnded(step=step.id, outcome="done", note="" if text == step.text else text)]
        return partial(step_work.put_in_words, state, step)
    return _for_calls(state, step)


def _missing_groundwork(state: State, step: Step) -> str | None:
    """An earlier step that this one builds on, and that was not done."""
    earlier = state.plan.steps[: state.plan.steps.index(step)]
    used = steps_used_by(state.as_prepared(step), [each.id for each in state.plan.steps])
    if later := [step_id for step_id in used if step_id not in {each.id for each in earlier}]:
        raise BrokenReference(f"step '{later[0]}' does not come before it")
    have_run = {tracked.action.tool for tracked in state.with_status("done")}
    required = (
        set(state.tools[step.tool].requires if step.tool and step.tool in state.tools else ()) - have_run
    )
    for each in earlier:
        outcome = state.progress_of(each.id).outcome
        # Waiting for a step whose condition didn't hold is no reason to give up.
        is_needed = each.id in used or (
            each.id in (step.after or ()) and not (each.when and outcome == "skipped")
        )
        if (is_needed and outcome != "done") or (each.tool in required and outcome == "rejected"):
            return each.id
    return None


def _for_calls(state: State, step: Step) -> Move:
    slots = range(len(items_of(step.for_each, state.results))) if step.for_each else [None]
    turned_down = None
    for item in slots:
        tries = state.tries(step.id, item)
        if not tries or tries[-1].redo:
            return partial(propose, state, step, item)
        last, action = tries[-1], tries[-1].action
        if action.status == "proposed":
            return _for_action(state, last)
        if action.status == "unknown":
            if not may_repeat(state, action):
                return [ask_what_happened(state, action)]
            again = repeat_of(state, action)
            return [
                e.ActionProposed(action=again),
                e.ActionCleared(action=again.id, reasons=("It only reads.",)),
            ]
        if action.status == "failed":
            failures = sum(each.action.status == "failed" and not each.redo for each in tries)
            if action.author == "teammate" and state.needs_model(step) and failures <= MAX_REPAIRS:
                return partial(propose, state, step, item)
            return after_failure(state, step, action)
        if last.rejection == "refused":
            return fail_step(step, action.note)
        turned_down = action if last.rejection else turned_down
    if turned_down and not state.results_of(step.id):
        return [e.StepEnded(step=step.id, outcome="rejected", note=turned_down.note)]
    return [e.StepEnded(step=step.id, outcome="done")]


def _for_action(state: State, tracked: Tracked) -> Move:
    action, tool = tracked.action, state.tools.get(tracked.action.tool)
    if action.tool in state.tools_off:
        why = f"The owner has turned {action.tool} off in this room."
        return [e.ActionRejected(action=action.id, why="refused", text=why)]
    if tool is None or tool.fingerprint != action.binding:
        change = f"The server or schema of {action.tool} has changed since {action.id} was proposed."
        events: list[e.Event] = [e.ActionRejected(action=action.id, why="withdrawn", text=change)]
        if tool and not argument_problems(tool, action.arguments):
            again = repeat_of(state, action).model_copy(update={"binding": tool.fingerprint})
            was_shown = tracked.accepted_by or state.wait_for(action.id)
            events.append(e.ActionProposed(action=again, cautions=(change,) if was_shown else ()))
        return events
    if tracked.cleared:
        return Send(action)
    return None if state.wait_for(action.id) else partial(judge_action, state, tracked)
