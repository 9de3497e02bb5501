"""The teammate's work on the plan: writing, revising and checking it."""

import asyncio
from collections.abc import Collection, Sequence
from datetime import date

from ropeteam.planning.review import review_reasons
from ropeteam.planning.streaming import OnSteps
from ropeteam.planning.waiting import with_shares_kept
from ropeteam.room import events as e
from ropeteam.room.fold import after
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.questions import ask_for_values, values_ahead
from ropeteam.room.teammate.taught import untaught
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.errors import ModelError
from ropeteam.values.finding import Finding
from ropeteam.values.model import Embedder
from ropeteam.values.plan import Declined, Plan, Step
from ropeteam.values.tool import ToolSpec


async def write(state: State, bench: Workbench) -> list[e.Event]:
    plan = await plan_for(state.opened.request, state, bench)
    if isinstance(plan, Declined):
        return [e.RoomEnded(status="declined", reason=plan.reason)]
    return [e.PlanSet(plan=plan, cause="written")]


async def plan_for(request: str, state: State, bench: Workbench) -> Plan | Declined:
    bench.watcher.on_activity("Writing a plan")
    # It loads while the planner is imported and the embedder reads the tools.
    model = await bench.model(state, load_ahead=True)
    from ropeteam.planning.planner import write_plan

    today, on_steps = state.opened.today, _showing_steps(state, bench)
    return await write_plan(request, state.tools_on, model, bench.embedder, today=today, on_steps=on_steps)


async def revise(state: State, asked: e.RevisionAsked, bench: Workbench) -> list[e.Event]:
    from ropeteam.planning.revision import revise_plan

    bench.watcher.on_activity("Revising the plan")
    plan = await revise_plan(
        state.plan,
        asked.text,
        state.tools_on,
        await bench.model(state),
        bench.embedder,
        today=state.opened.today,
        finished=state.finished_steps,
        failed=asked.failed,
        on_steps=_showing_steps(state, bench),
    )
    plan = with_shares_kept(plan, state.plan)
    keeps_the_past = all(plan.step(each) == state.plan.step(each) for each in state.finished_steps)
    is_better = plan != state.plan and keeps_the_past and bool(plan.steps)
    if asked.failed is None:
        unchanged = (
            [] if is_better else [e.Noted(text="I couldn't turn that into a change. Edit the plan itself.")]
        )
        return [e.PlanSet(plan=plan if is_better else state.plan, cause="revised"), *unchanged]
    # Dropping the step that failed would make the room look as if it had done all that was asked.
    if is_better and len(plan.steps) >= len(state.plan.steps):
        return [e.PlanSet(plan=plan, cause="repaired")]
    return [e.StepEnded(step=asked.failed, outcome="failed", note=asked.text), e.RoomEnded(status="failed")]


async def check(state: State, bench: Workbench) -> list[e.Event]:
    # A finding about missing facts would interrupt a person anyway, so ask for the facts themselves.
    asks_first = state.cause == "written" and state.settings.planning == "adaptive" and not state.asked
    if asks_first and (missing := await untaught(state, values_ahead(state), bench)):
        return [ask_for_values(state, missing, tuple(dict.fromkeys(step for step, _ in missing)))]
    steps = tuple([await _with_tool(step, state, bench) for step in state.plan.steps])
    plan = state.plan.model_copy(update={"steps": steps})
    findings, notes = list[Finding](), list[str]()
    if state.settings.findings:
        bench.watcher.on_activity("Checking the plan")
        tools, opened = list(state.tools.values()), state.opened
        findings, notes = await find_flaws(
            plan, tools, bench.embedder, opened.today, state.said, state.finished_steps
        )
    events: list[e.Event] = [e.PlanChecked(plan=plan, findings=tuple(findings))]
    notes += state.opened.policy.blind_spots(list(state.tools.values()))
    events += [e.Noted(text=note) for note in notes if note not in state.notes]
    if reasons := _reasons_to_show(after(state, events), state.plan):
        return [*events, e.Asked(wait=e.Wait(id=state.next_wait_id, kind="plan", reasons=tuple(reasons)))]
    return [*events, e.PlanApproved(reviewed=state.cause == "replaced")]


async def find_flaws(
    plan: Plan,
    tools: Sequence[ToolSpec],
    embedder: Embedder,
    today: date,
    said: Sequence[str] = (),
    finished: Collection[str] = (),
) -> tuple[list[Finding], list[str]]:
    """A plan's findings, and a note if some checks could not run."""

    def checked(embedder: Embedder | None) -> list[Finding]:
        from ropeteam.planning.checks import check_plan

        return check_plan(plan, tools, embedder, today=today, said=said, finished=finished)

    try:
        return await asyncio.to_thread(checked, embedder), []
    except ModelError as error:
        return await asyncio.to_thread(checked, None), [f"The plan was checked by its words alone. {error}"]


def _showing_steps(state: State, bench: Workbench) -> OnSteps:
    if (on_steps := bench.watcher.on_steps) is None:
        return None
    masker = masker_for(state)
    return lambda texts: on_steps([masker.text(text) for text in texts])


async def _with_tool(step: Step, state: State, bench: Workbench) -> Step:
    """Tools are chosen before the plan is shown, so that no result can have a say in them."""
    if step.kind != "call" or step.tool:
        return step
    from ropeteam.planning.planner import choose_tool

    bench.watcher.on_activity("Choosing a tool")
    model = await bench.model(state)
    tool = await choose_tool(step, state.tools_on, model, bench.embedder, today=state.opened.today)
    return step.model_copy(update={"tool": tool.name}) if tool else step


def _reasons_to_show(state: State, as_given: Plan) -> list[str]:
    new_findings = [
        each for each in state.findings if state.cause != "repaired" or each not in state.seen_findings
    ]
    flaws = [finding.message for finding in new_findings]
    if state.cause == "replaced":
        return flaws + ([] if state.plan == as_given else ["I chose a tool for a step that named none."])
    if state.cause not in ("given", "written", "repaired"):
        return flaws or ["Accept the plan when it is as you want it."]
    return review_reasons(
        state.plan,
        list(state.tools.values()),
        new_findings,
        state.settings.planning,
        revises=state.approved_plan,
        finished=state.finished_steps,
    )
