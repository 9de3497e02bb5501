"""Standing permissions, which outlive rooms."""

import time

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import permissions


def grant(database: Database, member: str, permission_id: str, payload: str) -> None:
    row = {"id": permission_id, "member": member, "granted_at": time.time(), "payload": payload}
    with database.writing() as connection:
        connection.execute(permissions.insert(), row)


def granted(database: Database, member: str) -> list[str]:
    query = sa.select(permissions.c.payload).where(permissions.c.member == member)
    with database.reading() as connection:
        return list(connection.scalars(query.order_by(permissions.c.granted_at)))


def revoke(database: Database, member: str, permission_id: str) -> bool:
    query = permissions.delete().where(permissions.c.id == permission_id, permissions.c.member == member)
    with database.writing() as connection:
        return bool(connection.execute(query).rowcount)
