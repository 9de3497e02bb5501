"""The list of rooms: finding them, and deleting one by its id."""

import json
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import cast

from ropeteam.room import events as e
from ropeteam.room.access import shared_database, token_holder
from ropeteam.room.log import Log
from ropeteam.room.owner_commands import erase
from ropeteam.room.refusals import NoSuchRoom
from ropeteam.room.state import Status
from ropeteam.room.teammate.attempts import why_lost
from ropeteam.room.teammate.sending import lost_calls
from ropeteam.store import logs, rooms
from ropeteam.store.database import Database
from ropeteam.text.masking import Masker, secrets_in_text
from ropeteam.values.base import Frozen
from ropeteam.values.errors import StoreError


class RoomSummary(Frozen):
    room: str
    status: Status
    request: str
    need: str
    """What the room waits for, if anything."""
    changed_at: datetime


def list_rooms(token: str | None = None, search: str = "", status: Status | None = None) -> list[RoomSummary]:
    """Newest first. A member's token shows only that member's room."""
    database = shared_database()
    only = None if token is None else token_holder(database, token).room
    return find_rooms(database, among=[only] if only else None, status=status, search=search)


def find_rooms(
    database: Database,
    *,
    among: Collection[str] | None,
    study: str | None = None,
    status: Status | None = None,
    search: str = "",
    limit: int | None = None,
    is_checked: bool = True,
) -> list[RoomSummary]:
    """Unless `is_checked`, a room may be listed as it was before it lost a call or passed a deadline."""
    if is_checked and not study:
        _log_what_is_overdue(database, among)
    rows = rooms.listed(database, among=among, study=study, status=status, search=search, limit=limit)
    return [summary for row in rows if (summary := _summary(row, search))]


def _summary(row: rooms.Row, search: str) -> RoomSummary | None:
    """A row keeps what was masked when it was written, so it may hold a secret that is only known now."""
    masker = Masker(secrets_in_text(row.request) | secrets_in_text(row.need))
    request = masker.text(row.request)
    # A search that matched the secret would give it away, letter by letter.
    shown = f"{request} {row.id} {row.status}".lower()
    if request != row.request and not all(word in shown for word in search.lower().split()):
        return None
    return RoomSummary(
        room=row.id,
        status=cast(Status, row.status),
        request=request,
        need=masker.text(row.need),
        changed_at=datetime.fromtimestamp(row.changed_at, UTC),
    )


def delete_room(room: str) -> None:
    database = shared_database()
    if not rooms.listed(database, among=[room]):
        raise NoSuchRoom(room)
    erase(database, room)


def _log_what_is_overdue(database: Database, among: Collection[str] | None) -> None:
    """A room whose process died in a call still counts as working, though it needs a person."""
    endings = (e.ActionFinished.type, e.ActionUnknown.type, e.ActionNotSent.type)
    calls = logs.since_latest(database, e.ActionStarted.type, endings, status="working")
    lost = [room for room, records in calls.items() if (among is None or room in among) and _is_lost(records)]
    for room in {*lost, *(row.id for row in rooms.listed(database, among=among, due_by=time.time()))}:
        with suppress(NoSuchRoom, StoreError):  # One damaged room must not hide the others.
            Log(database, room).commit(lost_calls)


def _is_lost(records: Sequence[logs.Record]) -> bool:
    """From a call's `started` and the endings after it, so that no log is read for a call that goes well."""
    try:
        started = e.ActionStarted.model_validate_json(records[0].payload)
        has_ended = any(json.loads(each.payload).get("action") == started.action for each in records[1:])
    except ValueError:
        return False
    return not has_ended and why_lost(started.attempt) is not None
