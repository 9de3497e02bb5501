"""Wake-ups: times at which a room changes though nobody acts. They are stored, and hold no thread."""

from ropeteam.room.ballots import progress
from ropeteam.room.events import Event
from ropeteam.room.gate import expiry
from ropeteam.room.state import State

UNATTENDED_SECONDS = 6.0
"""On PostgreSQL, workers take up a room once its process has given no sign for this long."""


def wake_at(state: State) -> float | None:
    """The next one, in seconds since 1970."""
    return min(filter(None, (progress.wake_at(state), expiry.wake_at(state))), default=None)


def wake_soon(state: State, now: float) -> float:
    """Stored with each event on PostgreSQL, so the room goes on even if its writer dies at once."""
    soon = now + UNATTENDED_SECONDS
    return min(wake_at(state) or soon, soon)


def overdue(state: State, now: float) -> list[Event]:
    """The events of one part whose time has come. They must clear its wake-up, or move it on."""
    if (at := progress.wake_at(state)) and at <= now:
        return progress.on_waking(state, now)
    return expiry.on_waking(state, now)
