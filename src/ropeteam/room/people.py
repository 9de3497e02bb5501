"""The people whom the owner knows: listing, naming and picking them. All of it blocks."""

import unicodedata

from ropeteam.store import people as stored
from ropeteam.store import rooms
from ropeteam.store.database import Database
from ropeteam.text.masking import Masker, secrets_in_text
from ropeteam.text.speakers import OWNER, checked_name, name_key
from ropeteam.values.base import Frozen
from ropeteam.values.errors import BadInput


class Person(Frozen):
    id: str
    """The owner's is `owner`."""
    name: str
    room: str | None = None
    """The newest room that they have been in, which with its `request` tells namesakes apart."""
    request: str | None = None
    member: str | None = None
    """Their name in that room."""


def listed(database: Database, limit: int | None = None) -> list[Person]:
    """The owner, once they have a name, and then those of the newest rooms first."""
    return [_person(row) for row in stored.listed(database, limit=limit)]


def matching(database: Database, id_or_name: str) -> Person | None:
    """A name that several share is refused."""
    if id_or_name == OWNER:
        return Person(id=OWNER, name=stored.name_of(database, OWNER))
    rows = stored.listed(database, called=unicodedata.normalize("NFC", id_or_name))
    found = [row for row in rows if row.id == id_or_name] or rows
    if len(found) > 1:
        ids = ", ".join(row.id for row in found[:10])
        raise BadInput(
            f"{len(found)} people are called {id_or_name}. Give one's id in place of the name: {ids}. "
            "`ropeteam people` shows who is who."
        )
    return _person(found[0]) if found else None


def find(database: Database, id_or_name: str) -> Person:
    if person := matching(database, id_or_name):
        return person
    raise BadInput(f"You know nobody as '{id_or_name[:80]}'. `ropeteam people` lists those whom you do.")


def rename(database: Database, id_or_name: str, name: str) -> Person:
    person = find(database, id_or_name).model_copy(update={"name": checked_name(name)})
    stored.rename(database, person.id, person.name)
    return person


def admit(
    database: Database, room: str, name: str, person: str | None, *, is_invited: bool
) -> tuple[str, str]:
    """Someone new, or the known `person`. Returns their name in the room, and their id."""
    if rooms.study_of(database, room):
        raise BadInput("A study's room holds its participants, and nobody else.")
    if not (name or person):
        raise BadInput("Give a name, or pick someone whom you know.")
    known = None if person is None else find(database, person)
    if known and known.id == OWNER:
        raise BadInput("That is you, and the owner is in every room already.")
    name = checked_name(name or (known.name if known else ""))
    return stored.admit(database, room, name, known.id if known else None, is_invited=is_invited)


def member_named(database: Database, room: str, id_or_name: str) -> str:
    """The name as the room spells it."""
    here = stored.of_room(database, room)
    alike = (
        name
        for name, person in here.items()
        if id_or_name == person or name_key(id_or_name) == name_key(name)
    )
    return id_or_name if id_or_name in here else next(alike, id_or_name)


def _person(row: stored.Row) -> Person:
    request = row.request and Masker(secrets_in_text(row.request)).text(row.request)
    return Person(**row._asdict() | {"request": request})
