"""What the teammate is doing that is not yet in a log, and telling the processes that serve pages."""

import asyncio
import json
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from ropeteam.room.teammate.workbench import Watcher
from ropeteam.store import notices
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

_GATHER_SECONDS = 0.1

REPEAT_SECONDS = 2.0
FORGET_SECONDS = 3 * REPEAT_SECONDS
"""An activity that is no longer repeated has lost its worker."""

_DOING_CHARS = 200
_STEP_CHARS = 20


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
    def watching(self, room: str, on_place: Callable[[int], None]) -> Iterator[Watcher]:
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
                on_place=on_place,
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


class Relay:
    def __init__(
        self, database: Database, ours: Mapping[str, Activity], on_heard: Callable[[str], None]
    ) -> None:
        self._database, self._ours, self._on_heard = database, ours, on_heard
        self._unsent: set[str] = set()
        self._has_unsent = asyncio.Event()
        self._announced: set[str] = set()
        self._heard: dict[str, tuple[Activity, float]] = {}

    def send(self, room: str) -> None:
        if room in self._ours or room in self._announced:
            self._unsent.add(room)
            self._has_unsent.set()

    def take(self, room: str, text: str) -> None:
        self._heard.pop(room, None)
        with suppress(ValueError, TypeError):  # Only three fields are an activity. Anything else ends one.
            doing, steps, words = json.loads(text)
            self._heard[room] = Activity(doing, tuple(steps), words), time.monotonic()
        self._on_heard(room)

    def heard_of(self, room: str) -> Activity | None:
        return self._heard[room][0] if room in self._heard else None

    async def keep_sending(self) -> None:
        while True:
            await self._has_unsent.wait()
            self._has_unsent.clear()
            news, self._unsent = {room: self._ours.get(room) for room in self._unsent}, set()
            self._announced = self._announced - news.keys() | {room for room in news if news[room]}
            with suppress(StoreError):
                await asyncio.to_thread(self._announce, news)

    async def keep_fresh(self) -> None:
        while True:
            await asyncio.sleep(REPEAT_SECONDS)
            for room in list(self._announced):
                self.send(room)
            for room, (_, heard_at) in list(self._heard.items()):
                if heard_at < time.monotonic() - FORGET_SECONDS:
                    self.take(room, as_notice(None))

    def _announce(self, news: Mapping[str, Activity | None]) -> None:
        with self._database.writing(serial=False) as connection:
            for room, activity in news.items():
                notices.notify_on_commit(connection, room, as_notice(activity))


def as_notice(activity: Activity | None) -> str:
    """A notice is short, so a long text loses its start and long steps their ends."""
    if activity is None:
        return "null"
    activity = replace(activity, doing=activity.doing[:_DOING_CHARS])
    while True:
        fields = json.dumps([activity.doing, activity.steps, activity.text], ensure_ascii=False)
        if len(encoded := fields.encode(errors="replace")) < notices.MOST_TEXT_BYTES:
            return encoded.decode()
        activity = _shorter(activity)


def _shorter(activity: Activity) -> Activity:
    text, steps = activity.text, activity.steps
    if len(text) > _DOING_CHARS:
        return replace(activity, text=f"…{text[len(text) // 8 :]}")
    if (chars := max(map(len, steps)) * 3 // 4) >= _STEP_CHARS:
        return replace(
            activity, steps=tuple(each if len(each) <= chars else f"{each[:chars]}…" for each in steps)
        )
    return replace(activity, steps=steps[:-1])
