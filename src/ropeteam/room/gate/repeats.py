"""Whether a call is one that the agent has made before. The log is the only memory of that."""

import time
from collections.abc import Generator, Iterable, Sequence

from ropeteam.oversight.strict_values import same_json, without_defaults
from ropeteam.room import events as e
from ropeteam.room.gate.events import AgentTold
from ropeteam.room.indexes import call_key
from ropeteam.room.log import Log
from ropeteam.room.state import State, Tracked
from ropeteam.text.results import leaves
from ropeteam.values.action import Action
from ropeteam.values.base import Arguments
from ropeteam.values.finding import ActionFinding
from ropeteam.values.tool import Call, ToolSpec

REPEAT_SECONDS = 10 * 60
_SENT = ("started", "done", "unknown", "undone")


def latest_try(state: State, step: str) -> Tracked | None:
    """What has become of a call: itself, or a person's override or retry of it."""
    tries = state.tries(step, None)
    return tries[-1] if tries and tries[-1].rejection != "overridden" else None


def earlier_try(state: State, call: Call) -> Tracked | None:
    made = (
        each for each in _same_calls(state, call) if each.rejection != "withdrawn" and not each.action.undoes
    )
    last = [*made][-1:]
    return latest_try(state, last[0].action.step) if last else None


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
    cautions, is_planned = [], bool(state.step(action.step))
    for room in (state, *others):
        place, same = "" if room is state else f" in room {room.room}", _same_calls(room, action.call)
        for tracked in same:
            each = tracked.action
            is_planned_twice = is_planned and room is state and state.step(each.step)
            if tracked.rejection in ("rejected", "feedback", "overridden"):
                cautions.append(f"A person turned the same call down, as {each.id}{place}.")
            elif each.status in ("started", "unknown"):
                cautions.append(f"The same call may have been made, as {each.id}{place}.")
            elif each.status in ("done", "undone") and not (may_repeat or is_planned_twice):
                cautions.append(f"The same call has already been made, as {each.id}{place}.")
            elif tracked.rejection and tracked.accepted_by and tracked is same[-1] and not is_planned:
                cautions.append(f"A person accepted the same call, as {each.id}{place}. {each.note}")
    return cautions[-3:]


def near_repeats(state: State, action: Action) -> list[ActionFinding]:
    """An agent's retry may well reword a memo. It is then another call, but a person should know."""
    tool = state.tools[action.tool]
    if tool.effect != "irreversible" or not tool.required:
        return []
    given = without_defaults(tool, action.arguments)
    for each in reversed([each.action for each in _alike(state, tool, action.arguments)]):
        theirs = without_defaults(tool, each.arguments)
        if each.status in _SENT and (
            names := [name for name in given | theirs if given.get(name) != theirs.get(name)]
        ):
            message = f"It differs only in ‘{'’ and ‘'.join(names)}’ from {each.id}, which was already sent."
            return [ActionFinding(kind="duplicate_effect", message=message)]
    return []


def _same_calls(state: State, call: Call) -> list[Tracked]:
    """Oldest first. For an effect, to spell out a default makes no difference."""
    tool = state.tools.get(call.tool)
    if tool is None or tool.effect == "read" or tool.properties.keys() <= set(tool.required):
        alike = (state.actions[each] for each in state.by_call.get(call_key(call), ()))
        return [each for each in alike if same_json(each.action.arguments, call.arguments)]
    given = without_defaults(tool, call.arguments)
    alike = _alike(state, tool, call.arguments)
    return [each for each in alike if same_json(without_defaults(tool, each.action.arguments), given)]


def _alike(state: State, tool: ToolSpec, arguments: Arguments) -> Generator[Tracked, None, None]:
    """The tool's calls that have the same required arguments."""
    required = {name: arguments.get(name) for name in tool.required}.items()
    ours = (each for each in state.actions.values() if each.action.tool == tool.name)
    return (each for each in ours if required <= each.action.arguments.items())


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
