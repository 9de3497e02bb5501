"""Adding a backup's copy to the database: leaving out what is there or was revoked, and placing studies."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from itertools import groupby

import sqlalchemy as sa

from ropeteam.store import logs, participants, people, revocations, rooms
from ropeteam.store import schema as s
from ropeteam.store.backups.archive import batches
from ropeteam.store.database import Database
from ropeteam.values.errors import StoreError


@dataclass
class Overlap:
    kept_rooms: int = 0
    kept_participants: int = 0
    longer: dict[str, int] = field(default_factory=dict)
    """Rooms whose log goes further in the backup, each with its length in the database."""
    renamed: dict[str, str] = field(default_factory=dict)
    """Rooms whose two logs tell different stories, each with a new id for the backup's."""
    in_doubt: set[str] = field(default_factory=set)
    """Rooms whose approvals may have been spent since, with no log here to say so."""
    links_left_out: int = 0
    permissions_left_out: int = 0


def take_out_overlap(copy: Database, database: Database) -> Overlap:
    overlap = Overlap()
    rooms_here, participants_here = _ids(database, s.rooms), _ids(database, s.participants)
    if not (rooms_here or participants_here or _ids(database, s.revocations)):
        return overlap  # It is new, so all that the backup holds is the latest that is known.
    overlap.links_left_out = _take_out(s.tokens, copy, database)
    overlap.permissions_left_out = _take_out(s.permissions, copy, database)
    _take_out_participants(copy, participants_here, overlap)
    for room in sorted(rooms_here & _ids(copy, s.rooms)):
        _settle(room, copy, database, rooms_here, overlap)
    with database.reading() as connection:
        for row in rooms.listed(copy):
            end = revocations.end_of(connection, row.id)
            if end != row.changed_at and (end or row.id not in overlap.longer):
                overlap.in_doubt.add(row.id)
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
        if theirs == ours[: len(theirs)] or new_id in rooms_here:
            _remove(connection, room)
            overlap.kept_rooms += 1
        elif ours and ours == theirs[: len(ours)]:
            overlap.longer[room] = len(ours)
        else:
            connection.exec_driver_sql("PRAGMA defer_foreign_keys=ON")
            connection.execute(s.rooms.update().filter_by(id=room).values(id=new_id))
            for table in (s.events, s.members):
                connection.execute(table.update().filter_by(room=room).values(room=new_id))
            overlap.renamed[room] = new_id


def _take_out(grants: sa.Table, copy: Database, database: Database) -> int:
    """All of them, since one that the database lacks may have been revoked. Gives how many it lacks."""
    lacking = _ids(copy, grants) - _ids(database, grants)
    copy.change(grants.delete())
    return len(lacking)


def _ids(database: Database, table: sa.Table) -> set[str]:
    return set(database.scalars(sa.select(*table.primary_key)))


def _remove(connection: sa.Connection, room: str) -> None:
    people.remove_from(connection, room)
    for table in (s.events, s.study_rooms):
        connection.execute(table.delete().filter_by(room=room))
    connection.execute(s.rooms.delete().filter_by(id=room))


def add_all(copy: Database, target: sa.Connection, longer: Mapping[str, int]) -> None:
    """`longer` is from `Overlap`. Logs only grow, so a server that has them in memory reads on."""
    insert = import_module(f"sqlalchemy.dialects.{target.dialect.name}").insert
    with copy.writing() as source:
        for room, length in longer.items():
            _lengthen(source, target, room, length)
        for table in s.metadata.sorted_tables:
            if table is s.designs:
                _add_designs(source, target)
                continue
            # The database's own row wins. Only two logs must never mix.
            statement = table.insert() if table is s.events else insert(table).on_conflict_do_nothing()
            for rows in batches(source, sa.select(table)):
                target.execute(statement, rows)


def _lengthen(source: sa.Connection, target: sa.Connection, room: str, length: int) -> None:
    row = source.execute(sa.select(s.rooms).filter_by(id=room)).one()._asdict()
    if not target.execute(s.rooms.update().filter_by(id=room, last_seq=length).values(row)).rowcount:
        raise StoreError(f"Room {room} went on during the restore, so nothing was restored. Try again.")
    source.execute(s.events.delete().where(s.events.c.room == room, s.events.c.seq <= length))


def _add_designs(source: sa.Connection, target: sa.Connection) -> None:
    """The two lists of a study's amendments become one, in order of time."""
    for study in source.scalars(sa.select(s.designs.c.study).distinct()).all():
        here = participants.design_versions(target, study)
        both = sorted({*here, *participants.design_versions(source, study)}, key=lambda each: each.at)
        without_repeats = [next(run) for _, run in groupby(both, key=lambda each: each.digest)]
        if here != without_repeats:
            target.execute(s.designs.delete().filter_by(study=study))
            for version in without_repeats:
                participants.add_design(target, study, version)


def studies_in(copy: Database) -> list[str]:
    return sorted(copy.scalars(sa.union(sa.select(s.designs.c.study), sa.select(s.participants.c.study))))


def confine_sign_ins(own: Database, study: str) -> None:
    """Whoever could sign in to a study's own file must not open the rooms of a database that it joins."""
    own.change(s.tokens.update().filter_by(room=None).values(study=study))


def move_study(study: str, shared: Database, own: Database) -> None:
    parts = _rows_of(study)
    with shared.writing() as source, own.writing() as target:
        for table, belongs in parts.items():
            for rows in batches(source, sa.select(table).where(belongs)):
                target.execute(table.insert(), rows)
        for table, belongs in reversed(parts.items()):
            source.execute(table.delete().where(belongs))


def _rows_of(study: str) -> dict[sa.Table, sa.ColumnElement[bool]]:
    """Each table comes after those by which its rows are found."""
    in_study = s.participants.c.study == study
    people = sa.select(s.participants.c.id).where(in_study)
    rooms = sa.select(s.study_rooms.c.room).where(s.study_rooms.c.participant.in_(people))
    return {
        s.designs: s.designs.c.study == study,
        s.participants: in_study,
        s.participant_keys: s.participant_keys.c.participant.in_(people),
        s.responses: s.responses.c.participant.in_(people),
        s.study_rooms: s.study_rooms.c.participant.in_(people),
        s.lessons: s.lessons.c.person.in_(people),
        s.profiles: s.profiles.c.person.in_(people),
        s.rooms: s.rooms.c.id.in_(rooms),
        s.events: s.events.c.room.in_(rooms),
        s.tokens: s.tokens.c.room.in_(rooms) | (s.tokens.c.study == study),
    }
