"""Proposing the call for a step: fixed values first, then the model for the rest."""

import re

from ropeteam.execution.blank import Blank
from ropeteam.room import events as e
from ropeteam.room.actions import new_action
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.fixed_values import Values, fixed_values, item_of
from ropeteam.room.teammate.questions import Missing, ask_for_values, values_ahead
from ropeteam.room.teammate.taught import Taught, followed, lessons_for, untaught, with_lessons_behind
from ropeteam.room.teammate.workbench import Workbench
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments
from ropeteam.values.masking import MASK
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Step
from ropeteam.values.references import BrokenReference, as_text
from ropeteam.values.schemas import argument_problems, in_parameter_type
from ropeteam.values.tool import Call, ToolSpec

MAX_REVISIONS = 2
MAX_QUESTIONS_FOR_A_STEP = 2


async def propose(state: State, step: Step, item: int | None, bench: Workbench) -> list[e.Event]:
    tries = state.tries(step.id, item)
    last = tries[-1] if tries else None
    feedback = last.feedback if last else ""
    tool = _tool_named_in(feedback, state) or state.tools.get(last.action.tool if last else step.tool or "")
    if tool is None:
        return fail_step(
            step, f"The tool {step.tool} is gone." if step.tool else "No tool matches this step."
        )
    try:
        values = _starting_values(state, step, item, tool, last)
    except BrokenReference as error:
        return broken_reference(step, error)
    is_repeat = not feedback and last is not None and last.redo
    taught, left_out = Taught(values), tuple[str, ...]()
    if not is_repeat:
        taught, left_out = await _completed(state, step, item, tool, values, feedback, bench)
    values = taught.values
    problems = argument_problems(tool, values.arguments)
    is_repair = last is not None and last.action.status == "failed" and not last.redo
    if last and is_repair and (problems or any(each.action.arguments == values.arguments for each in tries)):
        return after_failure(state, step, last.action)
    if missing := [name for name in tool.required if name not in values.arguments]:
        return _ask_or_give_up(state, step, missing, await untaught(state, values_ahead(state), bench))
    if problems:
        return fail_step(step, f"Its arguments don't fit {tool.name}: {'; '.join(problems)}.")
    call, origins = (
        Call(tool=tool.name, arguments=values.arguments),
        with_lessons_behind(state, values.origins),
    )
    action = new_action(state, step.id, item, call, origins)
    cautions = (*_cautions(tries, action, feedback), *taught.cautions)
    if left_out and action.effect != "read" and state.settings.execution == "adaptive":
        cautions += (f"I left out {', '.join(left_out)}, because nothing gives a value for it.",)
    return [e.ActionProposed(action=action, cautions=cautions), *taught.notes]


def after_failure(state: State, step: Step, action: Action) -> list[e.Event]:
    """When no repair of the call is left: a revised plan if the model has a say in this one, else the end."""
    error = as_text(action.result)
    if action.author == "teammate" and state.uses_model and state.repairs < MAX_REVISIONS:
        return [e.RevisionAsked(text=error, failed=step.id)]
    return fail_step(step, error)


def fail_step(step: Step, why: str) -> list[e.Event]:
    return [e.StepEnded(step=step.id, outcome="failed", note=why), e.RoomEnded(status="failed")]


def broken_reference(step: Step, error: BrokenReference) -> list[e.Event]:
    return fail_step(step, f"It can't use an earlier result: {error}.")


def _starting_values(
    state: State, step: Step, item: int | None, tool: ToolSpec, last: Tracked | None
) -> Values:
    if last is None or last.action.tool != tool.name:
        return fixed_values(state, step, item) if tool.name == step.tool else Values({}, {})
    # The last try may hold a person's change to a fixed value, which a repair must not take back.
    names = [name for name in last.action.arguments if last.redo or name in step.arguments]
    origins = {name: origin for name, origin in last.action.origins.items() if name in names}
    return Values({name: last.action.arguments[name] for name in names}, origins)


async def _completed(
    state: State,
    step: Step,
    item: int | None,
    tool: ToolSpec,
    before: Values,
    feedback: str,
    bench: Workbench,
) -> tuple[Taught, tuple[str, ...]]:
    """The values, and the optional arguments that are left out because the model made them up."""
    row = item_of(state, step, item)
    bearing = await lessons_for(state, step, tool, row, bench)
    if not (bearing or feedback or state.needs_model(step)):
        return Taught(before), ()
    evidence = state.evidence.model_copy(update={"lessons": bearing})
    # Feedback may change any value, even a fixed one, except a secret that it doesn't name.
    unnamed = {name: value for name, value in before.arguments.items() if not _names(feedback, name)}
    fixed = {name: value for name, value in unnamed.items() if name in tool.secrets or not feedback}
    blank = Blank(step, tool, evidence, fixed, row)
    if not feedback and not state.needs_model(step):
        return await followed(state, blank, before, None), ()
    from ropeteam.execution.fill import fill_arguments

    bench.watcher.on_activity(f"Filling in {tool.name}")
    model = await bench.model(state)
    filled = await fill_arguments(step, tool, evidence, model, fixed=fixed, item=row)
    kept = {name: value for name, value in before.arguments.items() if name in (*unnamed, *tool.required)}
    # A saved plan's request has a mask where its secret was, and the model may copy that.
    arguments = kept | {name: value for name, value in filled.arguments.items() if MASK not in as_text(value)}
    answered = _answers_given(state, step, tool, [name for name in tool.required if name not in arguments])
    origins = {
        name: before.origins.get(name) if name in kept and value == kept[name] else filled.origins.get(name)
        for name, value in arguments.items()
    } | dict.fromkeys(answered, Origin(source="person"))
    values = Values(arguments | answered, {name: origin for name, origin in origins.items() if origin})
    taught = await followed(state, blank, values, model)
    return taught, tuple(name for name in filled.left_out if name not in taught.values.arguments)


def _ask_or_give_up(state: State, step: Step, missing: list[str], ahead: Missing) -> list[e.Event]:
    if len(state.progress_of(step.id).answers) >= MAX_QUESTIONS_FOR_A_STEP:
        return fail_step(step, f"I still have no value for {', '.join(missing)}. Set it in the plan.")
    later = [pair for pair in ahead if pair[0] != step.id]
    return [ask_for_values(state, [*((step.id, name) for name in missing), *later], (step.id,))]


def _answers_given(state: State, step: Step, tool: ToolSpec, missing: list[str]) -> Arguments:
    """Where a person was asked for just one value, their reply is that value."""
    replies = {wait.parameters: text for wait, text in state.progress_of(step.id).answers}
    values = {name: in_parameter_type(tool, name, replies[name,]) for name in missing if (name,) in replies}
    return {
        name: value
        for name, value in values.items()
        if not argument_problems(tool, {name: value}, partial=True)
    }


def _tool_named_in(feedback: str, state: State) -> ToolSpec | None:
    """The tool that a person's feedback tells the teammate to use: "use refund_card instead"."""
    for tool in state.tools.values() if feedback else ():
        name = f"(?:{re.escape(tool.name)}|{re.escape(tool.bare_name)})"
        if re.search(
            rf"(?<!n't )(?<!not )\b(use|call|try|with) (the )?[`'\"]?{name}(?![\w-])", feedback, re.I
        ):
            return tool
    return None


def _names(feedback: str, parameter: str) -> bool:
    return bool(re.search(rf"\b{re.escape(parameter.replace('_', ' '))}\b", feedback.replace("_", " "), re.I))


def _cautions(tries: list[Tracked], action: Action, feedback: str) -> tuple[str, ...]:
    cautions = []
    if feedback and action.call == tries[-1].action.call:
        cautions.append("I couldn't turn your feedback into a change. Reword it, or override the call.")
    elif feedback:
        cautions.append("This is my new proposal, after your feedback.")
    for earlier in tries:
        if earlier.action.status == "done" and "read" not in (earlier.action.effect, action.effect):
            cautions.append(
                f"{earlier.action.id} already ran for this step, so this would be a second effect."
            )
    return tuple(cautions)
