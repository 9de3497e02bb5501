"""Proposing a step's calls: none, one or several.

A missing value is looked up first, and then asked for. No call is proposed twice, and its cautions say why
it goes to a person whatever the mode.
"""

from collections.abc import Sequence

from ropeteam.room import events as e
from ropeteam.room.actions import double_effect_warning, new_action, new_wait
from ropeteam.room.fold import after
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.briefing import briefing_of
from ropeteam.room.teammate.call_values import Draft, Slot
from ropeteam.room.teammate.drafting import drafts_for, starting_values, tool_for
from ropeteam.room.teammate.ending import after_failure, broken_reference, fail_step, give_up, skip_step
from ropeteam.room.teammate.examining import examined
from ropeteam.room.teammate.lesson_work import with_lessons_behind
from ropeteam.room.teammate.step_work import holds_for_item, item_condition
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.matching import same_value
from ropeteam.text.parameters import argument_problems, needs, parameters_of
from ropeteam.text.results import BrokenReference
from ropeteam.values.action import Action
from ropeteam.values.plan import MAX_STEPS, Step, fresh_id
from ropeteam.values.tool import Call, ToolSpec

MAX_LOOKUPS_FOR_A_STEP = 2
MAX_QUESTIONS_FOR_A_STEP = 2
_SENT = ("done", "undone", "unknown")


async def propose(
    state: State, step: Step, item: int | None, last: Tracked | None, bench: Workbench
) -> list[e.Event]:
    if (tool := await tool_for(state, step, last, bench)) is None:
        return fail_step(
            step, f"The tool {step.tool} is gone." if step.tool else "No tool matches this step."
        )
    slot = Slot(step, item, tool, last)
    try:
        before = starting_values(state, slot)
    except BrokenReference as error:
        return broken_reference(step, error)
    if last and last.redo and not last.feedback and last.action.item == item:
        again = _proposed(state, slot, [Draft(before)], last.action.formulas)
        return await examined(state, slot, again, bench)
    cautions: tuple[str, ...] = ()
    if item is not None and last is None and (condition := item_condition(state, step)):
        if (holds := await holds_for_item(state, step, item, condition, bench)) is False:
            return [e.ItemSkipped(step=step.id, item=item)]
        cautions = () if holds else (f"I couldn't tell whether this holds for its item: {condition}",)
    drafts, formulas = await drafts_for(state, slot, before, bench)
    drafts = [each._replace(cautions=(*cautions, *each.cautions)) for each in drafts]
    missing = _missing_from(drafts, tool)
    unknown = [*missing, *(name for each in drafts for name in each.doubtful)]
    if unknown and (lookup := await _lookup_step(state, slot, unknown[0], bench)):
        return [lookup]
    problems = [problem for each in drafts for problem in argument_problems(tool, each.arguments)]
    is_stuck = slot.is_repair and (problems or not drafts or _is_no_repair(state, slot, slot.call(drafts[0])))
    if last and is_stuck:
        return after_failure(state, step, last.action)
    if missing:
        return _ask_or_give_up(state, slot, missing)
    if problems:
        why = f"Its arguments don't fit {tool.name}: {'; '.join(dict.fromkeys(problems))}."
        return give_up(state, step, why)
    new = [each for each in drafts if not _is_settled(state, slot, slot.call(each))]
    if new or state.progress_of(step.id).items is not None:
        return await examined(state, slot, _proposed(state, slot, new, formulas), bench)
    if step.for_each and item is not None:
        return [e.ItemSkipped(step=step.id, item=item)]
    if state.results_of(step.id):
        return [e.StepEnded(step=step.id, outcome="done")]
    note = "Nothing called for it" + (f": {'; '.join(formulas)}." if formulas else ".")
    settled = "Its calls were already made, or left out, in an earlier step."
    return skip_step(step, settled if drafts else note)


def _proposed(state: State, slot: Slot, drafts: Sequence[Draft], formulas: tuple[str, ...]) -> list[e.Event]:
    step, progress = slot.step, state.progress_of(slot.step.id)
    earlier = [item for each in progress.actions if (item := state.actions[each].action.item) is not None]
    events: list[e.Event] = []
    items: Sequence[int | None] = [slot.item]
    if slot.item is None and (len(drafts) != 1 or earlier):
        first = max(earlier, default=-1) + 1
        items = chosen = tuple(range(first, first + len(drafts)))
        events.append(e.CallsChosen(step=step.id, items=chosen))
    elif not drafts and slot.item is not None:
        others = tuple(each for each in progress.items or () if each != slot.item)
        return [e.CallsChosen(step=step.id, items=others)]
    now = after(state, events)
    for item, draft in zip(items, drafts, strict=True):
        origins = with_lessons_behind(state, draft.values.origins)
        action = new_action(now, step.id, item, slot.call(draft), origins)
        action = action.model_copy(update={"formulas": formulas, "findings": draft.findings})
        notes = [note for note in draft.notes if note not in events]
        added = [e.ActionProposed(action=action, cautions=_cautions_for(state, slot, action, draft)), *notes]
        now, events = after(now, added) if len(drafts) > 1 else now, events + added
    return events


def _missing_from(drafts: Sequence[Draft], tool: ToolSpec) -> list[str]:
    wanted = (
        name for each in drafts for name in (*tool.required, *each.disputed) if name not in each.arguments
    )
    missing = list(dict.fromkeys(wanted))
    if tool.effect == "read":
        return missing
    # Without the id that it was meant for, an effect may hit everything.
    ids = [each.name for each in parameters_of(tool) if each.kind == "identifier" and not each.required]
    return missing + [name for name in ids if any(name in each.left_out for each in drafts)]


async def _lookup_step(state: State, slot: Slot, name: str, bench: Workbench) -> e.LookupAdded | None:
    """A reading step that may find a value which nothing gives."""
    from ropeteam.execution.fill import lookup_for

    step, progress = slot.step, state.progress_of(slot.step.id)
    is_spent = len(progress.lookups) >= MAX_LOOKUPS_FOR_A_STEP or len(state.plan.steps) >= MAX_STEPS
    is_for_a_person = progress.answers or name in slot.tool.secrets
    if is_spent or is_for_a_person or state.is_lookup(step.id) or state.prepared:
        return None
    # A tool that takes nothing would only give what it has given.
    ran = {each.action.tool for each in state.with_status("done")}
    spent = {each.name for each in state.tools_on if each.name in ran and not each.properties}
    spent |= {looked.tool for each in progress.lookups if (looked := state.step(each)) and looked.tool}
    is_id = any(each.name == name and each.kind == "identifier" for each in parameters_of(slot.tool))
    spent |= {each.name for each in state.tools_on if is_id and needs(each, name)}
    reads = [
        each for each in state.tools_on if each.effect == "read" and each.name not in (*spent, slot.tool.name)
    ]
    if not reads or not (tool := await lookup_for(name, step, reads, await briefing_of(state, bench))):
        return None
    taken = [*state.earlier_step_ids, *state.outline.places, *(each.id for each in state.former_steps)]
    lookup = Step(
        id=fresh_id(state.tools[tool].bare_name, taken),
        text=f"Look up {name} for: {step.text}"[:1000],
        tool=tool,
        after=step.after,
        chooses=True,
        author="teammate",
    )
    return e.LookupAdded(step=lookup, before=step.id)


def _ask_or_give_up(state: State, slot: Slot, missing: list[str]) -> list[e.Event]:
    step = slot.step
    if state.is_lookup(step.id):  # The person is better asked for the value that it was meant to find.
        return skip_step(step, f"Nothing gives its {', '.join(missing)}.")
    if len(state.progress_of(step.id).answers) >= MAX_QUESTIONS_FOR_A_STEP:
        return fail_step(step, f"I still have no value for {', '.join(missing)}. Set it in the plan.")
    reasons = []
    for name in missing:
        meaning = str(slot.tool.properties.get(name, {}).get("description", "")).strip(". ")
        about = f" ({meaning})" if meaning else ""
        reasons.append(f"What is the value of '{name}'{about} for \"{step.text}\"?")
    return [new_wait(state, "question", reasons, steps=(step.id,), parameters=tuple(missing))]


def _is_settled(state: State, slot: Slot, call: Call) -> bool:
    """Whether a card of several calls has already sent this one, or a person has left it out of one."""
    if slot.item is not None or (slot.last and slot.last.action.item is None):
        return False
    own = (state.actions[each] for each in state.progress_of(slot.step.id).actions)
    if any(_settles(each, call) for each in own):
        return True
    if not (others := _made_by_other_steps(state, slot, call)):
        return False
    # Once something else has changed, as in "on, off and on again", the same call may well be meant.
    made = [each.action for each in state.with_status(*_SENT) if each.action.effect != "read"]
    return others[-1].status == "rejected" or made[-1].step in (others[-1].step, slot.step.id)


def _made_by_other_steps(state: State, slot: Slot, call: Call) -> list[Action]:
    """This effect on the cards of the request's other steps, where it was sent or left out."""
    if not slot.step.chooses or slot.item is not None:
        return []
    return [
        each.action
        for each in state.with_status(*_SENT, "rejected")
        if each.action.step != slot.step.id and each.action.effect != "read" and _settles(each, call)
    ]


def _is_no_repair(state: State, slot: Slot, call: Call) -> bool:
    """Whether it is a call that has failed, or another one of its card."""
    step = slot.step
    tried = state.tries(step.id, slot.item)
    beside = [] if step.for_each else state.latest_tries(step.id).values()
    return any(each.action.call == call for each in (*tried, *beside))


def _settles(tracked: Tracked, call: Call) -> bool:
    action = tracked.action
    is_over = action.status in _SENT or tracked.rejection in ("rejected", "overridden")
    return is_over and action.item is not None and not action.undoes and action.call == call


def _cautions_for(state: State, slot: Slot, action: Action, draft: Draft) -> tuple[str, ...]:
    cautions = list(draft.cautions)
    if slot.last and slot.feedback and action.item == slot.item and action.call == slot.last.action.call:
        cautions.append("I couldn't turn your feedback into a change. Reword it, or override the call.")
    elif slot.feedback:
        cautions.append("This is my new proposal, after your feedback.")
    elif slot.item is None and slot.last is None and _had_feedback(state, slot):
        cautions.append("I chose this step's calls again. Check that they still follow your feedback.")
    if others := _made_by_other_steps(state, slot, action.call):
        cautions.append(f"The same call has already been made, as {others[-1].id}.")
    for earlier in state.tries(slot.step.id, slot.item):
        if earlier.action.status == "done" and "read" not in (earlier.action.effect, action.effect):
            cautions.append(
                f"{earlier.action.id} already ran for this step, so this would be a second effect."
            )
    cautions += cautions_of_doubt(state, action)
    if action.effect != "read" and not slot.feedback:
        cautions += [
            f"The plan showed another value for {name}."
            for name, shown in slot.step.arguments.items()
            if name not in slot.step.fixed and not same_value(shown, action.arguments.get(name), state.today)
        ]
    if action.effect != "read" and state.extensions and state.settings.execution == "auto":
        unseen = [name for name, each in action.origins.items() if each.source not in ("request", "person")]
        if unseen:
            cautions.append(
                f"This step was added after a look, and its plan didn't show {', '.join(unseen)}."
            )
    if draft.left_out and action.effect != "read" and state.settings.execution == "adaptive":
        cautions.append(f"I left out {', '.join(draft.left_out)}, because nothing gives a value for it.")
    return tuple(cautions)


def cautions_of_doubt(state: State, action: Action) -> list[str]:
    cautions = [double_effect_warning(each) for each in _in_doubt(state, action)][-1:]
    if state.may_have_gone_on and action.effect != "read":
        cautions.append("The room came back from a backup, and may have sent this since. Check that first.")
    return cautions


def _in_doubt(state: State, action: Action) -> list[Action]:
    """Effects of the same tool, with a value in common, of which nobody knows whether they happened."""
    retried = {state.asked[each.wait].action for _, each in state.decisions if each.decision == "retry"}
    unknown = (state.actions[each].action for each in state.rare if each not in retried)
    return [
        each
        for each in unknown
        if each.status == "unknown" and each.tool == action.tool and each.effect != "read"
        if not each.arguments
        or any(same_value(v, action.arguments.get(name), state.today) for name, v in each.arguments.items())
    ]


def _had_feedback(state: State, slot: Slot) -> bool:
    return any(state.actions[each].feedback for each in state.progress_of(slot.step.id).actions)
