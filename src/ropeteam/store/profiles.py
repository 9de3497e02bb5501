"""Members' profiles, which outlive rooms."""

import time
from collections.abc import Callable

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import profiles


def read(database: Database, member: str) -> str | None:
    with database.reading() as connection:
        return _payload(connection, member)


def change(database: Database, member: str, changed: Callable[[str | None], str]) -> None:
    """In one transaction, so that two rooms can't lose each other's changes."""
    with database.writing() as connection:
        row = {"member": member, "changed_at": time.time(), "payload": changed(_payload(connection, member))}
        connection.execute(profiles.delete().where(profiles.c.member == member))
        connection.execute(profiles.insert(), row)


def _payload(connection: sa.Connection, member: str) -> str | None:
    payload: str | None = connection.scalar(sa.select(profiles.c.payload).where(profiles.c.member == member))
    return payload
