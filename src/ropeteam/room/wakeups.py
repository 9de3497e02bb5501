"""Wake-ups: times at which a room changes though nobody acts. They are stored, and hold no thread."""

from typing import Protocol

from ropeteam.room.ballots import progress
from ropeteam.room.events import Event
from ropeteam.room.gate import expiry
from ropeteam.room.state import State

UNATTENDED_SECONDS = 6.0
"""On PostgreSQL, workers take up a room once its process has given no sign for this long."""


class Sleeper(Protocol):
    """A part's module for its wake-ups."""

    def wake_at(self, state: State) -> float | None:
        """The next one, in seconds since 1970."""

    def on_waking(self, state: State, now: float) -> list[Event]:
        """What happens once that time has come. It must clear the wake-up, or move it on."""


_SLEEPERS: tuple[Sleeper, ...] = (progress, expiry)


def wake_at(state: State) -> float | None:
    return min(filter(None, (sleeper.wake_at(state) for sleeper in _SLEEPERS)), default=None)


def wake_soon(state: State, now: float) -> float:
    """Stored with each event on PostgreSQL, so the room goes on even if its writer dies at once."""
    soon = now + UNATTENDED_SECONDS
    return min(wake_at(state) or soon, soon)


def overdue(state: State, now: float) -> list[Event]:
    """The events of one part whose time has come."""
    for sleeper in _SLEEPERS:
        if (at := sleeper.wake_at(state)) and at <= now:
            return sleeper.on_waking(state, now)
    return []
