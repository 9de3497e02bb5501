"""People, and who is behind each name in a room. A person is an id, and two may share a name."""

import secrets
from itertools import chain, count
from typing import NamedTuple

import sqlalchemy as sa

from ropeteam.store.backend import Statement
from ropeteam.store.database import Database
from ropeteam.store.schema import lessons, members, participants, people, profiles, rooms, study_rooms
from ropeteam.text.speakers import OWNER, TEAMMATE, name_key


class Row(NamedTuple):
    id: str
    name: str
    room: str | None
    request: str | None
    member: str | None


_MEMBERS = Statement(
    sa.select(members.c.name, members.c.person).where(members.c.room == sa.bindparam("room"))
)
_SEATED = Statement(
    sa.select(participants.c.name, participants.c.id, participants.c.status)
    .join(study_rooms)
    .where(study_rooms.c.room == sa.bindparam("room"))
)
_NAME = Statement(sa.select(people.c.name).where(people.c.id == sa.bindparam("person")))


def of_room(database: Database, room: str) -> dict[str, str]:
    """The person behind each name. A study's room has only its participants, so nothing outside it counts."""
    with database.reading() as connection:
        if seated := _SEATED.rows(connection, {"room": room}):
            return {name: person for name, person, status in seated if status != "withdrawn"}
        return {**dict(_MEMBERS.rows(connection, {"room": room})), OWNER: OWNER, TEAMMATE: TEAMMATE}


def name_of(database: Database, person: str) -> str:
    """Empty for an owner who has given none."""
    return next((name for (name,) in database.read(_NAME.rows, {"person": person})), "")


def listed(database: Database, *, called: str | None = None, limit: int | None = None) -> list[Row]:
    """Each with their newest room, those of the newest first. `called` is an id or a name."""
    theirs = sa.select(members.c.room).join(rooms).where(members.c.person == people.c.id)
    newest = theirs.order_by(rooms.c.opened_at.desc()).limit(1).correlate(people).scalar_subquery()
    query = (
        sa.select(people.c.id, people.c.name, rooms.c.id, rooms.c.request, members.c.name)
        .outerjoin_from(people, rooms, rooms.c.id == newest)
        .outerjoin(members, (members.c.room == rooms.c.id) & (members.c.person == people.c.id))
        .order_by(people.c.id != OWNER, rooms.c.opened_at.desc().nulls_last(), people.c.name, members.c.name)
    )
    if called is not None:
        query = query.where((people.c.id == called) | (people.c.name == called))
    return [Row(*row) for row in database.rows(query.limit(limit))]


def add(database: Database, name: str) -> str:
    with database.writing() as connection:
        return _add(connection, name)


def rename(database: Database, person: str, name: str) -> None:
    with database.writing() as connection:
        if not connection.execute(people.update().filter_by(id=person).values(name=name)).rowcount:
            _add(connection, name, person)


def admit(
    database: Database, room: str, name: str, person: str | None, *, is_invited: bool
) -> tuple[str, str]:
    """Give someone a name in a room that nobody else has had there. Returns it, and their id.

    With no `person` they are new, unless the owner put that name on this room's team: someone who was
    never invited has nothing of their own that a namesake could come by.
    """
    query = sa.select(members.c.name.label("member"), people).join(people).where(members.c.room == room)
    with database.writing() as connection:
        here = connection.execute(query).all()
        stand_ins = (
            each.id
            for each in here
            if not each.was_invited and name_key(name) in (name_key(each.member), name_key(each.name))
        )
        person = person or next(stand_ins, None) or _add(connection, name)
        if is_invited:
            connection.execute(people.update().filter_by(id=person).values(was_invited=True))
        if (member := next((each.member for each in here if each.id == person), None)) is None:
            taken = {name_key(each.member) for each in here}
            spellings = chain([name], (f"{name} ({number})" for number in count(2)))
            member = next(each for each in spellings if name_key(each) not in taken)
            connection.execute(members.insert(), {"room": room, "name": member, "person": person})
        return member, person


def remove_from(connection: sa.Connection, room: str) -> None:
    """Someone with no other room, no lesson and no profile goes altogether, with their name."""
    theirs = connection.scalars(members.delete().filter_by(room=room).returning(members.c.person)).all()
    has_nothing = (
        ~sa.exists().where(table.c.person == people.c.id) for table in (members, lessons, profiles)
    )
    connection.execute(people.delete().where(people.c.id.in_(theirs), *has_nothing))


def _add(connection: sa.Connection, name: str, person: str | None = None) -> str:
    person = person or f"u{secrets.token_hex(5)}"
    connection.execute(people.insert(), {"id": person, "name": name, "was_invited": False})
    return person
