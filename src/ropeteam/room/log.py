"""One room's log in the database, and the state that each viewer may see of it."""

import asyncio
import gc
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, cast

from ropeteam.room import wakeups
from ropeteam.room.checkpoints import Checkpoints
from ropeteam.room.copying import replace
from ropeteam.room.decoding import damaged, decoded
from ropeteam.room.events import (
    EVERYONE,
    NOBODY,
    OWNER,
    TEAMMATE,
    Event,
    MemberWithdrew,
    RoomOpened,
    WorldChanged,
    only,
)
from ropeteam.room.fold import after
from ropeteam.room.monitoring import report
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.secrets import masker_for
from ropeteam.room.state import State
from ropeteam.room.views.wording import need_of, title_of
from ropeteam.store import logs, people, rooms
from ropeteam.store.database import Database
from ropeteam.values.base import Json

_SUMMARY_CHARS = 2_000
_BULK_EVENTS = 500

Command = Callable[[State], Sequence[Event]]


class Entry(NamedTuple):
    seq: int
    at: float
    actor: str
    audience: str
    event: Event

    def is_for(self, viewer: str) -> bool:
        return self.audience != NOBODY if viewer == TEAMMATE else self.audience in (EVERYONE, only(viewer))


class Log:
    """Its plain methods block, so async code calls them in a thread.

    A long log is taken up at its checkpoint, and the events before that are read only if they are asked for.
    """

    def __init__(self, database: Database, room: str) -> None:
        self.database, self.room = database, room
        self.world_state: Json = None
        self._entries: list[Entry] = []
        """The latest ones, with no gap."""
        self._checkpoints = Checkpoints(database, room)
        self._states: dict[str, State] = {}
        self._audiences: set[str] = set()
        self._owner_name = ""
        self._lock = threading.RLock()

    def begin(self, opened: RoomOpened, events: Sequence[Event], actor: str) -> None:
        self.look_up_owner()
        outcome = after(State(self.room, opened, seq=0), events, actor)
        self._write((opened, *events), actor, outcome)

    def catch_up(self) -> State:
        with self._lock:
            if not self._entries:
                if checkpoint := self._checkpoints.load(TEAMMATE):
                    self._states[TEAMMATE], last, self._audiences, self.world_state = checkpoint
                    self._entries, self._owner_name = [last], self._states[TEAMMATE].owner_name
                self.look_up_owner()
            return self._read_on()

    @cached_property
    def is_of_a_study(self) -> bool:
        return rooms.study_of(self.database, self.room) is not None

    def look_up_owner(self) -> None:
        """Their name is not in the log. In a study's room they have none."""
        name = "" if self.is_of_a_study else people.name_of(self.database, OWNER)
        if name != self._owner_name:
            with self._lock:
                self._owner_name = name
                self._states = {key: replace(each, owner_name=name) for key, each in self._states.items()}

    async def is_surely_settled(self) -> bool:
        """Whether there is nothing new to read, no wake-up due and no call out, which saves a `commit`.

        On PostgreSQL finding out would cost as much, so the answer is no.
        """
        return not self.database.is_postgresql and await self.database.look_up(self._is_settled)

    def state(self, viewer: str = TEAMMATE) -> State:
        """The fold of what this viewer may see, as of the last read. `EVERYONE` sees what is public."""
        state = self._states.get(viewer)
        if state and state.seq == self._seq:
            return state
        with self._lock, _in_bulk(self._seq - (state.seq if state else 0)):
            self._states[viewer] = state = replace(
                self._folded(viewer), viewer=viewer, seq=self._seq, owner_name=self._owner_name
            )
            return state

    def entries(self, viewer: str, since: int = 0) -> list[Entry]:
        return [entry for entry in self._after(since) if entry.is_for(viewer)]

    def latest(self, viewer: str, count: int, up_to: int) -> list[Entry]:
        """The last so many of `entries`. It reads no further back than it must."""
        since, reach = up_to, count
        while True:
            since, reach = max(since - reach, 0), 2 * reach
            found = [entry for entry in self.entries(viewer, since) if entry.seq <= up_to]
            if len(found) >= count or not since:
                return found[-count:]

    async def load_state(self, viewer: str) -> None:
        """So that `state` reads no database. In a long room, a viewer's first fold of their own does."""
        is_at_hand = viewer in self._states or self._shares_the_teammates_fold(viewer)
        if not is_at_hand and self._checkpoints.may_exist(self._seq):
            await asyncio.to_thread(self.state, viewer)

    async def load_entries(self) -> bool:
        """So that `entries` reads no database. True if it had to wait for some."""
        if has_unread := self._entries[0].seq > 1:
            await asyncio.to_thread(self._after, 0)
        return has_unread

    def append(self, state: State, events: Sequence[Event], actor: str = TEAMMATE) -> bool:
        """Add events that were worked out from `state`. False if the room has moved on since."""
        return self._write(events, actor, after(state, events, actor))

    def commit(
        self, command: Command, actor: str = TEAMMATE, *, first: Command | None = None
    ) -> Sequence[Event]:
        """Append what a command makes of the latest state. A command that loses a race is checked again.

        Overdue wake-ups are logged first, so no command slips past a deadline that no process woke for.
        Then come the teammate's events from `first`.
        """
        while True:
            state = self.catch_up()
            if overdue := wakeups.overdue(state, time.time()):
                self._write(overdue, TEAMMATE, after(state, overdue), has_woken=True)
            elif first and (events := first(state)):
                self.append(state, events)
            elif not (events := command(state)) or self.append(state, events, actor):
                self.keep_checkpoints(actor)
                return events

    def keep_checkpoints(self, member: str) -> None:
        """Store the teammate's fold, and that member's, where they have moved far beyond the stored ones."""
        for viewer in dict.fromkeys((TEAMMATE, member)):
            if not self._shares_the_teammates_fold(viewer) and self._checkpoints.is_due(viewer, self._seq):
                with self._lock:
                    state, last = self.state(viewer), self._entries[-1]
                    kept = (
                        (state, last, {*self._audiences}, self.world_state) if viewer == TEAMMATE else state
                    )
                self._checkpoints.save(viewer, last.seq, last.at, kept)

    def rewrite(self, member: str, erased: Callable[[list[Entry]], dict[int, Event]]) -> None:
        """Log a withdrawal, and in the same transaction put the events that `erased` gives at their `seq`."""
        while True:
            seq = self.catch_up().seq
            entries = self._after(0)
            changed, rewritten = erased(entries), Log(self.database, self.room)
            entries = [each._replace(event=changed.get(each.seq, each.event)) for each in entries]
            mark = Entry(seq + 1, time.time(), OWNER, EVERYONE, MemberWithdrew(member=member))
            for entry in (*entries, mark):
                rewritten._take(entry)
            summary = _summary(rewritten.state())  # A log that can't be folded is never stored.
            records = [_record(each) for each in entries if each.seq in changed]
            if logs.append(self.database, self.room, [_record(mark)], summary, self._last_at, records):
                return

    def _write(self, events: Sequence[Event], actor: str, outcome: State, *, has_woken: bool = False) -> bool:
        """As `append`, for events that are folded already. They follow on from `outcome.seq`."""
        now = time.time()
        entries = [
            Entry(seq, now, actor, event.audience, event) for seq, event in enumerate(events, outcome.seq + 1)
        ]
        records, summary = list(map(_record, entries)), _summary(outcome)
        if self.database.is_postgresql:
            summary = summary._replace(wake_at=wakeups.wake_soon(outcome, now))
        if has_woken and (outcome.status == "working" or any(part.is_due for part in outcome.parts)):
            # Whoever only looked won't do the work that follows, so the room stays due for a host.
            summary = summary._replace(wake_at=now)
        with self._lock:
            if not logs.append(self.database, self.room, records, summary, self._last_at):
                return False
            for entry in entries:
                self._take(entry)
            self._states[outcome.viewer] = replace(outcome, seq=self._seq, owner_name=self._owner_name)
        report(events, outcome)
        return True

    def _read_on(self) -> State:
        records = logs.read(self.database, self.room, self._seq, self._last_at)
        if records is None:
            raise NoSuchRoom(self.room)
        if self._entries and any(record.type == MemberWithdrew.type for record in records):
            fresh = Log(self.database, self.room)  # What is in memory still holds what was erased.
            fresh._owner_name = self._owner_name
            fresh._read_on()
            self._entries, self._states, self._audiences = fresh._entries, fresh._states, fresh._audiences
            self._checkpoints, self.world_state = fresh._checkpoints, fresh.world_state
            return self.state()
        with _in_bulk(len(records)):
            for record in records:
                if record.seq != self._seq + 1:
                    raise damaged(self.room, self._seq + 1)
                self._take(_entry(self.room, record))
            return self.state()

    def _after(self, seq: int) -> list[Entry]:
        entries = self._entries
        if entries and seq + 1 < entries[0].seq:
            older = self._read_between(seq, entries[0])  # With no lock, since the event loop takes it too.
            with self._lock:
                still_unread = max(self._entries[0].seq - seq - 1, 0)
                entries = self._entries = older[:still_unread] + self._entries
        return entries[seq + 1 - entries[0].seq :] if entries else []

    def _read_between(self, seq: int, oldest: Entry) -> list[Entry]:
        records = logs.between(self.database, self.room, seq + 1, oldest.seq)
        if not records or records.pop().at != oldest.at:
            raise NoSuchRoom(self.room)
        if missing := {*range(seq + 1, oldest.seq)} - {record.seq for record in records}:
            raise damaged(self.room, min(missing))
        with _in_bulk(len(records)):
            return [_entry(self.room, record) for record in records]

    @property
    def _seq(self) -> int:
        return self._entries[-1].seq if self._entries else 0

    @property
    def _last_at(self) -> float | None:
        return self._entries[-1].at if self._entries else None

    def _is_settled(self) -> bool:
        state, last = self._states.get(TEAMMATE), self._entries[-1]
        if state is None or state.seq != last.seq or state.with_status("started"):
            return False
        is_due = (at := wakeups.wake_at(state)) is not None and at <= time.time()
        return not is_due and logs.ends_at(self.database, self.room, last.seq, last.at)

    def _shares_the_teammates_fold(self, viewer: str) -> bool:
        """While nothing has been kept from a viewer, one fold serves both."""
        return viewer != TEAMMATE and self._audiences <= {EVERYONE, NOBODY, only(viewer)}

    def _folded(self, viewer: str) -> State:
        if self._shares_the_teammates_fold(viewer):
            return self.state()
        state = self._states.get(viewer) or self._starting_state(viewer)
        for entry in self.entries(viewer, state.seq):
            try:
                state = after(state, [entry.event], entry.actor)
            except LookupError as error:  # It speaks of something that no event before it brought.
                raise damaged(self.room, entry.seq) from error
        return state

    def _starting_state(self, viewer: str) -> State:
        if viewer != TEAMMATE and (state := self._checkpoints.load(viewer, up_to=self._seq)):
            return cast(State, state)
        opened = self._after(0)[0].event
        if not isinstance(opened, RoomOpened):
            raise damaged(self.room, 1)
        return State(self.room, opened, viewer)

    def _take(self, entry: Entry) -> None:
        self._audiences.add(entry.audience)
        self._entries.append(entry)
        if isinstance(entry.event, WorldChanged):
            self.world_state = entry.event.state


@contextmanager
def _in_bulk(events: int) -> Iterator[None]:
    """Many events make many objects and no cycles, which the collector would search over and over."""
    pauses = events >= _BULK_EVENTS and gc.isenabled()
    if pauses:
        gc.disable()
    try:
        yield
    finally:
        if pauses:
            gc.enable()


def _entry(room: str, record: logs.Record) -> Entry:
    return Entry(record.seq, record.at, record.actor, record.audience, decoded(room, record))


def _record(entry: Entry) -> logs.Record:
    seq, at, actor, audience, event = entry
    return logs.Record(seq, event.type, event.version, actor, audience, at, event.model_dump_json())


def _summary(state: State) -> logs.Summary:
    masker = masker_for(state)
    request = title_of(state) if state.gate else state.opened.request
    request = request or "; ".join(step.text for step in state.plan.steps)
    needs = [*(need_of(wait, state) for wait in state.waiting.values()), *(part.need for part in state.parts)]
    need = next(filter(None, needs), "")
    request, need = (masker.text(text)[:_SUMMARY_CHARS] for text in (request, need))
    return logs.Summary(state.status, request, need, wakeups.wake_at(state))
