"""Looking for what is wrong with a plan, or with a step's calls: first in code, then by the reviewer."""

import asyncio
from collections.abc import Sequence

from ropeteam.oversight.action_checks import Card, check_action, check_choices, cut_short, partial_list
from ropeteam.oversight.history import History
from ropeteam.oversight.plans import fixes
from ropeteam.oversight.plans.checks import check_plan
from ropeteam.oversight.plans.index import IndexedPlan
from ropeteam.room import events as e
from ropeteam.room.gate.evidence import evidence_for
from ropeteam.room.secrets import masked_arguments, masked_evidence, masker_for
from ropeteam.room.state import State
from ropeteam.room.teammate.call_values import Slot
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.results import root_of, roots_in
from ropeteam.values.action import Action
from ropeteam.values.errors import ModelError, Unscripted
from ropeteam.values.finding import ActionFinding, Finding, Fix, Review
from ropeteam.values.model import Model
from ropeteam.values.plan import DeleteStep, Plan


def index_of(plan: Plan, state: State) -> IndexedPlan:
    said = [*(each.request for each in state.earlier), *state.said]
    tools, masker = list(state.tools.values()), masker_for(state)
    return IndexedPlan(
        plan, tools, today=state.today, said=said, finished=state.finished_steps, masker=masker
    )


def plan_findings(plan: Plan, state: State) -> list[Finding]:
    """Those of code, and those stored with a study's prepared plan."""
    indexed = index_of(plan, state)
    findings = check_plan(indexed)
    findings += [
        Finding(
            kind="no_tool",
            step=step.id,
            message="No tool on offer does what this step says.",
            fix=fixes.handover(step),
        )
        for step in indexed.open
        if step.kind == "call" and not step.tool
    ]
    stored = state.prepared.findings if state.prepared else ()
    standing = [each for each in stored if (step := plan.step(each.step)) and state.is_as_prepared(step)]
    return with_more(findings, [*_lost_references(plan, state), *standing], plan)


def with_more(findings: Sequence[Finding], more: Sequence[Finding], plan: Plan) -> list[Finding]:
    """In the order of the steps, and with no second finding of a kind on a step."""
    found, ids = {(each.step, each.kind) for each in findings}, [step.id for step in plan.steps]
    both = [*findings, *(each for each in more if (each.step, each.kind) not in found)]
    return sorted(both, key=lambda each: ids.index(each.step))


async def reviewers_findings(indexed: IndexedPlan, model: Model) -> list[Finding]:
    """Raises ModelError."""
    from ropeteam.oversight.plans.review import findings_in, review_plan, what_it_misses

    if not (indexed.request and indexed.open):
        return []
    doubted = findings_in(await review_plan(indexed, model), indexed)
    missed = await asyncio.to_thread(what_it_misses, model, indexed)
    return with_more(doubted, missed, Plan(steps=indexed.steps))


async def plan_reviewed(state: State, bench: Workbench) -> tuple[list[Finding], list[e.Noted]]:
    """The reviewer's findings, or a note that it gave none."""
    try:
        return await reviewers_findings(index_of(state.plan, state), await bench.reviewer(state)), []
    except ModelError as error:
        why = "" if isinstance(error, Unscripted) else f" {error}"
        return [], [e.Noted(text=f"No model reviewed the plan.{why}")]


def _lost_references(plan: Plan, state: State) -> list[Finding]:
    """Only the room knows that `{{notes}}` named a step which has left the plan."""
    gone = {step.id for step in state.former_steps if not plan.step(step.id)}
    return [
        Finding(
            kind="prerequisite",
            step=step.id,
            message=f"Step '{step.id}' uses the result of '{lost[0]}', which is no longer in the plan.",
            fix=Fix(label="Remove the step", edits=(DeleteStep(step=step.id),)),
        )
        for step in (plan.steps if gone else ())
        if (lost := roots_in(dict(step.arguments), gone))
    ]


def card_of(state: State, actions: Sequence[Action]) -> Card:
    step = state.step(actions[0].step)
    own_words = step.words if step and step.author == "person" else ""
    calls = [each.arguments for each in actions]
    evidence = evidence_for(state, calls, whole=True) if state.gate else state.evidence
    history = History(evidence, list(state.tools.values()), own_words, masker_for(state))
    return Card(state.tools[actions[0].tool], calls, history)


def masked_card(card: Card, state: State) -> Card:
    """As a reviewer may read it."""
    masker = masker_for(state)
    evidence = masked_evidence(card.history.evidence, masker, state)
    history = History(evidence, card.history.tools, masker.text(card.history.step_words))
    return Card(
        card.tool, [masked_arguments(card.tool.name, each, masker, state) for each in card.calls], history
    )


async def examined(state: State, slot: Slot, events: list[e.Event], bench: Workbench) -> list[e.Event]:
    """The same events, with findings on the effects that they propose."""
    actions = [each.action for each in events if isinstance(each, e.ActionProposed)]
    if not (actions and state.settings.findings) or slot.tool.effect == "read":
        return events
    step = slot.step
    is_chosen = state.needs_model(step) or bool(slot.feedback) or state.is_as_prepared(step)
    if is_chosen:
        card = card_of(state, actions)
        card.is_open = bool(step.for_each)
        found = [check_action(card, each.arguments, each.origins) for each in actions]
    else:
        found = [_of_a_fixed_call(state, slot, each) for each in actions]
    doubts: Sequence[ActionFinding] = ()
    review: Review | None = None
    is_accepted = all(state.was_accepted(each) for each in actions)
    is_wanted = (is_chosen or bench.has_reviewer(state)) and state.settings.execution != "auto"
    if is_wanted and not (state.prepared or is_accepted or all(found)):
        doubts, review = await reviewed(state, actions, bench)
    changes = {
        action.id: {"findings": (*own, *doubts, *action.findings), "review": review}
        for action, own in zip(actions, found, strict=True)
    }
    return [
        each.model_copy(update={"action": each.action.model_copy(update=changes[each.action.id])})
        if isinstance(each, e.ActionProposed)
        else each
        for each in events
    ]


def _of_a_fixed_call(state: State, slot: Slot, action: Action) -> list[ActionFinding]:
    """Its plan chose its values, and was checked. What is left is what has happened since."""
    findings = []
    made = (each for each in state.with_call_of(action) if each.status == "done")
    if any(int(each.id[1:]) >= state.first_action for each in made) and action.effect == "irreversible":
        findings.append(
            ActionFinding(kind="duplicate_effect", message="The same call has already been made.")
        )
    step = slot.step
    picked = [name for name, value in step.arguments.items() if roots_in(value, state.results)]
    if picked and not step.for_each:  # A reference such as `{{found.0.id}}` takes a row unseen.
        findings += check_choices(card_of(state, [action]), action.arguments, picked)
    source = slot.step.for_each and root_of(slot.step.for_each.strip("{} "), state.results)
    if source and not state.progress_of(slot.step.id).actions:
        history = card_of(state, [action]).history
        tables = (table for table in history.tables if table.result.step == source)
        findings += [partial_list(table) for table in tables if cut_short(table, history)][:1]
    return findings


async def reviewed(
    state: State, actions: Sequence[Action], bench: Workbench
) -> tuple[list[ActionFinding], Review]:
    from ropeteam.oversight.reviewer import review_card

    bench.watcher.on_activity(f"Reviewing {actions[0].tool}")
    card = masked_card(card_of(state, actions), state)
    try:
        return (await review_card(card, await bench.reviewer(state))).findings(), "done"
    except ModelError as error:
        return [], "not_run" if isinstance(error, Unscripted) else "failed"
