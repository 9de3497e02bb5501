"""Rooms' append-only logs."""

from collections.abc import Sequence
from typing import NamedTuple

import sqlalchemy as sa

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


_READ = (
    sa.select(*(events.c[name] for name in Record._fields))
    .where(events.c.room == sa.bindparam("room"), events.c.seq > sa.bindparam("after"))
    .order_by(events.c.seq)
)
_CLAIM = rooms.update().where(rooms.c.id == sa.bindparam("room"), rooms.c.last_seq == sa.bindparam("after"))


def append(database: Database, room: str, records: Sequence[Record], status: str) -> bool:
    """Add records that follow on from the log's last one. False, with nothing added, if another came first."""
    after = records[0].seq - 1
    now = {"last_seq": records[-1].seq, "status": status}
    with database.writing() as connection:
        if after == 0:
            connection.execute(rooms.insert(), {"id": room, "opened_at": records[0].at, **now})
        elif not connection.execute(_CLAIM, {"room": room, "after": after, **now}).rowcount:
            return False
        connection.execute(events.insert(), [{"room": room, **record._asdict()} for record in records])
    return True


def read(database: Database, room: str, after: int = 0) -> list[Record]:
    with database.reading() as connection:
        return [Record(*row) for row in connection.execute(_READ, {"room": room, "after": after})]


def statuses(database: Database) -> dict[str, str]:
    """Every room's status, newest room first."""
    query = sa.select(rooms.c.id, rooms.c.status).order_by(rooms.c.opened_at.desc())
    with database.reading() as connection:
        return {row.id: row.status for row in connection.execute(query)}
