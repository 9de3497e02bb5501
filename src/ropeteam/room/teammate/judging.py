"""Judging a proposed action: it is cleared, refused, or put to a person with others that can be asked now."""

import asyncio

from ropeteam.execution.conditions import is_about_item, items_of, lone_sentence
from ropeteam.oversight.card_details import file_of, foreseen, may_have_details, records_of
from ropeteam.oversight.permissions import Permission
from ropeteam.oversight.policy import Verdict
from ropeteam.oversight.risk import Circumstances, judge
from ropeteam.room import events as e
from ropeteam.room.actions import new_wait
from ropeteam.room.fold import after
from ropeteam.room.permissions import listed as standing
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.examining import card_of
from ropeteam.room.teammate.proposing import propose
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import BrokenReference, steps_used_by
from ropeteam.values.action import Action, Record
from ropeteam.values.plan import Step
from ropeteam.values.tool import Preview

LARGEST_BUNDLE = 10

Permissions = tuple[Permission, ...]


async def judge_action(state: State, tracked: Tracked, bench: Workbench) -> list[e.Event]:
    action = tracked.action
    may_be_allowed = state.settings.execution == "adaptive" and action.effect != "read"
    permissions = await asyncio.to_thread(standing, bench.database, state.room) if may_be_allowed else ()
    verdict, accepted_by = _verdict(state, tracked, permissions)
    if verdict.then == "refuse":
        return [e.ActionRejected(action=action.id, why="refused", text=" ".join(verdict.reasons))]
    if verdict.then == "run":
        return [e.ActionCleared(action=action.id, reasons=verdict.reasons)]
    is_of_a_card = action.item in (state.progress_of(action.step).items or ()) and not action.undoes
    if is_of_a_card and verdict.approvals == 1:
        return [await _as_card(state, action, verdict, permissions, bench)]
    asked = await _ask(state, [action], verdict, bench, accepted_by=accepted_by)
    if is_of_a_card or not may_be_allowed or action.undoes or state.gate:
        return [asked]
    return [asked, *await _bundled(after(state, [asked]), action, permissions, bench)]


def covered_waits(state: State, permission: Permission) -> list[e.Wait]:
    """The waiting cards that would not have asked, had the permission been there before."""
    return [
        wait
        for wait in state.waiting.values()
        if wait.kind == "action"
        if all(permission.allows(state.tools[call.tool], call.arguments) for call in _actions_of(state, wait))
        if all(_verdict(state, state.actions[each], (permission,))[0].then == "run" for each in wait.actions)
    ]


def _actions_of(state: State, wait: e.Wait) -> list[Action]:
    return [state.actions[each].action for each in wait.actions]


def _verdict(state: State, tracked: Tracked, permissions: Permissions) -> tuple[Verdict, tuple[str, ...]]:
    """The verdict, and who already counts as having accepted."""
    action, proposal = tracked.action, tracked.proposal
    verdict = judge(_circumstances(state, action, permissions), state.opened.policy, state.settings)
    if verdict.then == "refuse":
        return verdict, ()
    if proposal.cautions:
        risks = verdict.reasons if verdict.then == "ask" else ()
        reasons = tuple(dict.fromkeys((*proposal.cautions, *risks)))
        return Verdict(then="ask", reasons=reasons, approvals=verdict.approvals), ()
    if proposal.ordered_by is None:
        return verdict, ()
    # A person gave this very call. That stands as their approval, unless a rule has news for them.
    ruled = state.opened.policy.verdict(state.tools[action.tool], action.arguments)
    if ruled and ruled.then == "ask" and not set(ruled.reasons) <= set(proposal.seen):
        return verdict, ()
    if verdict.approvals > 1:
        return verdict, tracked.accepted_by
    return Verdict(then="run", reasons=(f"Ordered by {proposal.ordered_by}.",)), ()


def _warnings(state: State, action: Action) -> tuple[str, ...]:
    warnings = [
        f"Step '{step_id}' was turned down, and this comes after it."
        for step_id, progress in state.progress.items()
        if progress.outcome == "rejected"
    ]
    warnings += [
        f"{each.action.id} was undone, and this comes after it." for each in state.with_status("undone")
    ]
    is_flagged = any(each.kind == "duplicate_effect" for each in action.findings)
    made = (each for each in state.with_call_of(action) if each.status == "done" and not is_flagged)
    if state.gate and state.step(action.step):  # A person accepted an agent's plan that has it twice.
        made = (each for each in made if not state.step(each.step))
    return (*warnings, *(f"The same call has already been made, as {each.id}." for each in made))


def _circumstances(state: State, action: Action, permissions: Permissions) -> Circumstances:
    tool = state.tools[action.tool]
    unseen = (each for each in state.findings if each.step == action.step and each not in state.seen_findings)
    results = (each.action.result is not None for each in state.actions.values())
    return Circumstances(
        tool=tool,
        arguments=action.arguments,
        origins=action.origins,
        findings=(*action.findings, *unseen),
        review=action.review,
        reviewed=state.was_accepted(action),
        permissions=permissions,
        warnings=() if tool.effect == "read" else _warnings(state, action),
        # Another agent also reads what never passes the gate.
        has_seen_results=bool(state.gate) or any(results),
    )


async def _ask(
    state: State,
    actions: list[Action],
    verdict: Verdict,
    bench: Workbench,
    *,
    accepted_by: tuple[str, ...] = (),
    previous: Action | None = None,
) -> e.Asked:
    """One card. `previous` is a call on another card that still waits, and comes before this one."""
    first, others = actions[0].id, tuple(each.id for each in actions[1:])
    previews, records = await _details(state, actions, bench)
    preview, reasons, approvals = previews.pop(first, None), list(verdict.reasons), verdict.approvals
    if approvals > 1:
        reasons.append(f"{approvals} different people must accept.")
    if previews:
        reasons.append("Each preview leaves out the calls before it.")
    if previous and preview and not preview.is_from_reads:
        reasons.append(f"Its preview leaves out {previous.id}, which comes first.")
    asked = new_wait(
        state, "action", reasons, action=first, others=others, approvals=approvals, accepted_by=accepted_by
    )
    return e.Asked(wait=asked.wait, preview=preview, other_previews=previews, records=records)


async def _details(
    state: State, actions: list[Action], bench: Workbench
) -> tuple[dict[str, Preview], dict[str, dict[str, Record]]]:
    """By action: what its call would change, and the records that its values name."""
    if not state.settings.previews or actions[0].effect == "read":
        return {}, {}
    is_named = any(may_have_details(state.tools[actions[0].tool], each.arguments) for each in actions)
    has_read = is_named and any(each.action.effect == "read" for each in state.actions.values())
    card = card_of(state, actions) if has_read else None
    previews, records = {}, {}
    for action in actions:
        if preview := await bench.toolbox.preview(action.call) or (card and foreseen(card, action.arguments)):
            previews[action.id] = preview
        if card and (named := records_of(card, action.arguments)):
            records[action.id] = named
    return previews, records


async def _as_card(
    state: State, first: Action, verdict: Verdict, permissions: Permissions, bench: Workbench
) -> e.Asked:
    """The wait for one of a step's calls, with the step's other calls that would ask too."""
    actions, reasons = [first], list(verdict.reasons)
    for tracked in state.with_status("proposed"):
        other = tracked.action
        if other.step != first.step or other is first or tracked.cleared or state.wait_for(other.id):
            continue
        verdict, _ = _verdict(state, tracked, permissions)
        if verdict.then == "ask" and verdict.approvals == 1 and other.binding == first.binding:
            actions.append(other)
            reasons += verdict.reasons
    return await _ask(state, actions, Verdict(then="ask", reasons=tuple(dict.fromkeys(reasons))), bench)


async def _bundled(
    state: State, previous: Action, permissions: Permissions, bench: Workbench
) -> list[e.Event]:
    """The calls right after this one that don't depend on it and would each ask anyway."""
    events: list[e.Event] = []
    while len(state.waiting) < LARGEST_BUNDLE and (early := await _proposed_early(state, previous, bench)):
        proposal, notes = early
        action = proposal.action
        verdict = judge(_circumstances(state, action, permissions), state.opened.policy, state.settings)
        file = file_of(state.tools[action.tool], action.arguments)
        waiting = (each for wait in state.waiting.values() for each in _actions_of(state, wait))
        # Its diff would be of the file as it was before the other change.
        is_stale = file and any(file == file_of(state.tools[each.tool], each.arguments) for each in waiting)
        if verdict.then != "ask" or is_stale:
            break
        verdict = verdict.model_copy(update={"reasons": (*proposal.cautions, *verdict.reasons)})
        added = [proposal, *notes, await _ask(state, [action], verdict, bench, previous=previous)]
        state, previous = after(state, added), action
        events += added
    return events


async def _proposed_early(
    state: State, previous: Action, bench: Workbench
) -> tuple[e.ActionProposed, list[e.Event]] | None:
    """The next call, with its notes, where no result that is still to come could change its values."""
    try:
        step, item = _next_independent_call(state, previous)
    except BrokenReference:
        return None
    if step is None:
        return None
    # Only the model's values could be changed by a result that the step doesn't name.
    ahead = [each.action for each in state.with_status("proposed")] if state.needs_model(step) else []
    informative = [each for each in ahead if state.tools[each.tool].returns != {"type": "null"}]
    if any(each.tool != step.tool for each in informative):
        return None
    proposal, *notes = await propose(state, step, item, None, bench)
    if not isinstance(proposal, e.ActionProposed) or any(proposal.action.call == each.call for each in ahead):
        return None
    # After a call of the same tool, a made-up value may stand in for what that call will return.
    is_guess = any(origin.source == "nowhere" for origin in proposal.action.origins.values())
    return None if informative and is_guess else (proposal, notes)


def _next_independent_call(state: State, previous: Action) -> tuple[Step | None, int | None]:
    """The step and item right after a waiting call, if it needs nothing that the waiting ones will return."""
    if state.outline.is_shared:
        return None, None  # Its ready steps are all proposed anyway.
    places = state.outline.places
    slots = (
        (step, item)
        for step in state.plan.steps[places[previous.step] :]
        for item in (range(len(items_of(step.for_each, state.results))) if step.for_each else [None])
        if step.id != previous.step or (item or 0) > (previous.item or 0)
    )
    step, item = next(slots, (None, None))
    tool = state.tools.get(step.tool or "") if step else None
    if step is None or tool is None or state.tries(step.id, item) or previous.tool in tool.requires:
        return None, None
    progress = state.progress_of(step.id)
    is_ready = all(each in state.results for each in steps_used_by(state.as_prepared(step), places))
    if not is_ready or progress.outcome or (progress.actions and not step.for_each):
        return None, None
    is_unjudged = step.when and (not progress.condition_met or is_about_item(step.when))
    if is_unjudged or (step.for_each and lone_sentence(step.for_each, state.results)):
        return None, None
    return step, item
