"""From stored records back to events."""

from pydantic import ValidationError

from ropeteam.room import events
from ropeteam.room.advice import events as advice
from ropeteam.room.ballots import events as ballots
from ropeteam.room.discussion import events as discussion
from ropeteam.room.events import Event
from ropeteam.room.facilitation import events as facilitation
from ropeteam.room.gate import events as gate
from ropeteam.room.team import events as team
from ropeteam.store import logs
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError

EVENT_TYPES: dict[str, type[Event]] = {
    kind.type: kind
    for module in (events, advice, ballots, discussion, facilitation, gate, team)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Event) and "type" in vars(kind)
}
"""By the names that they are stored under."""


def decoded(room: str, record: logs.Record) -> Event:
    kind = EVENT_TYPES.get(record.type)
    if kind is None or record.version > kind.version:
        raise StoreError(f"Room {room} was written by a newer Ropeteam. Upgrade Ropeteam to open it.")
    try:
        event = kind.model_validate_json(record.payload)
    except ValidationError:
        raise damaged(room, record.seq) from None
    if record.version == 1 and kind is events.RoomEnded:
        return event.model_copy(update={"told_by_steps": True})
    return event


def damaged(room: str, seq: int) -> StoreError:
    return StoreError(f"Event {seq} of room {room} is damaged. Restore a backup.")


def unreadable_rooms(database: Database) -> list[str]:
    """Those with an event that this release can't read. It goes through every event."""
    found = set()
    for room, record in logs.every_record(database):
        try:
            decoded(room, record)
        except StoreError:
            found.add(room)
    return sorted(found)
