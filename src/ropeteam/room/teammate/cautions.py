"""Calls that must not be sent twice, and why a proposed call goes to a person whatever the mode."""

from ropeteam.room.actions import double_effect_warning
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.call_values import Draft, Slot
from ropeteam.text.matching import same_value
from ropeteam.values.action import Action
from ropeteam.values.tool import Call

_SENT = ("done", "undone", "unknown")


def is_settled(state: State, slot: Slot, call: Call) -> bool:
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


def is_no_repair(state: State, slot: Slot, call: Call) -> bool:
    """Whether it is a call that has failed, or another one of its card."""
    step = slot.step
    tried = state.tries(step.id, slot.item)
    beside = [] if step.for_each else state.latest_tries(step.id).values()
    return any(each.action.call == call for each in (*tried, *beside))


def _settles(tracked: Tracked, call: Call) -> bool:
    action = tracked.action
    is_over = action.status in _SENT or tracked.rejection in ("rejected", "overridden")
    return is_over and action.item is not None and not action.undoes and action.call == call


def cautions_for(state: State, slot: Slot, action: Action, draft: Draft) -> tuple[str, ...]:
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
        unseen = [
            name for name, origin in action.origins.items() if origin.source not in ("request", "person")
        ]
        cautions += [
            f"This step was added after a look, and its plan didn't show {', '.join(unseen)}."
        ] * bool(unseen)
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
