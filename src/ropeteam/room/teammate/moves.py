"""The teammate's next move, as a pure function of the state."""

from collections import ChainMap
from collections.abc import Sequence
from functools import partial
from importlib import import_module

from ropeteam.execution.conditions import holds, is_about_item, is_formula, items_of, lone_sentence
from ropeteam.room import events as e
from ropeteam.room.actions import repeat_of
from ropeteam.room.gate.plans import ended_steps, put_to_review
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate import ending, lesson_work, step_work
from ropeteam.room.teammate.ending import after_failure, broken_reference, give_up, skip_step
from ropeteam.room.teammate.judging import judge_action
from ropeteam.room.teammate.move import Move, Send
from ropeteam.room.teammate.proposing import propose
from ropeteam.room.teammate.sending import ask_what_happened, for_question, lost_calls, may_repeat
from ropeteam.text.parameters import argument_problems
from ropeteam.text.results import ITEM, BrokenReference, as_text, resolve, steps_used_by
from ropeteam.values.plan import Step

MAX_REPAIRS = 2
_PARTS = ("ballots", "advice", "discussion", "facilitation", "team")


def next_move(state: State) -> Move:
    if state.may_teach and not (state.is_stopped or state.with_status("started")):
        return partial(lesson_work.learn, state)  # What follows may need the lesson.
    due = [] if state.is_stopped else [part for part in _PARTS if getattr(state, part).is_due]
    # A part's moves load once it has work, so that a command starts quickly.
    moves = (import_module(f"ropeteam.room.{part}.moves").next_move(state) for part in due)
    move: Move = next(filter(None, moves), None)
    if move:
        return move
    return for_gate(state) if state.gate else _for_plan(state) if state.wants_plan else None


def for_gate(state: State) -> Move:
    """It never sends the agent's calls. Only `gate/session.py` does, while the agent waits for one."""
    if lost := lost_calls(state):
        return lost
    for tracked in state.with_status("started", "proposed"):
        if tracked.is_held_by_question:
            move = for_question(state, tracked)
            if move and (isinstance(move, list) or tracked.action.undoes):
                return move
        elif tracked.action.undoes and tracked.action.status == "proposed":
            return for_action(state, tracked)
    if state.stage == "unchecked" and not (state.revision or state.ended):
        return put_to_review(state)
    return ended_steps(state) or None


def _for_plan(state: State) -> Move:
    started = state.with_status("started")
    if not all(each.is_held_by_question for each in started):
        return lost_calls(state) or None
    if state.unheard and not state.is_stopped:
        from ropeteam.room.teammate import hearing

        return partial(hearing.hear, state)
    if started:
        return for_question(state, started[0])
    for tracked in state.with_status("proposed"):
        if tracked.action.undoes:
            return for_action(state, tracked)
    if state.ended or any(_holds_up_the_plan(wait, state) for wait in state.waiting.values()):
        return None
    if state.revision or state.stage != "approved":
        from ropeteam.room.teammate import plan_work

        if state.revision:
            return partial(plan_work.revise, state, state.revision)
        return partial(plan_work.write if state.stage == "unplanned" else plan_work.check, state)
    if state.turn == len(state.plan.steps):
        if _was_all_turned_down(state):
            return [e.RoomEnded(status="declined")]
        return partial(ending.finish, state) if state.uses_model else [e.RoomEnded(status="done")]
    if state.progress_of(state.plan.steps[state.turn].id).outcome == "failed":
        return [e.RoomEnded(status="failed")]
    for step in state.ready_steps:
        try:
            if move := _for_step(state, step):
                return move
        except BrokenReference as error:
            return broken_reference(step, error)
    return None


def _was_all_turned_down(state: State) -> bool:
    outcomes = [state.progress_of(step.id).outcome for step in state.plan.steps]
    # The teammate's own look-ups are no part of what was asked for.
    made = (each.action for each in state.with_status("done", "undone"))
    has_acted = any(each.effect != "read" or not state.teammate_planned for each in made)
    return "rejected" in outcomes and not (has_acted or state.finished_tasks)


def _holds_up_the_plan(wait: e.Wait, state: State) -> bool:
    if wait.kind == "question" and state.stage == "approved":
        return not state.outline.is_shared
    return wait.kind != "action"


def _for_step(state: State, step: Step) -> Move:
    if needed := _missing_groundwork(state, step):
        return skip_step(step, f"It needs '{needed}', which was not done.")
    if not state.progress_of(step.id).condition_met and (move := _for_condition(state, step)):
        return move
    if step.kind == "task":
        return step_work.ask_for_task(state, step)
    if step.kind == "question":
        return step_work.ask_question_steps(state, step)
    if step.kind == "answer":
        text = as_text(resolve(step.text, state.results))
        if text != step.text or not (step.chooses or state.uses_model):
            return [e.StepEnded(step=step.id, outcome="done", note="" if text == step.text else text)]
        return partial(step_work.put_in_words, state, step)
    return _for_calls(state, step)


def _missing_groundwork(state: State, step: Step) -> str | None:
    """An earlier step that this one builds on, and that was not done."""
    places = state.outline.places
    used = steps_used_by(state.as_prepared(step), places)
    if later := [step_id for step_id in used if places[step_id] >= places[step.id]]:
        raise BrokenReference(f"step '{later[0]}' does not come before it")
    requires = state.tools[step.tool].requires if step.tool and step.tool in state.tools else ()
    required = {name for name in requires if not _has_run(state, name)}
    if not (used or step.after or required):
        return None
    for each in state.plan.steps[: places[step.id]]:
        outcome = state.progress_of(each.id).outcome
        # Waiting for a look-up, or for a step whose condition didn't hold, is no reason to give up.
        was_optional = (each.when and outcome == "skipped") or state.is_lookup(each.id)
        is_needed = each.id in used or (each.id in (step.after or ()) and not was_optional)
        if (is_needed and outcome != "done") or (each.tool in required and outcome == "rejected"):
            return each.id
    return None


def _has_run(state: State, tool: str) -> bool:
    return any(each.action.tool == tool and each.action.status == "done" for each in state.actions.values())


def _for_condition(state: State, step: Step) -> Move:
    conditions, when = [], None if step.for_each and is_about_item(step.when or "") else step.when
    if when and not is_formula(when, state.outline.places):
        conditions.append(as_text(resolve(when, state.results)))
    elif when and not holds(when, state.results):
        return step_work.condition_events(step, False)
    text = lone_sentence(step.for_each, state.results) if step.for_each else None
    if text and f"{{{{{ITEM}." in as_text(step.fixed):  # A sentence has no fields.
        return skip_step(step, f"It found no list, only: {text[:200]}")
    if text and not state.needs_model(step):
        doubt = f'"{text[:200]}" names an item, and is no message that there is none'
        if not (conditions or state.uses_model):  # A plan that fixes its values loads no model.
            return step_work.ask_about_condition(state, step, doubt)
        conditions.append(doubt)
    if conditions:
        return partial(step_work.weigh_condition, state, step, ", and that ".join(conditions))
    return step_work.condition_events(step, True) if when else None


def _slots(state: State, step: Step) -> Sequence[int | None]:
    """The step's calls. None stands for its only one, or for all that the model has yet to choose."""
    progress = state.progress_of(step.id)
    if not step.for_each:
        return [None] if progress.items is None else progress.items
    items = items_of(step.for_each, state.results)
    slots = [place for place in range(len(items)) if place not in progress.skipped]
    if step.when and is_about_item(step.when) and is_formula(step.when, {**state.outline.places, ITEM: 0}):
        results = (ChainMap({ITEM: items[place]}, state.results) for place in slots)  # type: ignore[arg-type]
        return [place for place, each in zip(slots, results, strict=True) if holds(step.when, each)]
    return slots


def _for_calls(state: State, step: Step) -> Move:
    slots, latest = _slots(state, step), state.latest_tries(step.id)
    is_card = state.progress_of(step.id).items is not None
    # Feedback on a whole card withdraws its calls, and those not yet sent are then chosen again.
    has_others = any(each.action.status == "proposed" for each in latest.values())
    for item in slots if is_card and not has_others else ():
        if item in latest and latest[item].rejection == "feedback":
            return partial(propose, state, step, None, latest[item])
    for item in slots:
        if (last := latest.get(item)) is None and is_card:  # It was withdrawn.
            return partial(propose, state, step, None, None)
        if last is None or last.redo:
            return partial(propose, state, step, item, last)
        if (action := last.action).status == "done":
            continue
        if action.status == "proposed":
            return for_action(state, last)
        if action.status == "unknown":
            if not may_repeat(state, action):
                return [ask_what_happened(state, action)]
            again = repeat_of(state, action)
            cleared = e.ActionCleared(action=again.id, reasons=("It only reads.",))
            return [e.ActionProposed(action=again), cleared]
        if action.status == "failed" and last.inquiries:  # A repair would start over what was begun.
            return give_up(state, step, as_text(action.result))
        if action.status == "failed":
            tries = state.tries(step.id, item)
            failures = sum(each.action.status == "failed" and not each.redo for each in tries)
            if action.author == "teammate" and state.needs_model(step) and failures <= MAX_REPAIRS:
                return partial(propose, state, step, item, last)
            return after_failure(state, step, action)
        if last.rejection == "refused":
            return give_up(state, step, action.note)
    return [_step_ended(state, step, list(latest.values()))]


def _step_ended(state: State, step: Step, latest: Sequence[Tracked]) -> e.StepEnded:
    if state.results_of(step.id):
        return e.StepEnded(step=step.id, outcome="done")
    if turned_down := [each.action for each in latest if each.rejection in ("rejected", "overridden")]:
        return e.StepEnded(step=step.id, outcome="rejected", note=turned_down[-1].note)
    if step.for_each:
        return e.StepEnded(step=step.id, outcome="done")
    return e.StepEnded(step=step.id, outcome="skipped", note="Nothing called for it.")


def for_action(state: State, tracked: Tracked) -> Move:
    action, tool = tracked.action, state.tools.get(tracked.action.tool)
    if action.tool in state.tools_off:
        why = f"The owner has turned {action.tool} off in this room."
        return [e.ActionRejected(action=action.id, why="refused", text=why)]
    if state.fingerprints.get(action.tool) != action.binding:
        change = f"The server or schema of {action.tool} has changed since {action.id} was proposed."
        events: list[e.Event] = [e.ActionRejected(action=action.id, why="withdrawn", text=change)]
        if tool and not argument_problems(tool, action.arguments):
            again = repeat_of(state, action).model_copy(update={"binding": state.fingerprints[tool.name]})
            was_shown = tracked.accepted_by or state.wait_for(action.id)
            events.append(e.ActionProposed(action=again, cautions=(change,) if was_shown else ()))
        return events
    if tracked.cleared:
        return Send(action)
    return None if state.wait_for(action.id) else partial(judge_action, state, tracked)
