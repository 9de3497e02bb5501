"""The values of a step's calls: fixed ones first, then the model for the rest."""

from functools import partial
from typing import TYPE_CHECKING

from ropeteam.execution.open_call import OpenCall, text_of
from ropeteam.execution.query import QUERY, describe, tables_in
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate import lesson_work
from ropeteam.room.teammate.briefing import briefing_of, without_results
from ropeteam.room.teammate.call_values import Draft, Slot, Values, fixed_values, item_of, results_in
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.text.masking import MASK
from ropeteam.text.parameters import argument_problems, in_parameter_type, parameters_of
from ropeteam.text.results import as_text
from ropeteam.values.base import Arguments, Json
from ropeteam.values.model import profile_of
from ropeteam.values.origin import Evidence, Origin
from ropeteam.values.plan import Step
from ropeteam.values.tool import ToolSpec

if TYPE_CHECKING:  # The questions load when the model is first needed.
    from ropeteam.execution.fill import Filled


async def tool_for(state: State, step: Step, last: Tracked | None, bench: Workbench) -> ToolSpec | None:
    tool = state.tools.get(last.action.tool if last else step.tool or "")
    if tool is None or last is None or not last.feedback:
        return tool
    from ropeteam.execution.fill import tool_wanted

    briefing = await briefing_of(state, bench, evidence=without_results(state.evidence))
    return await tool_wanted(last.feedback, tool, state.tools_on, briefing)


def starting_values(state: State, slot: Slot) -> Values:
    step, item, tool, last = slot
    if last is None or last.action.tool != tool.name or last.action.item != item:
        return fixed_values(state, step, item) if tool.name == step.tool else Values({}, {})
    # The last try may hold a person's change to a fixed value, which a repair must not take back.
    names = [name for name in last.action.arguments if last.redo or name in step.fixed]
    origins = {name: origin for name, origin in last.action.origins.items() if name in names}
    return Values({name: last.action.arguments[name] for name in names}, origins)


async def drafts_for(
    state: State, slot: Slot, before: Values, bench: Workbench
) -> tuple[list[Draft], tuple[str, ...]]:
    """The calls, and the formulas that they rest on."""
    asks_model = bool(slot.feedback or state.needs_model(slot.step))
    is_checked = (
        slot.tool.effect != "read" and (asks_model or bench.has_reviewer(state)) and not state.prepared
    )
    if not (asks_model or is_checked):
        return [Draft(before)], ()
    bearing = await lesson_work.lessons_for_step(state, slot, bench, asks_model)
    evidence = state.evidence.model_copy(update={"lessons": bearing})
    # Feedback may change any value, even a fixed one.
    fixed = {} if slot.feedback else before.arguments
    fill = partial(_filled, state, slot, bench)
    drafts, formulas = await fill(before, fixed, evidence) if asks_model else ([Draft(before)], ())
    if not (bearing and drafts):
        return drafts, formulas
    from ropeteam.room.teammate.lesson_mending import Mender

    mender = Mender(state, slot, bench, evidence, before, fill)
    may_mend = is_checked and asks_model and not slot.feedback
    if may_mend:
        drafts = await mender.with_requested_numbers(drafts)
    broken = await lesson_work.broken_lessons(state, slot, drafts, bearing, bench) if is_checked else []
    if broken and may_mend and len(drafts) == 1:
        again, more = await mender.mended(drafts[0], broken)
        still = await lesson_work.broken_lessons(state, slot, [again], bearing, bench) if again else broken
        # A small reviewer often doubts a call that was mended well. The call then keeps its caution.
        if again and (still == [] or profile_of(await bench.reviewer(state)).wants_narrow_questions):
            drafts, formulas, broken = [again], tuple(dict.fromkeys((*formulas, *more))), still
    return [lesson_work.with_outcome(state, slot, each, bearing, broken) for each in drafts], formulas


async def _filled(
    state: State, slot: Slot, bench: Workbench, before: Values, fixed: Arguments, evidence: Evidence
) -> tuple[list[Draft], tuple[str, ...]]:
    from ropeteam.execution.fill import choose_calls

    bench.watcher.on_activity(f"Filling in {slot.tool.name}")
    briefing = await briefing_of(state, bench, evidence=evidence, lessons=evidence.lessons)
    call = OpenCall(slot.step, slot.tool, evidence, fixed, briefing, item_of(state, slot.step, slot.item))
    is_one = slot.item is not None or slot.is_repair
    calls, formulas, disputed = await choose_calls(call, *_notes(state, slot), one=is_one)
    drafts: list[Draft] = []
    for filled in calls:
        struck = tuple(name for name in filled.removed if name in disputed)
        values = _merged(state, slot, before, filled, struck)
        left_out = tuple(name for name in filled.left_out if name not in values.arguments)
        # An answer may have made two calls the same.
        if all(each.arguments != values.arguments for each in drafts):
            drafts.append(Draft(values, left_out, filled.doubtful, struck))
    return drafts, formulas


def _notes(state: State, slot: Slot) -> list[str]:
    """What the model is told beside the step."""
    from ropeteam.asking.rendering import call_text

    step, last = slot.step, slot.last
    notes = [text_of("tables", tables=describe(tables_in(results_in(state))))] if slot.tool == QUERY else []
    if last and last.feedback:
        is_card = last.action.item != slot.item
        card = [state.actions[each].action for each in state.progress_of(step.id).actions]
        items = state.progress_of(step.id).items or ()
        unsent = (
            [each for each in card if each.item in items and each.status != "done"]
            if is_card
            else [last.action]
        )
        proposed = ", ".join(call_text(each.tool, each.arguments) for each in unsent)
        notes.append(text_of("feedback", call=proposed, feedback=last.feedback))
    elif last:
        notes.append(text_of("repair", call=call_text(last.action.tool, last.action.arguments)))
    return notes


def _merged(state: State, slot: Slot, before: Values, filled: "Filled", disputed: tuple[str, ...]) -> Values:
    """The model's values over those that the call had."""
    tool = slot.tool
    kept = {n: v for n, v in before.arguments.items() if n not in filled.removed or n in tool.required}
    given = {
        name: value
        for name, value in filled.arguments.items()
        # A saved plan's request has a mask where its secret was, and the model may copy that.
        if MASK not in as_text(value)
        if not (name in tool.secrets and name in kept and as_text(value) not in slot.feedback)
    }
    if state.is_lookup(slot.step.id):  # A filter that nobody gave may hide the very row that is wanted.
        given = {
            n: v
            for n, v in given.items()
            if n in tool.required or filled.origins[n].source != "nowhere" or not _is_date(tool, n)
        }
    arguments = kept | given
    wanted = [name for name in (*tool.required, *filled.left_out, *disputed) if name not in arguments]
    answered = _answers_given(state, slot.step, tool, wanted)
    origins = {
        name: before.origins.get(name) if name in kept and value == kept[name] else filled.origins.get(name)
        for name, value in arguments.items()
    } | dict.fromkeys(answered, Origin(source="person"))
    return Values(arguments | answered, {name: origin for name, origin in origins.items() if origin})


def _is_date(tool: ToolSpec, name: str) -> bool:
    return any(each.name == name and each.takes_date for each in parameters_of(tool))


def _is_a_phrase(value: Json) -> bool:
    """Several words with no figure, such as "no idea", are no id or address."""
    return len(as_text(value).split()) > 1 and not any(map(str.isdigit, as_text(value)))


def _answers_given(state: State, step: Step, tool: ToolSpec, missing: list[str]) -> Arguments:
    """Where a person was asked for just one value, their reply is that value."""
    replies = {wait.parameters: text for wait, text in state.progress_of(step.id).answers}
    values = {name: in_parameter_type(tool, name, replies[name,]) for name in missing if (name,) in replies}
    ids = {each.name for each in parameters_of(tool) if each.kind == "identifier" or each.is_email}
    return {
        name: value
        for name, value in values.items()
        if not argument_problems(tool, {name: value}, partial=True)
        if name not in ids or not _is_a_phrase(value)
    }
