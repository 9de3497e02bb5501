"""How a request ends: a step fails, it is met, or there is more to plan. And what the person is told."""

from ropeteam.asking.briefing import Briefing
from ropeteam.room import events as e
from ropeteam.room.state import State
from ropeteam.room.teammate.briefing import briefing_of, tools_for_plans
from ropeteam.room.teammate.lesson_work import lessons_for_plan, lessons_for_reply
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import BrokenReference, as_text
from ropeteam.values.action import Action
from ropeteam.values.errors import ModelError, Unscripted
from ropeteam.values.plan import Step

MAX_REVISIONS = 2

MAX_EXTENSIONS = 3


def after_failure(state: State, step: Step, action: Action) -> list[e.Event]:
    """When no repair of the call is left: a revised plan if the model has a say in this one, else the end."""
    error = as_text(action.result)
    may_revise = action.author == "teammate" and state.uses_model and state.repairs < MAX_REVISIONS
    if may_revise and not state.is_lookup(step.id):
        return [e.RevisionAsked(text=error, failed=step.id)]
    return give_up(state, step, error)


def give_up(state: State, step: Step, why: str) -> list[e.Event]:
    """The request goes on without a look-up, since a person can be asked for what it was to find."""
    return skip_step(step, why) if state.is_lookup(step.id) else fail_step(step, why)


def skip_step(step: Step, why: str) -> list[e.Event]:
    return [e.StepEnded(step=step.id, outcome="skipped", note=why)]


def fail_step(step: Step, why: str) -> list[e.Event]:
    return [e.StepEnded(step=step.id, outcome="failed", note=why), e.RoomEnded(status="failed")]


def broken_reference(step: Step, error: BrokenReference) -> list[e.Event]:
    return fail_step(step, f"It can't use an earlier result: {error}.")


async def finish(state: State, bench: Workbench) -> list[e.Event]:
    """For a plan whose steps have all ended."""
    from ropeteam.execution.answers import is_met
    from ropeteam.planning.planner import next_steps

    if not state.teammate_planned or _people_took_over(state):
        return [await told(state, "done", bench)]
    bench.watcher.on_activity("Checking that the request is met")
    briefing = await briefing_of(state, bench)
    try:
        was_met = await is_met(briefing)
    except Unscripted:
        return [await told(state, "done", bench)]
    except ModelError as error:
        unchecked = e.Noted(text=f"Whether the request is met was not checked. {error}")
        return [unchecked, e.RoomEnded(status="done")]
    if not was_met and state.extensions < MAX_EXTENSIONS:
        bench.watcher.on_activity("Planning the next steps")
        taken = {*state.earlier_step_ids, *(step.id for step in (*state.plan.steps, *state.former_steps))}
        briefing = await briefing_of(state, bench, lessons=await lessons_for_plan(state, bench))
        if more := await next_steps(briefing, tools_for_plans(state), taken):
            plan = state.plan.model_copy(update={"steps": (*state.plan.steps, *more)})
            return [e.PlanSet(plan=plan, cause="extended")]
    ended = await told(state, "done" if was_met else "unfinished", bench)
    reason = "" if was_met else "Some of the request is not done, as far as I can tell."
    return [ended.model_copy(update={"reason": reason, "is_checked": True})]


async def told(state: State, status: e.Ending, bench: Workbench) -> e.RoomEnded:
    """The ending, with its outcome in words. It stands without them where the model fails."""
    from ropeteam.execution.answers import write_outcome

    answers = (state.progress_of(step.id) for step in state.plan.steps if step.kind == "answer")
    if state.prepared or any(each.outcome == "done" for each in answers):
        return e.RoomEnded(status=status)
    bench.watcher.on_activity("Writing the answer")
    try:
        outcome = await write_outcome(await briefing_for_people(state, bench))
    except ModelError:
        outcome = ""
    return e.RoomEnded(status=status, outcome=outcome)


async def briefing_for_people(state: State, bench: Workbench, message: str = "") -> Briefing:
    """`message` is what the words will reply to, if anything."""
    lessons = await lessons_for_reply(state, bench, message)
    return await briefing_of(state, bench, lessons=lessons, masked=True)


def _people_took_over(state: State) -> bool:
    """Then the request is no longer the measure of the work."""
    turned_down = any(progress.outcome == "rejected" for progress in state.progress.values())
    changed = any(each.rejection in ("rejected", "overridden") for each in state.with_status("rejected"))
    return state.was_edited or turned_down or changed or bool(state.with_status("undone"))
