"""When each room is next to be looked at."""

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import rooms

_MOVE = rooms.update().where(rooms.c.id == sa.bindparam("room"), rooms.c.last_seq == sa.bindparam("seq"))


def move(database: Database, room: str, seq: int, to: float | None) -> None:
    """Unless the log has gone past `seq`, since a later event has set a wake-up of its own."""
    with database.writing(serial=False) as connection:
        connection.execute(_MOVE, {"room": room, "seq": seq, "wake_at": to})


def set_for_working_rooms(database: Database, at: float) -> None:
    """A room that was restored from SQLite in the midst of its work has no wake-up."""
    lacking = sa.select(rooms.c.id).where(rooms.c.status == "working", rooms.c.wake_at.is_(None))
    with database.writing(serial=False) as connection:
        free = lacking.with_for_update(skip_locked=True)
        connection.execute(rooms.update().where(rooms.c.id.in_(free)), {"wake_at": at})
