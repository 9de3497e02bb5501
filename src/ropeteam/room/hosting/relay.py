"""Carrying activities from the process that works to the processes that serve pages."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace

from ropeteam.room.hosting.activity import Activity
from ropeteam.store import notices
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

REPEAT_SECONDS = 2.0
FORGET_SECONDS = 3 * REPEAT_SECONDS
"""An activity that is no longer repeated has lost its worker."""

_DOING_CHARS = 200
_STEP_CHARS = 20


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
