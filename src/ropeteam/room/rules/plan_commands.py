"""People's changes to the plan. Each brings the plan back to a person, checked again."""

from collections.abc import Sequence

from ropeteam.execution.query import with_query
from ropeteam.planning.edits import apply_edits, check_order, credit_person, relinked
from ropeteam.planning.plan_file import with_full_names
from ropeteam.room import events as e
from ropeteam.room.refusals import Outdated
from ropeteam.room.secrets import masked_step, masker_for
from ropeteam.room.state import State
from ropeteam.text.masking import MASK
from ropeteam.text.parameters import argument_problems, in_parameter_type
from ropeteam.text.results import ITEM, leaves, roots_in
from ropeteam.values.errors import BadInput
from ropeteam.values.finding import Finding, Fix
from ropeteam.values.plan import MAX_TEXT_CHARS, ChangeStep, Edit, Plan, Step
from ropeteam.values.tool import ToolSpec, find_tool


def edit_plan(state: State, edits: Sequence[Edit]) -> list[e.Event]:
    return _set(state, _as_changed_by_person(apply_edits(state.plan, edits), state), "edited")


def apply_fix(state: State, index: int) -> list[e.Event]:
    if not 0 <= index < len(state.findings):
        raise BadInput(f"There is no such finding: the plan has {len(state.findings)}.")
    if (fix := state.findings[index].fix) is None:
        raise BadInput("That finding has no ready fix. Edit the step, or say what to change.")
    return _set(state, apply_edits(state.plan, fix.edits), "edited")


def undo_edit(state: State) -> list[e.Event]:
    if not state.earlier_plans:
        raise BadInput("There is no edit to undo.")
    return _set(state, state.earlier_plans[-1], "restored")


def return_to_plan(state: State) -> list[e.Event]:
    if any(wait.kind == "plan" for wait in state.waiting.values()):
        return []
    return _set(state, state.plan, "reopened")


def ask_for_revision(state: State, text: str) -> list[e.Event]:
    """Say in words what to change, whether or not the plan is waiting."""
    if not 0 < len(text.strip()) <= MAX_TEXT_CHARS:
        raise BadInput(f"Say what to change, in up to {MAX_TEXT_CHARS:,} characters.")
    refuse_while_in_doubt(state)
    is_open = state.stage in ("unchecked", "checked") and not state.ended
    return [*([] if is_open else return_to_plan(state)), e.RevisionAsked(text=text)]


def replace_plan(state: State, plan: Plan) -> list[e.Event]:
    """Put a whole plan in place. Finished steps stay, whether or not it lists them."""
    left_out = [
        step for step in state.plan.steps if step.id in state.finished_steps and not plan.step(step.id)
    ]
    whole = state.plan.model_copy(update={"steps": (*left_out, *plan.steps)})
    return _set(state, _as_changed_by_person(apply_edits(whole, []), state), "replaced")


def runnable(plan: Plan, tools: Sequence[ToolSpec]) -> Plan:
    """The plan with full tool names, once its tools exist and its fixed values fit them."""
    tools = with_query(tools)
    by_name = {tool.name: tool for tool in tools}
    names = [ITEM, *(step.id for step in plan.steps)]
    steps = with_full_names(plan, tools).steps
    fitted = (_fitted(step, by_name[step.tool], names) if step.tool else step for step in steps)
    return plan.model_copy(update={"steps": tuple(fitted)})


def misfit_values(plan: Plan, tools: Sequence[ToolSpec]) -> list[Finding]:
    """What `runnable` would refuse in the fixed values, as findings. Unknown tools have their own check."""
    names, findings = [ITEM, *(step.id for step in plan.steps)], []
    for step in plan.steps:
        try:
            tool = find_tool(step.tool or "", tools)
        except BadInput:
            continue
        try:
            _fitted(step, tool, names)
        except BadInput as error:
            freed = ChangeStep(step=step.id, new=step.model_copy(update={"arguments": {}}))
            fix = Fix(label="Correct the values, or leave them to the model", edits=(freed,))
            findings.append(Finding(kind="bad_value", step=step.id, message=str(error), fix=fix))
    return findings


def _fitted(step: Step, tool: ToolSpec, names: Sequence[str]) -> Step:
    plain = {
        # Only whole numbers become text: a file's 1.50 has lost its zero by now.
        name: in_parameter_type(tool, name, value) if type(value) in (str, int) else value
        for name, value in step.arguments.items()
        if not roots_in(value, names)
    }
    if problems := argument_problems(tool, plain, partial=True):
        raise BadInput(f"Step '{step.id}' fixes values that {tool.name} doesn't take: {'; '.join(problems)}.")
    if any(isinstance(leaf, str) and MASK in leaf for leaf in leaves(dict(plain))):
        raise BadInput(f"Step '{step.id}' holds a masked secret ({MASK}). Put the real value in its place.")
    return step.model_copy(update={"arguments": step.arguments | plain})


def refuse_if_changed(state: State, version: int) -> None:
    if state.plan_version != version:
        raise Outdated("Someone has changed the plan since you saw it. Look at it again, then edit.")


def refuse_while_in_doubt(state: State) -> None:
    if running := state.with_status("started"):
        if wait := state.wait_for(running[0].action.id):
            raise BadInput(
                f"Action {wait.action} is under way, and its server asks something. Settle {wait.id} first."
            )
        raise BadInput(f"Action {running[0].action.id} is running. Wait for its result first.")
    for wait in state.waiting.values():
        if wait.kind == "unknown":
            raise BadInput(f"Nobody knows whether {wait.action} happened. Settle {wait.id} first.")


def _set(state: State, plan: Plan, cause: e.PlanCause) -> list[e.Event]:
    refuse_while_in_doubt(state)
    if not plan.steps:
        raise BadInput("A plan needs a step. To drop the whole plan, reject it.")
    plan = check_order(relinked(plan, state.plan))
    for step_id in state.finished_steps:
        if plan.step(step_id) != state.plan.step(step_id):
            raise BadInput(
                f"Step '{step_id}' has already run, so it can't be changed. Add a step with a new id."
            )
    return [e.PlanSet(plan=plan, cause=cause)]


def _as_changed_by_person(plan: Plan, state: State) -> Plan:
    tools = with_query(list(state.tools.values()))
    steps = tuple(_with_secrets(step, state) for step in with_full_names(plan, tools).steps)
    return runnable(credit_person(plan.model_copy(update={"steps": steps}), state.plan), tools)


def _with_secrets(step: Step, state: State) -> Step:
    """People edit a masked copy. What they left as it was shown gets its secrets back."""
    old = state.plan.step(step.id)
    if old is None or old.tool != step.tool:
        return step
    shown = masked_step(old, masker_for(state), state)
    hidden = {name: value for name, value in old.arguments.items() if shown.arguments[name] == MASK}
    arguments = hidden | {
        name: old.arguments[name] if name in old.arguments and value == shown.arguments[name] else value
        for name, value in step.arguments.items()
    }
    words = {"text": old.text, "details": old.details} if step.words == shown.words else {}
    return step.model_copy(update={"arguments": arguments, **words})
