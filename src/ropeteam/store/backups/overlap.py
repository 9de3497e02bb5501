"""Taking out of a backup's copy all that the database has already, so that restoring it only adds."""

import hashlib
from dataclasses import dataclass, field

import sqlalchemy as sa

from ropeteam.store import logs, participants
from ropeteam.store import schema as s
from ropeteam.store.database import Database


@dataclass
class Overlap:
    kept_rooms: int = 0
    kept_participants: int = 0
    longer: dict[str, int] = field(default_factory=dict)
    """Rooms whose log goes further in the backup, each with its length in the database."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Rooms whose two logs tell different stories, each with a new id for the backup's."""
    permissions_left_out: int = 0


def take_out_overlap(copy: Database, database: Database) -> Overlap:
    overlap = Overlap()
    rooms_here = _ids(database, s.rooms)
    shared = _ids(copy, s.rooms) & rooms_here
    _take_out_participants(copy, _ids(database, s.participants), overlap)
    for room in sorted(shared & _ids(copy, s.rooms)):
        _settle(room, copy, database, rooms_here, overlap)
    if shared:
        _take_out_grants(copy, database, rooms_here, overlap)
    return overlap


def _take_out_participants(copy: Database, here: set[str], overlap: Overlap) -> None:
    """With their rooms and answers, which are missing if they have withdrawn since."""
    with copy.writing() as connection:
        for each in participants.listed(connection):
            if each.id in here:
                for room in participants.rooms_of(connection, id=each.id):
                    _remove(connection, room)
                participants.remove(connection, each)
                overlap.kept_participants += 1


def _settle(room: str, copy: Database, database: Database, rooms_here: set[str], overlap: Overlap) -> None:
    theirs, ours = logs.read(copy, room) or [], logs.read(database, room) or []
    new_id = hashlib.sha256(repr((room, theirs[-1:])).encode()).hexdigest()[:10]
    with copy.writing() as connection:
        connection.execute(s.tokens.delete().filter_by(room=room))  # An invitation may have been revoked.
        if theirs == ours[: len(theirs)] or new_id in rooms_here:
            _remove(connection, room)
            overlap.kept_rooms += 1
        elif ours and ours == theirs[: len(ours)]:
            overlap.longer[room] = len(ours)
        else:
            connection.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
            connection.execute(s.rooms.update().filter_by(id=room).values(id=new_id))
            connection.execute(s.events.update().filter_by(room=room).values(room=new_id))
            overlap.renamed[room] = new_id


def _take_out_grants(copy: Database, database: Database, rooms_here: set[str], overlap: Overlap) -> None:
    """The backup is of this same database, so a sign-in or permission that is missing may be revoked."""
    granted_here = _ids(database, s.permissions)
    room = sa.func.json_extract(s.permissions.c.payload, "$.room")
    with copy.writing() as connection:
        connection.execute(s.tokens.delete().filter_by(room=None))
        for permission, its_room in connection.execute(sa.select(s.permissions.c.id, room)).all():
            if its_room is None or its_room in rooms_here:
                connection.execute(s.permissions.delete().filter_by(id=permission))
                overlap.permissions_left_out += permission not in granted_here


def _ids(database: Database, table: sa.Table) -> set[str]:
    with database.reading() as connection:
        return set(connection.scalars(sa.select(table.c.id)))


def _remove(connection: sa.Connection, room: str) -> None:
    for table in (s.events, s.tokens, s.study_rooms):
        connection.execute(table.delete().filter_by(room=room))
    connection.execute(s.rooms.delete().filter_by(id=room))
