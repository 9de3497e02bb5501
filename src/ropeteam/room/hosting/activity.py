"""What the teammate is doing in this process that is not yet in a log."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from ropeteam.room.teammate.workbench import Watcher

_GATHER_SECONDS = 0.1


@dataclass(frozen=True)
class Activity:
    doing: str = "Working"
    steps: tuple[str, ...] = ()
    text: str = ""


class Activities:
    def __init__(self, on_change: Callable[[str], None]) -> None:
        """`on_change` gets a room's id, on the host's loop, at most ten times a second for one room."""
        self.of_room: dict[str, Activity] = {}
        self._on_change = on_change
        self._changed: set[str] = set()
        self._lock = threading.Lock()

    @contextmanager
    def watching(self, room: str) -> Iterator[Watcher]:
        """The room has an activity while the block runs. The watcher may be told from any thread."""
        loop, is_over = asyncio.get_running_loop(), False

        def show(change: Callable[[Activity], Activity]) -> None:
            with self._lock:
                if not is_over:
                    self.of_room[room] = change(self.of_room.get(room, Activity()))
                    self._note(room, loop)

        show(lambda _: Activity())
        try:
            yield Watcher(
                on_activity=lambda doing: show(lambda _: Activity(doing)),
                on_text=lambda text: show(lambda now: replace(now, text=now.text + text)),
                on_steps=lambda steps: show(lambda now: replace(now, steps=tuple(steps))),
                on_change=lambda: show(lambda _: Activity()),
            )
        finally:
            with self._lock:
                is_over = True
                self.of_room.pop(room, None)
                self._note(room, loop)

    def _note(self, room: str, loop: asyncio.AbstractEventLoop) -> None:
        if not self._changed:
            loop.call_soon_threadsafe(loop.call_later, _GATHER_SECONDS, self._tell)
        self._changed.add(room)

    def _tell(self) -> None:
        with self._lock:
            changed, self._changed = self._changed, set()
        for room in changed:
            self._on_change(room)
