"""An approval that the agent doesn't use runs out, since the world that a person looked at moves on."""

import time
from collections.abc import Sequence

from ropeteam.room import events as e
from ropeteam.room.gate.events import ExpirySet, PlanExpired
from ropeteam.room.state import State

CALL_SECONDS = 15 * 60
PLAN_SECONDS = 60 * 60


def expiries_for(events: Sequence[e.Event]) -> list[e.Event]:
    """For the approvals among a decision's events."""
    actions = [each.action for each in events if isinstance(each, e.ActionCleared)]
    actions += [each.action.id for each in events if isinstance(each, e.ActionProposed)]
    expiries: list[e.Event] = [ExpirySet(action=each, until=time.time() + CALL_SECONDS) for each in actions]
    return [*expiries, *(plan_expiry() for each in events if isinstance(each, e.PlanApproved))]


def plan_expiry() -> ExpirySet:
    return ExpirySet(action=None, until=time.time() + PLAN_SECONDS)


def wake_at(state: State) -> float | None:
    return min(_running(state).values(), default=None)


def on_waking(state: State, now: float) -> list[e.Event]:
    why = "Its approval expired before the agent asked again."
    return [
        e.ActionRejected(action=action, why="withdrawn", text=why) if action else PlanExpired()
        for action, until in _running(state).items()
        if until <= now
    ]


def _running(state: State) -> dict[str | None, float]:
    if (gate := state.gate) is None:
        return {}
    unsent = (each.action.id for each in state.with_status("proposed") if not each.action.undoes)
    running: dict[str | None, float] = {
        each: gate.expiries[each] for each in unsent if each in gate.expiries and not state.wait_for(each)
    }
    return running | {None: gate.plan_until} if gate.plan_until else running
