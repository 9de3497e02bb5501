"""A model that chooses calls again may name one that is already made. It must not be sent twice."""

from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.slot import Slot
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
    if not (others := made_by_other_steps(state, slot, call)):
        return False
    # Once something else has changed, as in "on, off and on again", the same call may well be meant.
    made = [each.action for each in state.with_status(*_SENT) if each.action.effect != "read"]
    return others[-1].status == "rejected" or made[-1].step in (others[-1].step, slot.step.id)


def made_by_other_steps(state: State, slot: Slot, call: Call) -> list[Action]:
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
