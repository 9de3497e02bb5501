"""What an operator's logs and metrics are told of a room's new events: ids and outcomes, never content."""

from collections.abc import Sequence

from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Logger
from ropeteam.room import events as e
from ropeteam.room.state import State

_CALLS = (e.ActionStarted, e.ActionFinished, e.ActionUnknown, e.ActionNotSent)
_OUTCOMES = {
    e.ActionStarted.type: "started",
    e.ActionUnknown.type: "unknown",
    e.ActionNotSent.type: "not_sent",
}

_logger = Logger(__name__)


def report(events: Sequence[e.Event], state: State) -> None:
    """`state` is the room after the events."""
    metrics.EVENTS.add(len(events))
    for event in events:
        # By exact type: `isinstance` is slow on pydantic models, and this runs for every event.
        if type(event) in _CALLS:
            _report_call(event, state)
        elif type(event) is e.Paused and not event.held:
            _logger.info("Room paused by a fault", room=state.room)


def _report_call(event: e.Event, state: State) -> None:
    assert isinstance(event, _CALLS)
    outcome = _OUTCOMES.get(event.type) or ("failed" if getattr(event, "is_error", False) else "done")
    metrics.TOOL_CALLS.add(1, outcome)
    tool = state.actions[event.action].action.tool
    _logger.info("Tool call", outcome=outcome, room=state.room, action=event.action, tool=tool)
