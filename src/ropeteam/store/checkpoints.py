"""Stored folds of long logs. They are a cache: any may be deleted at any time."""

from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store.backend import Statement
from ropeteam.store.database import Database
from ropeteam.store.schema import checkpoints, events, rooms


class Checkpoint(NamedTuple):
    seq: int
    at: float
    """The number and time of the last event in it."""
    seal: str
    content: bytes


_IS_THEIRS = (checkpoints.c.room == sa.bindparam("room")) & (checkpoints.c.viewer == sa.bindparam("viewer"))
_READ = Statement(
    sa.select(checkpoints.c.seq, events.c.at, checkpoints.c.seal, checkpoints.c.content)
    .join(events, (events.c.room == checkpoints.c.room) & (events.c.seq == checkpoints.c.seq))
    .where(_IS_THEIRS)
)
_SEQ = Statement(sa.select(checkpoints.c.seq).where(_IS_THEIRS))


def read(database: Database, room: str, viewer: str) -> Checkpoint | None:
    """Its time is that of the event which has its number now."""
    rows = database.read(_READ.rows, {"room": room, "viewer": viewer})
    return next((Checkpoint(*row) for row in rows if isinstance(row[-1], bytes)), None)


def seq_of(database: Database, room: str, viewer: str) -> int:
    return next((seq for (seq,) in database.read(_SEQ.rows, {"room": room, "viewer": viewer})), 0)


def save(database: Database, room: str, viewer: str, checkpoint: Checkpoint) -> None:
    """Does nothing unless the log ends where the checkpoint does."""
    seq, at, seal, content = checkpoint
    # A withdrawal or a deletion locks the same row before it removes the room's checkpoints.
    ends_there = sa.select(rooms.c.id).filter_by(id=room, last_seq=seq, changed_at=at).with_for_update()
    with database.writing(serial=False) as connection:
        if connection.scalar(ends_there):
            connection.execute(checkpoints.delete().filter_by(room=room, viewer=viewer))
            row = {"room": room, "viewer": viewer, "seq": seq, "seal": seal, "content": content}
            connection.execute(checkpoints.insert(), row)


def remove(connection: sa.Connection, room: str) -> None:
    connection.execute(checkpoints.delete().filter_by(room=room))
