"""People's profiles, which outlive rooms."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import profiles


def read(database: Database, person: str) -> str | None:
    return database.read(_payload, person)


def change(database: Database, person: str, changed: Callable[[str | None], str]) -> None:
    """In one transaction, so that two rooms can't lose each other's changes."""
    with database.writing() as connection:
        row = {"person": person, "changed_at": time.time(), "payload": changed(_payload(connection, person))}
        connection.execute(profiles.delete().where(profiles.c.person == person))
        connection.execute(profiles.insert(), row)


def _payload(connection: sa.Connection, person: str) -> str | None:
    payload: str | None = connection.scalar(sa.select(profiles.c.payload).where(profiles.c.person == person))
    return payload
