"""Rooms' append-only logs."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store import notices
from ropeteam.store.database import Database
from ropeteam.store.schema import events, rooms


class Record(NamedTuple):
    seq: int
    type: str
    version: int
    actor: str
    audience: str
    at: float
    payload: str


class Summary(NamedTuple):
    """What the list of rooms shows of a log."""

    status: str
    request: str
    need: str
    wake_at: float | None


_LAST_SEQ = sa.select(rooms.c.last_seq).where(rooms.c.id == sa.bindparam("room"))
_READ = (
    sa.select(*(events.c[name] for name in Record._fields))
    .where(events.c.room == sa.bindparam("room"), events.c.seq > sa.bindparam("after"))
    .order_by(events.c.seq)
)
_CLAIM = rooms.update().where(rooms.c.id == sa.bindparam("room"), rooms.c.last_seq == sa.bindparam("after"))


def append(database: Database, room: str, records: Sequence[Record], summary: Summary) -> bool:
    """Add records that follow on from the log's last one. False, adding nothing, if another came first."""
    after = records[0].seq - 1
    now = {"last_seq": records[-1].seq, "changed_at": records[-1].at, **summary._asdict()}
    with database.writing(serial=False) as connection:
        if after == 0:
            connection.execute(rooms.insert(), {"id": room, "opened_at": records[0].at, **now})
        elif not connection.execute(_CLAIM, {"room": room, "after": after, **now}).rowcount:
            return False
        connection.execute(events.insert(), [{"room": room, **record._asdict()} for record in records])
        if database.is_postgresql:
            notices.notify_on_commit(connection, room)
    return True


def read(database: Database, room: str, after: int = 0) -> list[Record] | None:
    """None if there is no such room."""
    with database.reading() as connection:
        last_seq = connection.scalar(_LAST_SEQ, {"room": room})
        if last_seq is None or last_seq == after:
            return None if last_seq is None else []
        return [Record(*row) for row in connection.execute(_READ, {"room": room, "after": after})] or None
