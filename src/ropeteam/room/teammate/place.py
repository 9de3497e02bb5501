"""Showing a room's place in the model's queue, and afterwards again what it was doing."""

from collections.abc import Callable


class Place:
    """It stands before a watcher's `on_activity` and `on_steps`, to know what they were last told."""

    def __init__(
        self,
        on_activity: Callable[[str], None],
        on_steps: Callable[[list[str]], None] | None,
        on_place: Callable[[int], None],
    ) -> None:
        self._on_activity, self._on_steps, self._on_place = on_activity, on_steps, on_place
        self._doing, self._steps, self._rooms_ahead = "Working", list[str](), 0

    def on_activity(self, doing: str) -> None:
        self._doing, self._steps, self._rooms_ahead = doing, [], 0
        self._on_activity(doing)

    def on_steps(self, steps: list[str]) -> None:
        self._steps = steps
        if self._on_steps:
            self._on_steps(steps)

    def on_place(self, rooms_ahead: int) -> None:
        self._on_place(rooms_ahead)
        if rooms_ahead == self._rooms_ahead:
            return
        self._rooms_ahead = rooms_ahead
        waiting = f"Waiting for the model: {rooms_ahead} room{'s' * (rooms_ahead > 1)} ahead"
        self._on_activity(waiting if rooms_ahead else self._doing)
        if self._steps:  # A new activity clears them.
            self.on_steps(self._steps)
