"""Proposing the call for a step: fixed values first, then the model for the rest."""

import json
import re
from contextlib import suppress

from ropeteam.execution.conditions import items_of
from ropeteam.execution.origins import trace
from ropeteam.room import events as e
from ropeteam.room.actions import new_action
from ropeteam.room.questions import ask_for_values, values_ahead
from ropeteam.room.state import State, Tracked
from ropeteam.room.workbench import Workbench
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments, Json
from ropeteam.values.origin import Origin
from ropeteam.values.plan import Step
from ropeteam.values.references import ITEM, BrokenReference, as_text, resolve, root_of, roots_in
from ropeteam.values.schemas import argument_problems
from ropeteam.values.tool import Call, ToolSpec

MAX_REVISIONS = 2
MAX_QUESTIONS_FOR_A_STEP = 2

Origins = dict[str, Origin]


async def propose(state: State, step: Step, item: int | None, bench: Workbench) -> list[e.Event]:
    tries = state.tries(step.id, item)
    last = tries[-1] if tries else None
    feedback = last.feedback if last else ""
    tool = _tool_named_in(feedback, state) or state.tools.get(last.action.tool if last else step.tool or "")
    if tool is None:
        return fail_step(
            step, f"The tool {step.tool} is gone." if step.tool else "No tool matches this step."
        )
    if last and last.redo and last.action.tool == tool.name:
        before, before_origins = dict(last.action.arguments), dict(last.action.origins)
    else:
        try:
            before, before_origins = fixed_values(state, step, item) if tool.name == step.tool else ({}, {})
        except BrokenReference as error:
            return fail_step(step, f"It can't use an earlier result: {error}.")
    arguments, origins = dict(before), dict(before_origins)

    if feedback or (state.needs_model(step) and not (last and last.redo)):
        from ropeteam.execution.fill import fill_arguments

        bench.watcher.on_activity(f"Filling in {tool.name}")
        # Feedback may change any value, even a fixed one, except a secret that it doesn't name.
        unnamed = {name: value for name, value in before.items() if not _names(feedback, name)}
        fixed = (
            {name: value for name, value in unnamed.items() if name in tool.secrets} if feedback else before
        )
        row = _item(state, step, item)
        model, evidence = await bench.model(state), state.evidence
        filled = await fill_arguments(step, tool, evidence, model, bench.embedder, fixed=fixed, item=row)
        fresh = {name: value for name, value in filled.arguments.items() if name not in filled.missing}
        kept = {name: value for name, value in before.items() if name in unnamed or name in tool.required}
        answered = _answers_given(state, step, tool, filled.missing)
        arguments = kept | fresh | answered
        origins = filled.origins | dict.fromkeys(answered, Origin(source="person"))
        origins |= {
            name: origin for name, origin in before_origins.items() if arguments.get(name) == before[name]
        }
        if missing := [name for name in filled.missing if name not in arguments]:
            return _ask_or_give_up(state, step, missing, last)

    repairing = last.action if last and last.action.status == "failed" and not last.redo else None
    problems = argument_problems(tool, arguments)
    if repairing and (problems or any(each.action.arguments == arguments for each in tries)):
        return after_failure(state, step, repairing)
    if problems:
        return fail_step(step, f"Its arguments don't fit {tool.name}: {'; '.join(problems)}.")
    call = Call(tool=tool.name, arguments=arguments)
    action = new_action(
        state, step.id, item, call, {name: origins[name] for name in arguments if name in origins}
    )
    return [e.ActionProposed(action=action, cautions=_cautions(tries, action, feedback))]


def fixed_values(state: State, step: Step, item: int | None) -> tuple[Arguments, Origins]:
    """The step's fixed values with their references resolved, and where each came from."""
    results = state.results | ({ITEM: _item(state, step, item)} if item is not None else {})
    origins: Origins = {}
    for name, written in step.arguments.items():
        roots = [
            root_of((step.for_each or "").strip("{} "), state.results)
            if root == ITEM and item is not None
            else root
            for root in roots_in(written, results)
        ]
        called = [each.id for each in state.plan.steps if each.id in roots and each.kind != "question"]
        noted = step.origins.get(name)
        if called:
            origins[name] = Origin(source="result", step=called[-1])
        elif noted and noted.source != "request":
            origins[name] = noted
        elif not noted and (roots or step.author == "person"):
            origins[name] = Origin(source="person")
        else:
            origins[name] = trace(written, step, state.evidence)
    tool = state.tools[step.tool or ""]
    arguments = {name: resolve(written, results) for name, written in step.arguments.items()}
    referred = {name: value for name, value in arguments.items() if value != step.arguments[name]}
    return arguments | {name: _as_parameter(tool, name, value) for name, value in referred.items()}, origins


def after_failure(state: State, step: Step, action: Action) -> list[e.Event]:
    """When no repair of the call is left: a revised plan if the model has a say in this one, else the end."""
    error = as_text(action.result)
    if action.author == "teammate" and state.uses_model and state.repairs < MAX_REVISIONS:
        return [e.RevisionAsked(text=error, failed=step.id)]
    return fail_step(step, error)


def fail_step(step: Step, why: str) -> list[e.Event]:
    return [e.StepEnded(step=step.id, outcome="failed", note=why), e.RoomEnded(status="failed")]


def _ask_or_give_up(state: State, step: Step, missing: list[str], last: Tracked | None) -> list[e.Event]:
    if last and last.action.status == "failed" and not last.redo:
        return after_failure(state, step, last.action)
    if len(state.progress_of(step.id).answers) >= MAX_QUESTIONS_FOR_A_STEP:
        return fail_step(step, f"I still have no value for {', '.join(missing)}. Set it in the plan.")
    later = [pair for pair in values_ahead(state) if pair[0] != step.id]
    return [ask_for_values(state, [*((step.id, name) for name in missing), *later], (step.id,))]


def _answers_given(state: State, step: Step, tool: ToolSpec, missing: tuple[str, ...]) -> Arguments:
    """Where a person was asked for just one value, their reply is that value."""
    replies = {wait.parameters: text for wait, text in state.progress_of(step.id).answers}
    values = {name: _as_parameter(tool, name, replies[name,]) for name in missing if (name,) in replies}
    return {
        name: value
        for name, value in values.items()
        if not argument_problems(tool, {name: value}, partial=True)
    }


def _as_parameter(tool: ToolSpec, name: str, value: Json) -> Json:
    """Servers return numbers as text and ids as numbers. Use the spelling that the parameter takes."""
    spellings = [value, as_text(value)] if value is not None else [value]
    with suppress(ValueError, RecursionError):
        spellings += [json.loads(value, parse_constant=str)] if isinstance(value, str) else []
    return next(
        (each for each in spellings if not argument_problems(tool, {name: each}, partial=True)), value
    )


def _item(state: State, step: Step, item: int | None) -> Json:
    return None if item is None else items_of(step.for_each or "", state.results)[item]


def _tool_named_in(feedback: str, state: State) -> ToolSpec | None:
    """The tool that a person's feedback tells the teammate to use: "use refund_card instead"."""
    for tool in state.tools.values():
        name = f"(?:{re.escape(tool.name)}|{re.escape(tool.bare_name)})"
        if re.search(
            rf"(?<!n't )(?<!not )\b(use|call|try|with) (the )?[`'\"]?{name}(?![\w-])", feedback, re.I
        ):
            return tool
    return None


def _names(feedback: str, parameter: str) -> bool:
    return parameter.replace("_", " ").lower() in feedback.replace("_", " ").lower()


def _cautions(tries: list[Tracked], action: Action, feedback: str) -> tuple[str, ...]:
    cautions = ["This is my new proposal, after your feedback."] if feedback else []
    for earlier in tries:
        if earlier.action.status == "done" and "read" not in (earlier.action.effect, action.effect):
            cautions.append(
                f"{earlier.action.id} already ran for this step, so this would be a second effect."
            )
    return tuple(cautions)
