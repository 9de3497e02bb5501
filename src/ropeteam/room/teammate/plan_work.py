"""The teammate's work on the plan: writing, revising and checking it."""

import asyncio
from collections.abc import Sequence

from ropeteam.execution.open_call import OpenCall
from ropeteam.planning.edits import with_shares_kept
from ropeteam.planning.review import review_reasons
from ropeteam.planning.written_plan import OnSteps
from ropeteam.room import events as e
from ropeteam.room import lessons
from ropeteam.room.actions import new_wait
from ropeteam.room.fold import after
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate import ending
from ropeteam.room.teammate.briefing import briefing_of, tools_for_plans, without_results
from ropeteam.room.teammate.examining import plan_findings, plan_reviewed, with_more
from ropeteam.room.teammate.lesson_work import lessons_for_plan
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import roots_in
from ropeteam.values.finding import Finding
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Declined, Plan, Step


async def write(state: State, bench: Workbench) -> list[e.Event]:
    plan = await plan_for("\n".join([state.request, *state.said]), state, bench)
    if isinstance(plan, Declined):
        return await _without_a_plan(plan, state, bench)
    return [e.PlanSet(plan=plan.model_copy(update={"request": state.request}), cause="written")]


async def _without_a_plan(declined: Declined, state: State, bench: Workbench) -> list[e.Event]:
    """A first request may be only a wish for later rooms. Later words are read for lessons as they come."""
    from ropeteam.planning.planner import wants_work

    is_first = state.settings.lessons and not (state.follow_up or state.prepared)
    learnt = await lessons.learn_from(bench, state, e.OWNER, state.request) if is_first else ()
    notices = lessons.notices(learnt)
    if notices and not await wants_work(state.request, await briefing_of(state, bench)):
        reason = "That is for later rooms, and asks for no work now."
        return [*notices, e.RoomEnded(status="done", reason=reason)]
    return [*notices, e.RoomEnded(status="declined", reason=declined.reason)]


async def plan_for(request: str, state: State, bench: Workbench) -> Plan | Declined:
    from ropeteam.planning.planner import write_plan

    bench.watcher.on_activity("Writing a plan")
    evidence = state.evidence.model_copy(update={"request": request})
    bearing = await lessons_for_plan(state, bench, request)
    briefing = await briefing_of(state, bench, evidence=evidence, lessons=bearing)
    on_steps = _showing_steps(state, bench)
    return await write_plan(briefing, tools_for_plans(state), taken=state.earlier_step_ids, on_steps=on_steps)


async def revise(state: State, asked: e.RevisionAsked, bench: Workbench) -> list[e.Event]:
    from ropeteam.planning.planner import revise_plan

    bench.watcher.on_activity("Revising the plan")
    plan = await revise_plan(
        state.plan,
        asked.text,
        await briefing_of(state, bench, lessons=await lessons_for_plan(state, bench)),
        tools_for_plans(state),
        finished=state.finished_steps,
        failed=asked.failed,
        on_steps=_showing_steps(state, bench),
    )
    plan = with_shares_kept(plan, state.plan)
    keeps_the_past = all(plan.step(each) == state.plan.step(each) for each in state.finished_steps)
    is_better = plan != state.plan and keeps_the_past and bool(plan.steps)
    if asked.failed is None and is_better:
        return [e.PlanSet(plan=plan, cause="revised")]
    if asked.failed is None:
        unchanged = e.Noted(text="I couldn't turn that into a change. Edit the plan itself.")
        return [e.PlanSet(plan=state.plan, cause="revised"), unchanged]
    # Dropping the step that failed would make the room look as if it had done all that was asked.
    if is_better and len(plan.steps) >= len(state.plan.steps):
        return [e.PlanSet(plan=plan, cause="repaired")]
    failed = e.StepEnded(step=asked.failed, outcome="failed", note=asked.text)
    return [failed, await ending.told(after(state, [failed]), "failed", bench)]


async def check(state: State, bench: Workbench) -> list[e.Event]:
    plan = _with_steps(state.plan, [await _with_call(step, state, bench) for step in state.plan.steps])
    findings = list[Finding]()
    if state.settings.findings:
        bench.watcher.on_activity("Checking the plan")
        findings = await asyncio.to_thread(plan_findings, plan, state)
    checked, noted = e.PlanChecked(plan=plan, findings=tuple(findings)), list[e.Noted]()
    now = after(state, [checked])
    reasons = _reasons_to_show(now, state.plan)
    if _wants_review(now, bool(reasons), bench):
        more, notes = await plan_reviewed(now, bench)
        noted = [each for each in notes if each.text not in state.notes]
        checked = e.PlanChecked(plan=plan, findings=tuple(with_more(findings, more, plan)))
        reasons = _reasons_to_show(after(state, [checked]), state.plan)
    if not reasons:
        return [checked, *noted, e.PlanApproved(reviewed=state.cause == "replaced")]
    plan = _with_steps(plan, [await _with_known_values(step, state, bench) for step in plan.steps])
    return [checked.model_copy(update={"plan": plan}), *noted, new_wait(state, "plan", reasons)]


def _wants_review(state: State, is_shown: bool, bench: Workbench) -> bool:
    """Where the teammate wrote a plan that nobody will see, its actions are reviewed instead."""
    has_model = bench.has_reviewer(state) or state.uses_model
    tools = (
        state.tools.get(step.tool or "") for step in state.plan.steps if step.id not in state.finished_steps
    )
    if not (state.settings.findings and has_model and any(each and each.effect != "read" for each in tools)):
        return False
    # The steps that a result called for can't be judged by the request alone.
    if state.prepared or state.extensions:
        return False
    is_left_to_actions = state.cause == "written" and state.settings.execution != "auto"
    return is_shown or (state.settings.planning == "adaptive" and not is_left_to_actions)


def _showing_steps(state: State, bench: Workbench) -> OnSteps:
    if not bench.watcher.wants_steps:
        return None
    masker = masker_for(state)
    return lambda texts: bench.watcher.on_steps([masker.text(text) for text in texts])


def _with_steps(plan: Plan, steps: Sequence[Step]) -> Plan:
    return plan.model_copy(update={"steps": tuple(steps)})


async def _with_call(step: Step, state: State, bench: Workbench) -> Step:
    """Tools are chosen before the plan is shown, and no result has a say in them."""
    is_reworded = step.id in state.reworded and step.tool in state.tools
    if step.kind != "call" or (step.tool and not is_reworded):
        return step
    from ropeteam.execution.fill import reworded_values, tool_wanted
    from ropeteam.planning.planner import choose_tool, kind_of_step

    bench.watcher.on_activity("Choosing a tool")
    briefing = await briefing_of(state, bench, evidence=without_results(state.evidence))
    if not (step.arguments or step.for_each):
        kind = await kind_of_step(masker_for(state).text(step.words), briefing.model)
        if kind != "call":
            return step.model_copy(update={"kind": kind, "tool": None, "chooses": kind == "answer"})
    if not step.tool:
        chosen = await choose_tool(step, briefing, state.tools_on)
        return step.model_copy(update={"tool": chosen.name}) if chosen else step
    tool = state.tools[step.tool]
    if state.cause in ("edited", "replaced"):
        tool = await tool_wanted(step.words, tool, state.tools_on, briefing)
    old = {name: value for name, value in step.fixed.items() if name in tool.properties}
    ids = ["item", *state.outline.places]
    kept = {
        name: v
        for name, v in old.items()
        if roots_in(v, ids) or (name in tool.secrets and tool.name == step.tool)
    }
    if open_ones := {
        name: value for name, value in old.items() if name not in kept and name not in tool.secrets
    }:
        was = state.previous_plan.step(step.id) if state.previous_plan else None
        kept |= await reworded_values(OpenCall(step, tool, briefing.evidence, kept, briefing), open_ones, was)
    origins = {
        name: origin for name, origin in step.origins.items() if name in kept and kept[name] == old.get(name)
    }
    # A value that was freed may be an optional one, which only the model would think of.
    chooses = step.chooses or bool(old.keys() - kept.keys())
    return step.model_copy(
        update={"tool": tool.name, "arguments": kept, "origins": origins, "chooses": chooses}
    )


async def _with_known_values(step: Step, state: State, bench: Workbench) -> Step:
    """The values that people's words give, for whoever reviews the plan to see."""
    tool = state.tools.get(step.tool or "")
    is_news = (
        state.previous_plan is None or state.previous_plan.step(step.id) != step or step.id in state.reworded
    )
    if tool is None or not step.chooses or not is_news or step.arguments or step.id in state.finished_steps:
        return step
    from ropeteam.execution.fill import known_values

    if not (tool.properties or tool.required):
        return step
    bench.watcher.on_activity(f"Filling in {tool.name}")
    briefing = await briefing_of(state, bench, evidence=without_results(state.evidence))
    values = await known_values(OpenCall(step, tool, briefing.evidence, {}, briefing))
    return step.model_copy(
        update={"arguments": values, "origins": dict.fromkeys(values, Origin(source="request"))}
    )


def _reasons_to_show(state: State, as_given: Plan) -> list[str]:
    seen = state.seen_findings if state.cause in ("repaired", "extended") else ()
    new_findings = [each for each in state.findings if each not in seen]
    flaws = [finding.message for finding in new_findings]
    if state.cause == "replaced":
        return flaws + ([] if state.plan == as_given else ["I fitted a step's call to its words."])
    if state.cause not in ("given", "written", "repaired", "extended"):
        return flaws or ["Accept the plan when it is as you want it."]
    # "Ask for a refund" may be meant for a firm, and only its writer knows.
    guessed = [
        f"I read “{step.text}” as a question for you. If a tool should do it, give it that tool."
        for step, given in zip(state.plan.steps, as_given.steps, strict=True)
        if step.kind == "question" and given.kind == "call" and state.settings.planning != "auto"
    ]
    return guessed + review_reasons(
        state.plan,
        list(state.tools.values()),
        new_findings,
        state.settings.planning,
        revises=state.approved_plan,
        finished=state.finished_steps,
    )
