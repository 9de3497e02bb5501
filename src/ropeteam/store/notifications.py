"""Which of a room's waits the webhook and the channels have been told of."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import events, rooms


class Unsent(NamedTuple):
    room: str
    told_seq: int
    seq: int
    payload: str


def unsent(database: Database, among: Collection[str] | None, type: str, since: float) -> list[Unsent]:
    """The events of that type in waiting rooms that came after the last one told of, oldest first."""
    query = (
        sa.select(rooms.c.id, rooms.c.told_seq, events.c.seq, events.c.payload)
        .join_from(rooms, events, sa.and_(events.c.room == rooms.c.id, events.c.seq > rooms.c.told_seq))
        .where(rooms.c.status == "waiting", rooms.c.changed_at >= since)
        .where(events.c.type == type, events.c.at >= since)
        .order_by(events.c.seq)
    )
    if among is not None:
        query = query.where(rooms.c.id.in_(among))
    return [Unsent(*row) for row in database.rows(query)]


def claim(database: Database, last: Unsent) -> bool:
    """True for only one of the processes that found the same events."""
    claiming = rooms.update().where(rooms.c.id == last.room, rooms.c.told_seq == last.told_seq)
    return bool(database.change(claiming.values(told_seq=last.seq), serial=False))
