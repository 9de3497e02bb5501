"""A room's plan as a plan to run again."""

from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.views.view import shown_plan
from ropeteam.values.masking import MASK
from ropeteam.values.plan import Plan, Step
from ropeteam.values.references import as_text


def saved_plan(state: State) -> Plan:
    """The plan with the values that its actions used, each with its origin. Secrets are left out."""
    plan = shown_plan(plan_as_run(state), state, masker_for(state))
    return plan.model_copy(update={"steps": tuple(map(_without_secrets, plan.steps))})


def plan_as_run(state: State) -> Plan:
    return state.plan.model_copy(update={"steps": tuple(_as_run(step, state) for step in state.plan.steps)})


def _as_run(step: Step, state: State) -> Step:
    tries = [each.action for each in state.tries(step.id, None) if each.action.status != "failed"]
    if not tries or tries[-1].status == "rejected":
        return step
    action = tries[-1]
    arguments, origins = {}, {}
    for name, value in action.arguments.items():
        origin = action.origins.get(name)
        if origin and origin.source != "result" and not origin.lesson:
            arguments[name], origins[name] = value, origin
        elif action.tool == step.tool and name in step.arguments:
            # What came from a result is looked up afresh next time, so only a reference to it is kept.
            arguments[name] = step.arguments[name]
            origins |= {name: step.origins[name]} if name in step.origins else {}
    return step.model_copy(update={"tool": action.tool, "arguments": arguments, "origins": origins})


def _without_secrets(step: Step) -> Step:
    arguments = {name: value for name, value in step.arguments.items() if MASK not in as_text(value)}
    origins = {name: origin for name, origin in step.origins.items() if name in arguments}
    return step.model_copy(update={"arguments": arguments, "origins": origins})
