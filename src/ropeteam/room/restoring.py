"""Holding restored rooms. One may have gone on after its backup, and what it sent then is not in its log."""

import math
import time
from collections.abc import Collection
from pathlib import Path
from typing import get_args

from ropeteam.room import events as e
from ropeteam.room import wakeups
from ropeteam.room.decoding import EVENT_TYPES
from ropeteam.room.fold import after
from ropeteam.room.log import Log
from ropeteam.room.state import State, Tracked
from ropeteam.room.teammate.moves import next_move
from ropeteam.room.teammate.sending import ask_what_happened
from ropeteam.store import rooms
from ropeteam.store import wakeups as stored_wakeups
from ropeteam.store.backups import archive
from ropeteam.store.database import Database
from ropeteam.values.errors import RopeteamError

_UNENDED = ("working", "waiting", "paused")
_PAUSE = (
    "It was restored from a backup, and may have gone on after the backup was made. "
    "Check which of its next steps have happened before you resume it."
)
_DOUBT = "The room was restored from a backup, and this call may have been sent after the backup was made."


def refuse_unknown(copy: Database, file: Path) -> None:
    """Refuse a backup with events or statuses that this release doesn't know."""
    for name, version in archive.event_versions(copy).items():
        if name not in EVENT_TYPES or version > EVENT_TYPES[name].version:
            raise archive.from_newer_release(file)
    if archive.statuses(copy) - {*_UNENDED, *get_args(e.Ending)}:
        raise archive.damaged(file)


def hold_restored(copy: Database, in_doubt: Collection[str]) -> list[str]:
    """Pause each room that could reach a real tool with no new decision, and return their ids.

    In the rooms `in_doubt`, what still waited for a decision may have had one too.
    """
    paused = []
    unended = (row for status in _UNENDED for row in rooms.listed(copy, status=status))
    for room in sorted({row.id for row in (*unended, *rooms.listed(copy, due_by=math.inf))}):
        log = Log(copy, room)
        try:
            state = log.catch_up()
        except RopeteamError:
            continue  # Its log is damaged, so it can't act either.
        if events := _holding(state, room in in_doubt):
            log.append(state, events)
            paused += [room] if isinstance(events[-1], e.Paused) else []
        else:
            # A running server takes up the rooms that are due.
            due = time.time() if state.status == "working" else wakeups.wake_at(state)
            stored_wakeups.move(copy, room, state.seq, due)
    return paused


def _holding(state: State, may_be_decided: bool) -> list[e.Event]:
    sources = state.opened.sources
    if not (sources.mcp_files or sources.python_files or sources.functions):
        return []  # A world's state is in the log, and went back with it.
    events: list[e.Event] = [e.Restored()] if may_be_decided else []
    for tracked in state.with_status("proposed", "started"):
        if tracked.action.effect != "read" and (may_be_decided or _is_approved(tracked, state)):
            unknown = e.ActionUnknown(action=tracked.action.id, reason=_DOUBT)
            state = after(state, [unknown])
            asked = ask_what_happened(state, state.actions[tracked.action.id].action)
            state, events = after(state, [asked]), [*events, unknown, asked]
    is_under_way = not state.ended and state.is_in_doubt and (events or state.with_status("started"))
    if is_under_way or next_move(state) or wakeups.wake_at(state):
        events.append(e.Paused(reason=_PAUSE, held=True))
    return events


def _is_approved(tracked: Tracked, state: State) -> bool:
    is_ordered = tracked.proposal.ordered_by is not None and not state.wait_for(tracked.action.id)
    return tracked.cleared or is_ordered
