"""A room's plan as a plan to run again."""

from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.views.view import shown_plan
from ropeteam.room.views.wording import as_carried_out, call_words
from ropeteam.text.masking import MASK
from ropeteam.text.parameters import parameters_of
from ropeteam.text.results import as_text
from ropeteam.values.plan import Plan, Step


def saved_plan(state: State) -> Plan:
    """The plan with the values that its actions used, each with its origin. Secrets are left out."""
    plan = shown_plan(plan_as_run(state), state, masker_for(state))
    return plan.model_copy(update={"steps": tuple(map(_without_secrets, plan.steps))})


def plan_as_run(state: State) -> Plan:
    return state.plan.model_copy(update={"steps": tuple(_as_run(step, state) for step in state.plan.steps)})


def _as_run(step: Step, state: State) -> Step:
    tries = [each.action for each in state.tries(step.id, None) if each.action.status != "failed"]
    if not tries or tries[-1].status == "rejected":
        return _with_corrections(step, state) if step.chooses else as_carried_out(step, state)
    action, tool = tries[-1], state.tools.get(tries[-1].tool)
    texts = {each.name for each in parameters_of(tool) if each.kind == "prose"} if tool else set()
    earlier = state.plan.steps[: state.outline.places[step.id]]
    rests_on_results = step.chooses and any(state.results_of(each.id) for each in earlier)
    arguments, origins, is_open = {}, {}, False
    for name, value in action.arguments.items():
        origin = action.origins.get(name)
        # What the model wrote or worked out may be out of date next time.
        is_written = (
            origin and origin.source == "nowhere" and (name in texts or origin.formula or rests_on_results)
        )
        if origin and origin.source != "result" and not origin.lesson and not is_written:
            arguments[name], origins[name] = value, origin
        elif action.tool == step.tool and name in step.fixed and not is_written:
            # What came from a result is looked up afresh next time, so only a reference to it is kept.
            arguments[name] = step.arguments[name]
            origins |= {name: step.origins[name]} if name in step.origins else {}
        else:
            is_open = is_open or bool(is_written) or step.chooses
    # A result may also have decided whether the call was wanted at all.
    chooses = is_open or (rests_on_results and action.effect != "read")
    changes = {"tool": action.tool, "arguments": arguments, "origins": origins, "chooses": chooses}
    return as_carried_out(step, state).model_copy(update=changes)


def _with_corrections(step: Step, state: State) -> Step:
    """A step whose calls will be chosen again, with what people said of them."""
    tries = [state.actions[each] for each in state.progress_of(step.id).actions]
    left_out = [
        each.action for each in tries if each.rejection == "rejected" and each.action.item is not None
    ]
    lines = [each.feedback for each in tries if each.feedback]
    lines += [f"Leave out {call_words(each, state, masker_for(state))}" for each in left_out]
    return step.model_copy(update={"details": (*step.details, *dict.fromkeys(lines))})


def _without_secrets(step: Step) -> Step:
    arguments = {name: value for name, value in step.arguments.items() if MASK not in as_text(value)}
    origins = {name: origin for name, origin in step.origins.items() if name in arguments}
    return step.model_copy(update={"arguments": arguments, "origins": origins})
