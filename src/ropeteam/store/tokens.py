"""Members' tokens. Only their digests are kept."""

import hashlib
import secrets

import sqlalchemy as sa

from ropeteam.store.database import Database
from ropeteam.store.schema import tokens


def issue(database: Database, room: str, member: str) -> str:
    """A new token for the member, which replaces any earlier one."""
    token = f"rt_{secrets.token_urlsafe(32)}"
    with database.writing() as connection:
        connection.execute(tokens.delete().where(tokens.c.room == room, tokens.c.member == member))
        connection.execute(tokens.insert(), {"digest": _digest(token), "room": room, "member": member})
    return token


def holder(database: Database, token: str) -> tuple[str, str] | None:
    """The room and the member that a token belongs to."""
    query = sa.select(tokens.c.room, tokens.c.member).where(tokens.c.digest == _digest(token))
    with database.reading() as connection:
        row = connection.execute(query).first()
    return (row.room, row.member) if row else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
