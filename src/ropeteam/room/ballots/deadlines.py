"""A ballot's deadline, as a wake-up."""

from ropeteam.room.events import TEAMMATE, Event
from ropeteam.room.state import State


def wake_at(state: State) -> float | None:
    return min((ballot.closes_at for ballot in state.ballots.open if ballot.closes_at), default=None)


def on_waking(state: State, now: float) -> list[Event]:
    from ropeteam.room.ballots.rules import close

    overdue = [ballot for ballot in state.ballots.open if ballot.closes_at and ballot.closes_at <= now]
    return [event for ballot in overdue for event in close(state, ballot.id, TEAMMATE, "deadline")]
