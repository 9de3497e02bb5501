"""What an operator's logs and metrics are told of rooms: ids and outcomes, never content."""

from collections.abc import Sequence
from typing import get_args

from ropeteam.monitoring import metrics
from ropeteam.monitoring.logger import Logger
from ropeteam.room import events as e
from ropeteam.room.state import State, Status
from ropeteam.store import counts
from ropeteam.store.database import Database

_CALLS = (e.ActionStarted, e.ActionFinished, e.ActionUnknown, e.ActionNotSent)
_OUTCOMES = {
    e.ActionStarted.type: "started",
    e.ActionUnknown.type: "unknown",
    e.ActionNotSent.type: "not_sent",
}

_logger = Logger(__name__)

_NO_ROOMS = {status: 0 for statuses in get_args(Status) for status in get_args(statuses)}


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


def watch_database(database: Database, study: str | None) -> None:
    metrics.DATABASE_UP.read_with(lambda: counts.answers(database))
    metrics.ROOMS.read_with(lambda: _NO_ROOMS | counts.rooms_by_status(database, study))
    if database.is_postgresql:
        metrics.JOBS_WAITING.read_with(lambda: counts.jobs_waiting(database))
        metrics.WORKERS.read_with(lambda: counts.live_workers(database))
