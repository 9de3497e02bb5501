"""A trace of what was taken back here, so that a restore can tell an emptied database from a new one."""

import hashlib

import sqlalchemy as sa

from ropeteam.store.schema import revocations


def note(connection: sa.Connection, room: str = "", changed_at: float | None = None) -> None:
    """That a room was deleted, and when its log ended. With no room: that a token or permission went."""
    digest = _digest(room)
    connection.execute(revocations.delete().filter_by(digest=digest))
    connection.execute(revocations.insert(), {"digest": digest, "room_changed_at": changed_at})


def end_of(connection: sa.Connection, room: str) -> float | None:
    """The time of a room's last event when it was last deleted. None if it never was."""
    query = sa.select(revocations.c.room_changed_at).filter_by(digest=_digest(room))
    changed_at: float | None = connection.scalar(query)
    return changed_at


def _digest(room: str) -> str:
    return hashlib.sha256(room.encode()).hexdigest() if room else ""
