"""When each room is next to be looked at."""

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import rooms


def move(database: Database, room: str, seq: int, to: float | None) -> None:
    """Unless the log has gone past `seq`, since a later event has set a wake-up of its own."""
    database.change(rooms.update().filter_by(id=room, last_seq=seq).values(wake_at=to), serial=False)


def set_for_working_rooms(database: Database, at: float) -> None:
    """A room that was restored from SQLite in the midst of its work has no wake-up."""
    lacking = sa.select(rooms.c.id).where(rooms.c.status == "working", rooms.c.wake_at.is_(None))
    free = lacking.with_for_update(skip_locked=True)
    database.change(rooms.update().where(rooms.c.id.in_(free)).values(wake_at=at), serial=False)
