"""Whether a call is one that the agent has made before. The log is the only memory of that."""

import time
from collections.abc import Iterable, Sequence

from ropeteam.room import events as e
from ropeteam.room.gate.events import AgentTold
from ropeteam.room.gate.plans import steps_like
from ropeteam.room.indexes import by_number, call_key
from ropeteam.room.log import Log
from ropeteam.room.state import State, Tracked
from ropeteam.values.action import Action
from ropeteam.values.references import leaves
from ropeteam.values.tool import Call

REPEAT_SECONDS = 10 * 60
_SENT = ("started", "done", "unknown", "undone")


def latest_try(state: State, step: str) -> Tracked | None:
    """What has become of a call: itself, or a person's override or retry of it."""
    tries = state.tries(step, None)
    return tries[-1] if tries and tries[-1].rejection != "overridden" else None


def earlier_try(state: State, call: Call) -> Tracked | None:
    """A call that carried out a step was logged as the plan spelt it, so that spelling counts too."""
    steps = steps_like(state, call, (*state.plan.steps, *state.former_steps))
    spellings = [call, *(Call(tool=call.tool, arguments=step.arguments) for step in steps)]
    found = filter(None, (_last_action(state, each) for each in spellings))
    last = max(found, key=lambda action: by_number(action.id), default=None)
    return latest_try(state, last.step) if last else None


def still_answers(log: Log, state: State, tracked: Tracked) -> bool:
    """Whether a repeat joins this try or gets its outcome. Otherwise the repeat is judged as a new call."""
    assert state.gate
    action = tracked.action
    if action.status == "proposed" or tracked.is_held_by_question or state.wait_for(action.id):
        return True
    if tracked.rejection in ("rejected", "feedback"):
        return action.id not in state.gate.told or _since_it_ended(log, action) is not None
    if action.effect == "read" or action.status in ("rejected", "undone"):
        return False
    if action.status == "started":
        return True
    if (since := _since_it_ended(log, action)) is None:
        return False
    later = (state.actions[each.action].action for each in since if isinstance(each, e.ActionStarted))
    return action.status == "unknown" or not any(_may_have_reversed(each, action) for each in later)


def cautions_of_repeats(
    state: State, action: Action, others: Iterable[State], *, may_repeat: bool
) -> list[str]:
    """`others` are the caller's other rooms."""
    cautions = []
    for room in (state, *others):
        place = "" if room is state else f" in room {room.room}"
        for each in room.with_call_of(action):
            if room.actions[each.id].rejection in ("rejected", "feedback", "overridden"):
                cautions.append(f"A person turned the same call down, as {each.id}{place}.")
            elif each.status in ("started", "unknown"):
                cautions.append(f"The same call may have been made, as {each.id}{place}.")
            elif each.status in _SENT and not may_repeat:
                cautions.append(f"The same call has already been made, as {each.id}{place}.")
    return cautions[-3:]


def _last_action(state: State, call: Call) -> Action | None:
    alike = (state.actions[each] for each in reversed(state.by_call.get(call_key(call), ())))
    made = (each.action for each in alike if each.rejection != "withdrawn" and not each.action.undoes)
    return next((each for each in made if each.arguments == call.arguments), None)


def _since_it_ended(log: Log, action: Action) -> Sequence[e.Event] | None:
    """None if that is too long ago for a repeat to be a retry."""
    since, earliest = list[e.Event](), time.time() - REPEAT_SECONDS
    for entry in reversed(log.entries(e.TEAMMATE)):
        if entry.at < earliest:
            break
        event = entry.event
        if isinstance(event, e.ActionFinished | e.ActionUnknown | AgentTold) and event.action == action.id:
            return since
        since.append(event)
    return None


def _may_have_reversed(later: Action, action: Action) -> bool:
    """As in "on, off and on again". The earlier result would then tell the agent something untrue."""
    if later.effect == "read":
        return False
    texts = {each for each in leaves(dict(action.arguments)) if isinstance(each, str)}
    is_about_the_same = not texts.isdisjoint(leaves(dict(later.arguments)))
    return is_about_the_same or action.effect == "write" or action.status == "failed"
