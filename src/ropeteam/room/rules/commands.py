"""People's commands about the room as a whole, and about finished actions."""

from datetime import date

from ropeteam.room import events as e
from ropeteam.room.actions import double_effect_warning, new_action
from ropeteam.room.gate.events import RequestGiven
from ropeteam.room.rules.plan_commands import refuse_while_in_doubt
from ropeteam.room.state import State
from ropeteam.text.parameters import argument_problems
from ropeteam.values.action import Action
from ropeteam.values.errors import BadInput
from ropeteam.values.origin import Origin
from ropeteam.values.plan import MAX_TEXT_CHARS
from ropeteam.values.tool import Call

MOST_UNHEARD = 10


def find_action(state: State, action_id: str) -> Action:
    """An action by its own id, or by that of its wait."""
    wait = state.asked.get(action_id)
    if tracked := state.actions.get(wait.action or "" if wait else action_id):
        return tracked.action
    known = ", ".join(list(state.actions)[-10:]) or "none yet"
    raise BadInput(f"Room {state.room} has no action '{action_id}'. Its actions: {known}.")


def undoable(state: State, action_id: str) -> Action:
    action = find_action(state, action_id)
    if action.status != "done":
        raise BadInput(f"{action.id} is {action.status}, and only an action that is done can be undone.")
    if action.undoes:
        raise BadInput(f"{action.id} is itself an undo. To have the effect again, retry {action.undoes}.")
    if action.tool not in state.tools or not state.tools[action.tool].has_inverse:
        why = "only reads" if action.effect == "read" else "declares no inverse"
        raise BadInput(f"There is no undo for {action.id}: {action.tool} {why}.")
    refuse_while_in_doubt(state)
    if pending := [each.action.id for each in state.with_status("proposed") if each.action.undoes]:
        raise BadInput(f"An undo is already waiting, as {pending[0]}. Decide on that first.")
    return action


def undo(state: State, action_id: str, inverse: Call, member: str) -> list[e.Event]:
    done = undoable(state, action_id)
    if problems := argument_problems(state.tools[inverse.tool], inverse.arguments):
        raise BadInput(f"The inverse of {done.tool} doesn't fit {inverse.tool}: {'; '.join(problems)}.")
    ruled = state.opened.policy.verdict(state.tools[inverse.tool], inverse.arguments)
    if ruled and ruled.then == "refuse":
        raise BadInput(f"{done.id} can't be undone in this room. {' '.join(ruled.reasons)}")
    origins = dict.fromkeys(inverse.arguments, Origin(source="result", step=done.step))
    action = new_action(state, done.step, done.item, inverse, origins)
    action = action.model_copy(update={"undoes": done.id, "author": "person", "can_undo": False})
    actions = (each.action for each in state.actions.values())
    in_doubt = [each for each in actions if each.status == "unknown" and each.undoes == done.id]
    cautions = tuple(map(double_effect_warning, in_doubt))
    return [e.ActionProposed(action=action, ordered_by=member, cautions=cautions)]


def speak(state: State, text: str, today: date) -> list[e.Event]:
    if not 0 < len(text := text.strip()) <= MAX_TEXT_CHARS:
        raise BadInput(f"Say something, in up to {MAX_TEXT_CHARS:,} characters.")
    if state.is_stopped:
        raise BadInput("The room was stopped. Return to its plan to go on, or open a new room.")
    if state.gate:
        return [RequestGiven(text=text)]
    if len(state.unheard) >= MOST_UNHEARD:
        raise BadInput(f"{MOST_UNHEARD} messages already wait for the teammate. Let it answer those first.")
    return [e.Spoke(text=text, today=today)]


def stop(state: State) -> list[e.Event]:
    dropped: list[e.Event] = [e.Heard(taken_as="dropped") for _ in state.unheard]
    dropped += [e.LessonsRead(member=each.member) for each in state.may_teach]
    if not state.ended:
        return [*dropped, e.RoomEnded(status="stopped", reason="The room was stopped.")]
    # The last request keeps its ending, and the words after it start nothing.
    return [*dropped, *resume(state)] if dropped else []


def pause(state: State, reason: str) -> list[e.Event]:
    is_going = state.status in ("working", "waiting", "paused") or bool(state.gate and not state.ended)
    return [e.Paused(reason=reason, held=True)] if is_going and not state.is_held else []


def resume(state: State) -> list[e.Event]:
    return [] if state.paused is None else [e.Resumed()]


def resume_after_fault(state: State) -> list[e.Event]:
    """A pause that a person ordered holds on."""
    return [] if state.is_held else resume(state)


def add_member(state: State, name: str, role: e.Role) -> list[e.Event]:
    return [] if state.members.get(name) == role else [e.MemberJoined(member=name, role=role)]


def remove_member(state: State, name: str) -> list[e.Event]:
    if name == e.OWNER or name not in state.members:
        invited = ", ".join(each for each in state.members if each != e.OWNER) or "nobody"
        raise BadInput(f"Nobody named '{name}' was invited to room {state.room}, which has {invited}.")
    return [e.MemberLeft(member=name)]


def leave(state: State, name: str) -> list[e.Event]:
    if name == e.OWNER:
        raise BadInput("A room's owner can't leave it. Stop the room, or delete it.")
    return remove_member(state, name)
