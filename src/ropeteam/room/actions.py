"""Making actions and waits, for the teammate and for people's commands alike."""

from collections.abc import Iterable, Mapping
from typing import Any

from ropeteam.oversight.risk import effect_of
from ropeteam.room.events import Asked, Wait, WaitKind
from ropeteam.room.state import State
from ropeteam.values.action import Action
from ropeteam.values.origin import Origin
from ropeteam.values.tool import Call


def new_action(
    state: State, step: str, item: int | None, call: Call, origins: Mapping[str, Origin]
) -> Action:
    tool = state.tools[call.tool]
    return Action(
        id=state.next_action_id,
        step=step,
        item=item,
        tool=tool.name,
        arguments=call.arguments,
        origins=dict(origins),
        effect=effect_of(tool, call.arguments, origins),
        binding=state.fingerprints[tool.name],
        can_undo=tool.has_inverse,
    )


def repeat_of(state: State, action: Action) -> Action:
    """The same call as a new action, which needs an approval of its own."""
    fresh = {"id": state.next_action_id, "status": "proposed", "result": None, "preview": None, "note": ""}
    return action.model_copy(update={**fresh, "beside": ()})


def double_effect_warning(action: Action) -> str:
    return f"If {action.id} ({action.tool}) did happen, a retry makes it happen twice: a double effect."


def new_wait(state: State, kind: WaitKind, reasons: Iterable[str], **fields: Any) -> Asked:
    return Asked(wait=Wait(id=state.next_wait_id, kind=kind, reasons=tuple(reasons), **fields))
