"""Standing permissions, which outlive rooms."""

import time

import sqlalchemy as sa

from ropeteam.store import revocations
from ropeteam.store.database import Database
from ropeteam.store.schema import permissions


def grant(database: Database, person: str, permission_id: str, payload: str) -> None:
    row = {"id": permission_id, "person": person, "granted_at": time.time(), "payload": payload}
    database.change(permissions.insert().values(row))


def granted(database: Database, person: str) -> list[str]:
    query = sa.select(permissions.c.payload).where(permissions.c.person == person)
    return database.scalars(query.order_by(permissions.c.granted_at))


def revoke(database: Database, person: str, permission_id: str) -> bool:
    query = permissions.delete().where(permissions.c.id == permission_id, permissions.c.person == person)
    with database.writing() as connection:
        revocations.note(connection)
        return bool(connection.execute(query).rowcount)
