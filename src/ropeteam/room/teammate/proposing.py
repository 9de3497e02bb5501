"""Proposing a step's calls: none, one or several."""

from collections.abc import Sequence

from ropeteam.room import events as e
from ropeteam.room.actions import new_action
from ropeteam.room.fold import after
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.call_values import Draft, Slot
from ropeteam.room.teammate.cautions import cautions_for, is_no_repair, is_settled
from ropeteam.room.teammate.drafting import drafts_for, starting_values, tool_for
from ropeteam.room.teammate.ending import after_failure, broken_reference, fail_step, give_up
from ropeteam.room.teammate.examining import examined
from ropeteam.room.teammate.lesson_work import with_lessons_behind
from ropeteam.room.teammate.questions import ask_or_give_up, lookup_step, missing_from
from ropeteam.room.teammate.step_work import holds_for_item, item_condition
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.parameters import argument_problems
from ropeteam.text.results import BrokenReference
from ropeteam.values.plan import Step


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
    missing = missing_from(drafts, tool)
    unknown = [*missing, *(name for each in drafts for name in each.doubtful)]
    if unknown and (lookup := await lookup_step(state, slot, unknown[0], bench)):
        return [lookup]
    problems = [problem for each in drafts for problem in argument_problems(tool, each.arguments)]
    is_stuck = slot.is_repair and (problems or not drafts or is_no_repair(state, slot, slot.call(drafts[0])))
    if last and is_stuck:
        return after_failure(state, step, last.action)
    if missing:
        return ask_or_give_up(state, slot, missing)
    if problems:
        why = f"Its arguments don't fit {tool.name}: {'; '.join(dict.fromkeys(problems))}."
        return give_up(state, step, why)
    new = [each for each in drafts if not is_settled(state, slot, slot.call(each))]
    if new or state.progress_of(step.id).items is not None:
        return await examined(state, slot, _proposed(state, slot, new, formulas), bench)
    if step.for_each and item is not None:
        return [e.ItemSkipped(step=step.id, item=item)]
    if state.results_of(step.id):
        return [e.StepEnded(step=step.id, outcome="done")]
    note = "Nothing called for it" + (f": {'; '.join(formulas)}." if formulas else ".")
    settled = "Its calls were already made, or left out, in an earlier step."
    return [e.StepEnded(step=step.id, outcome="skipped", note=settled if drafts else note)]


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
        added = [e.ActionProposed(action=action, cautions=cautions_for(state, slot, action, draft)), *notes]
        now, events = after(now, added) if len(drafts) > 1 else now, events + added
    return events
